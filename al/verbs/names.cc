// The names of libibverbs' constants, which are what people search for.

#include <fmt/format.h>

#include "madrigal/al/work.h"

namespace madrigal {
namespace {

std::string NameAt(std::span<const std::string_view> names, uint8_t code) {
  return code < names.size() ? std::string(names[code]) : fmt::format("unknown ({})", code);
}

}  // namespace

std::string ToString(WorkStatus status) {
  static constexpr std::string_view kNames[] = {
      "SUCCESS",          "LOC_LEN_ERR",       "LOC_QP_OP_ERR",     "LOC_EEC_OP_ERR",
      "LOC_PROT_ERR",     "WR_FLUSH_ERR",      "MW_BIND_ERR",       "BAD_RESP_ERR",
      "LOC_ACCESS_ERR",   "REM_INV_REQ_ERR",   "REM_ACCESS_ERR",    "REM_OP_ERR",
      "RETRY_EXC_ERR",    "RNR_RETRY_EXC_ERR", "LOC_RDD_VIOL_ERR",  "REM_INV_RD_REQ_ERR",
      "REM_ABORT_ERR",    "INV_EECN_ERR",      "INV_EEC_STATE_ERR", "FATAL_ERR",
      "RESP_TIMEOUT_ERR", "GENERAL_ERR"};
  return NameAt(kNames, Raw(status));
}

std::string ToString(AsyncEvent event) {
  static constexpr std::string_view kNames[] = {
      "CQ_ERR",  "QP_FATAL",         "QP_REQ_ERR", "QP_ACCESS_ERR", "QP_LAST_WQE_REACHED",
      "SRQ_ERR", "SRQ_LIMIT_REACHED"};
  return NameAt(kNames, Raw(event));
}

}  // namespace madrigal
