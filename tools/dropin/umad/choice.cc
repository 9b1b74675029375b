#include "madrigal/tools/dropin/umad/choice.h"

#include <charconv>
#include <fstream>

#include <infiniband/umad.h>

#include "madrigal/al/provider/port_chooser.h"
#include "madrigal/ca/protocol/socket_path.h"

namespace madrigal::umad {

namespace {

// From -P. A value that is not a number selects no port, rather than any port.
std::optional<int> PortOfEnvironment() {
  const char* variable = remote::NonEmptyVariable("MADRIGAL_UMAD_PORT");
  if (variable == nullptr) return std::nullopt;
  const std::string_view text = variable;
  int number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? number : -1;
}

std::vector<std::string> AllNames(DaemonSession& session) {
  return session.Call(remote::ListCas()).value_or(std::vector<std::string>());
}

// An embedded adapter also goes by the name in its description.
bool IsOtherName(DaemonSession& session, const std::string& name) {
  if (!session.welcome().embedded) return false;
  const std::optional<CaAttributes> adapter = session.Call(remote::QueryCa{name});
  return adapter && adapter->name != name;
}

// ibstat looks for the adapter that its user names in the list, and a list with both names would
// show two adapters. So the list has the other name if the program's arguments do.
std::optional<std::string> OtherNameInArguments(DaemonSession& session) {
  std::ifstream arguments("/proc/self/cmdline");
  std::string word;
  std::getline(arguments, word, '\0');
  while (std::getline(arguments, word, '\0')) {
    const bool could_be = word.size() < UMAD_CA_NAME_LEN &&
                          std::isalpha(static_cast<uint8_t>(word[0])) != 0 &&
                          std::isdigit(static_cast<uint8_t>(word.back())) != 0;
    if (could_be && IsOtherName(session, word)) return word;
  }
  return std::nullopt;
}

}  // namespace

std::optional<CaAttributes> QueryAdapter(DaemonSession& session, const std::string& name) {
  std::optional<CaAttributes> adapter = session.Call(remote::QueryCa{name});
  if (adapter) adapter->name = name;
  return adapter;
}

std::optional<Choice> Choose(DaemonSession& session, const char* ca_name, int port_number,
                             bool needs_qp0) {
  const bool named_in_full = ca_name != nullptr && port_number != 0;
  if (port_number == 0)
    port_number = PortOfEnvironment().value_or(session.welcome().port.value_or(0));
  const std::vector<CaAttributes> twins =
      needs_qp0 ? AllAdapters(session) : std::vector<CaAttributes>();
  // A switch's port 0 stands for any port, unless the caller names both the adapter and the port.
  internal::PortChooser chooser({.number = port_number,
                                 .switch_matches_any_number = !named_in_full,
                                 .needs_qp0_among = twins});
  std::optional<Choice> best;
  for (const std::string& name :
       ca_name != nullptr ? std::vector<std::string>{ca_name} : ListedNames(session)) {
    const CaAttributes adapter = QueryAdapter(session, name).value_or(CaAttributes());
    if (const PortAttributes* port = chooser.Consider(adapter)) best = {adapter, *port};
  }
  if (!best) errno = named_in_full ? EINVAL : ENODEV;
  return best;
}

std::optional<Choice> AskForChoice(const char* ca_name, int port_number, bool needs_qp0) {
  const std::unique_ptr<DaemonSession> session = DaemonSession::Open();
  if (session != nullptr) return Choose(*session, ca_name, port_number, needs_qp0);
  errno = ENODEV;
  return std::nullopt;
}

std::vector<std::string> ListedNames(DaemonSession& session) {
  std::vector<std::string> names = AllNames(session);
  if (const char* chosen = remote::NonEmptyVariable("MADRIGAL_UMAD_CA")) {
    std::erase_if(names, [&](const std::string& name) { return name != chosen; });
    if (names.empty() && IsOtherName(session, chosen)) names = {chosen};
  } else if (const std::optional<std::string> other = OtherNameInArguments(session)) {
    names = {*other};
  }
  return names;
}

void KeepListedPorts(const DaemonSession& session, CaAttributes& adapter) {
  // A program's own choice starts at port 1, so --from has to hide nothing to get that port.
  const int seat = session.welcome().port.value_or(0);
  const internal::PortCriteria criteria{.number = PortOfEnvironment().value_or(seat > 1 ? seat : 0),
                                        .switch_matches_any_number = true};
  std::erase_if(adapter.ports,
                [&](const PortAttributes& port) { return !criteria.MatchesNumber(port); });
}

std::vector<CaAttributes> AllAdapters(DaemonSession& session) {
  std::vector<CaAttributes> adapters;
  for (const std::string& name : AllNames(session))
    adapters.push_back(session.Call(remote::QueryCa{name}).value_or(CaAttributes()));
  return adapters;
}

}  // namespace madrigal::umad
