// A port's QP0 and QP1 can be on two devices. The daemon reaches both through either device, so
// each pair here names one adapter twice.

#include "madrigal/tools/dropin/umad/pairs.h"

#include "madrigal/al/provider/port_chooser.h"
#include "madrigal/tools/dropin/umad/choice.h"

namespace madrigal::umad {
namespace {

CaPair PairOf(const std::string& name, bool has_qp0, PortNumber port) {
  CaPair pair{.smi_preferred_port = port, .gsi_preferred_port = port};
  name.copy(pair.gsi_name, UMAD_CA_NAME_LEN - 1);
  if (has_qp0) name.copy(pair.smi_name, UMAD_CA_NAME_LEN - 1);
  return pair;
}

}  // namespace
}  // namespace madrigal::umad

using namespace madrigal;
using namespace madrigal::umad;

int umad_open_smi_port(const char* ca_name, int portnum) {
  const NoCancel no_cancel;
  const std::optional<Choice> choice = AskForChoice(ca_name, portnum, /*needs_qp0=*/true);
  if (!choice) return Failure(ENODEV);
  return umad_open_port(choice->adapter.name.c_str(), choice->port.number);
}

int umad_get_smi_gsi_pairs(umad_ca_pair* cas, size_t max) {
  const NoCancel no_cancel;
  const std::span pairs(reinterpret_cast<CaPair*>(cas), max);
  std::ranges::fill(pairs, CaPair{});
  const std::unique_ptr<DaemonSession> session = DaemonSession::Open();
  if (session == nullptr) return 0;
  const std::vector<CaAttributes> adapters = AllAdapters(*session);
  const auto has_qp0 = [&](const PortAttributes& port) { return internal::HasQp0(port, adapters); };
  size_t count = 0;
  for (const std::string& name : ListedNames(*session)) {
    const auto adapter = std::ranges::find(adapters, name, &CaAttributes::name);
    if (adapter != adapters.end() && count < max)
      pairs[count++] = PairOf(name, std::ranges::any_of(adapter->ports, has_qp0), 0);
  }
  return static_cast<int>(count);
}

int umad_get_smi_gsi_pair_by_ca_name(const char* devname, uint8_t portnum, umad_ca_pair* ca,
                                     unsigned enforce_smi) {
  const NoCancel no_cancel;
  if (ca == nullptr) return -1;
  CaPair& pair = *reinterpret_cast<CaPair*>(ca) = {};
  const std::unique_ptr<DaemonSession> session = DaemonSession::Open();
  const std::optional<Choice> choice =
      session != nullptr ? Choose(*session, devname, portnum, enforce_smi != 0) : std::nullopt;
  if (!choice) return Failure(ENODEV);
  pair = PairOf(choice->adapter.name, internal::HasQp0(choice->port, AllAdapters(*session)),
                choice->port.number);
  return 0;
}
