#include "madrigal/tools/umad/choice.h"

#include "madrigal/ca/internal/port_rank.h"

namespace madrigal::umad {

std::optional<Choice> Choose(Session& session, const char* ca_name, int port_number) {
  const bool named_in_full = ca_name != nullptr && port_number != 0;
  // From -C, -P and --from of 'madrigal exec'.
  if (ca_name == nullptr) ca_name = std::getenv("MADRIGAL_UMAD_CA");
  if (port_number == 0) {
    const char* variable = std::getenv("MADRIGAL_UMAD_PORT");
    port_number = variable != nullptr ? std::atoi(variable) : session.welcome().port.value_or(0);
  }
  const std::vector<std::string> names =
      ca_name != nullptr ? std::vector<std::string>{ca_name}
                         : session.Call(remote::ListCas()).value_or(std::vector<std::string>());
  std::optional<Choice> best;
  for (const std::string& name : names) {
    const CaAttributes adapter = session.Call(remote::QueryCa{name}).value_or(CaAttributes());
    for (const PortAttributes& port : adapter.ports) {
      if (port_number != 0 && port.number != port_number) continue;
      if (!best || internal::RankOf(port) > internal::RankOf(best->port)) best = {adapter, port};
    }
  }
  if (!best) errno = named_in_full ? EINVAL : ENODEV;
  return best;
}

}  // namespace madrigal::umad
