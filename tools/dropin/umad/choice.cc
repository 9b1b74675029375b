#include "madrigal/tools/dropin/umad/choice.h"

#include <charconv>

#include "madrigal/al/provider/port_rank.h"

namespace madrigal::umad {

namespace {

bool ReadNumber(std::string_view text, int& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end();
}

}  // namespace

std::optional<Choice> Choose(DaemonSession& session, const char* ca_name, int port_number) {
  const bool named_in_full = ca_name != nullptr && port_number != 0;
  // From -C, -P and --from of 'madrigal exec'.
  if (ca_name == nullptr) ca_name = std::getenv("MADRIGAL_UMAD_CA");
  if (port_number == 0) {
    const char* variable = std::getenv("MADRIGAL_UMAD_PORT");
    port_number = session.welcome().port.value_or(0);
    // What is no number names no port, rather than any.
    if (variable != nullptr && !ReadNumber(variable, port_number)) port_number = -1;
  }
  const std::vector<std::string> names =
      ca_name != nullptr ? std::vector<std::string>{ca_name}
                         : session.Call(remote::ListCas()).value_or(std::vector<std::string>());
  std::optional<Choice> best;
  for (const std::string& name : names) {
    const CaAttributes adapter = session.Call(remote::QueryCa{name}).value_or(CaAttributes());
    for (const PortAttributes& port : adapter.ports) {
      // A switch has only port 0, which stands for any unless the caller names adapter and port.
      const bool is_switch = port.number == 0 && !named_in_full && port_number > 0;
      if (port_number != 0 && port.number != port_number && !is_switch) continue;
      if (!best || internal::RankOf(port) > internal::RankOf(best->port)) best = {adapter, port};
    }
  }
  if (!best) errno = named_in_full ? EINVAL : ENODEV;
  return best;
}

}  // namespace madrigal::umad
