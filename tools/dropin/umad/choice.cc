#include "madrigal/tools/dropin/umad/choice.h"

#include <charconv>

#include "madrigal/al/provider/port_chooser.h"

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
    // A value that is not a number selects no port, rather than any port.
    if (variable != nullptr && !ReadNumber(variable, port_number)) port_number = -1;
  }
  const std::vector<std::string> names =
      ca_name != nullptr ? std::vector<std::string>{ca_name}
                         : session.Call(remote::ListCas()).value_or(std::vector<std::string>());
  // A switch's port 0 stands for any port, unless the caller names both the adapter and the port.
  internal::PortChooser chooser(
      {.number = port_number, .switch_matches_any_number = !named_in_full});
  std::optional<Choice> best;
  for (const std::string& name : names) {
    const CaAttributes adapter = session.Call(remote::QueryCa{name}).value_or(CaAttributes());
    if (const PortAttributes* port = chooser.Consider(adapter)) best = {adapter, *port};
  }
  if (!best) errno = named_in_full ? EINVAL : ENODEV;
  return best;
}

}  // namespace madrigal::umad
