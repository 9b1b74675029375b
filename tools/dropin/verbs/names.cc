// The names and rates that codes stand for. Programs print them and scripts match them, so they are
// libibverbs' own.

#include <algorithm>
#include <span>

#include <infiniband/verbs.h>

namespace {

const char* NameOf(std::span<const char* const> names, int code) {
  return code >= 0 && code < std::ssize(names) ? names[static_cast<size_t>(code)] : "unknown";
}

struct Rate {
  int code;
  int multiple;  // Of 2.5 Gb/s, or -1.
  int mbps;
};

constexpr Rate kRates[] = {
    {2, 1, 2500},      {3, 4, 10000},     {4, 12, 30000},    {5, 2, 5000},     {6, 8, 20000},
    {7, 16, 40000},    {8, 24, 60000},    {9, 32, 80000},    {10, 48, 120000}, {11, -1, 14062},
    {12, -1, 56250},   {13, -1, 112500},  {14, -1, 168750},  {15, -1, 25781},  {16, -1, 103125},
    {17, -1, 206250},  {18, -1, 309375},  {19, 11, 28125},   {20, 20, 53125},  {21, 160, 425000},
    {22, 240, 637500}, {23, 320, 850000}, {24, 480, 1275000}};

int ConvertRate(int Rate::* from, int value, int Rate::* to, int otherwise) {
  const Rate* const rate = std::ranges::find(kRates, value, from);
  return rate != std::end(kRates) && value > 0 ? rate->*to : otherwise;
}

}  // namespace

const char* ibv_wc_status_str(ibv_wc_status status) {
  static constexpr const char* kNames[] = {"success",
                                           "local length error",
                                           "local QP operation error",
                                           "local EE context operation error",
                                           "local protection error",
                                           "Work Request Flushed Error",
                                           "memory management operation error",
                                           "bad response error",
                                           "local access error",
                                           "remote invalid request error",
                                           "remote access error",
                                           "remote operation error",
                                           "transport retry counter exceeded",
                                           "RNR retry counter exceeded",
                                           "local RDD violation error",
                                           "remote invalid RD request",
                                           "aborted error",
                                           "invalid EE context number",
                                           "invalid EE context state",
                                           "fatal error",
                                           "response timeout error",
                                           "general error",
                                           "TM error",
                                           "TM software rendezvous"};
  return NameOf(kNames, status);
}

const char* ibv_event_type_str(ibv_event_type event) {
  static constexpr const char* kNames[] = {"CQ error",
                                           "local work queue catastrophic error",
                                           "invalid request local work queue error",
                                           "local access violation work queue error",
                                           "communication established",
                                           "send queue drained",
                                           "path migrated",
                                           "path migration request error",
                                           "local catastrophic error",
                                           "port active",
                                           "port error",
                                           "LID change",
                                           "P_Key change",
                                           "SM change",
                                           "SRQ catastrophic error",
                                           "SRQ limit reached",
                                           "last WQE reached",
                                           "client reregistration",
                                           "GID table change",
                                           "WQ fatal"};
  return NameOf(kNames, event);
}

const char* ibv_node_type_str(ibv_node_type node_type) {
  static constexpr const char* kNames[] = {"unknown",           "InfiniBand channel adapter",
                                           "InfiniBand switch", "InfiniBand router",
                                           "iWARP NIC",         "usNIC",
                                           "usNIC UDP",         "unspecified"};
  return NameOf(kNames, node_type);
}

const char* ibv_port_state_str(ibv_port_state port_state) {
  static constexpr const char* kNames[] = {
      "no state change (NOP)", "down", "init", "armed", "active", "active defer"};
  return NameOf(kNames, port_state);
}

int ibv_rate_to_mult(ibv_rate rate) { return ConvertRate(&Rate::code, rate, &Rate::multiple, -1); }

int ibv_rate_to_mbps(ibv_rate rate) { return ConvertRate(&Rate::code, rate, &Rate::mbps, -1); }

ibv_rate mult_to_ibv_rate(int mult) {
  return static_cast<ibv_rate>(ConvertRate(&Rate::multiple, mult, &Rate::code, IBV_RATE_MAX));
}

ibv_rate mbps_to_ibv_rate(int mbps) {
  return static_cast<ibv_rate>(ConvertRate(&Rate::mbps, mbps, &Rate::code, IBV_RATE_MAX));
}
