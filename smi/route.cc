#include "madrigal/smi/route.h"

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/mad/wire/header.h"

namespace madrigal {

using namespace internal;

namespace {

absl::StatusOr<Lid> LidOfRoute(std::string_view word) {
  const std::optional<uint64_t> lid = ParseNumber(word);
  if (lid && *lid >= 1 && *lid <= Raw(kLastUnicastLid)) return static_cast<Lid>(*lid);
  return Error(Code::kInvalidArgument,
               "{} is neither a LID from 1 to {} nor a directed route such as 0,1,3", Quoted(word),
               Raw(kLastUnicastLid));
}

absl::StatusOr<std::vector<PortNumber>> PathOfRoute(std::string_view text) {
  std::vector<PortNumber> ports;
  for (const std::string_view part : Split(text, ',')) {
    const std::optional<uint64_t> port = ParseNumber(Trim(part));
    if (!port || *port > UINT8_MAX)
      return Error(Code::kInvalidArgument, "{} is not a port number", Quoted(part));
    if (ports.size() > DirectedHeader::kHopsMax)
      return Error(Code::kInvalidArgument, "a directed route has at most {} hops",
                   DirectedHeader::kHopsMax);
    ports.push_back(static_cast<PortNumber>(*port));
  }
  if (ports.empty() || ports[0] != 0)
    return Error(Code::kInvalidArgument, "a directed route starts with 0, unlike {}", Quoted(text));
  ports.erase(ports.begin());
  return ports;
}

}  // namespace

std::string ToString(const Route& route) {
  if (route.lid && !route.path) return std::to_string(Raw(*route.lid));
  std::string text = route.lid ? fmt::format("{} 0", Raw(*route.lid)) : "0";
  for (const PortNumber port : route.path.value_or(std::vector<PortNumber>()))
    text += fmt::format(",{}", port);
  return text;
}

absl::StatusOr<Route> ParseRoute(std::string_view text) {
  text = Trim(text);
  const auto [first, rest] = SplitOnce(text, ' ');
  Route route;
  const bool has_lid = first != "0" && first.find(',') == std::string_view::npos;
  if (has_lid) {
    ASSIGN_OR_RETURN(route.lid, LidOfRoute(first));
  }
  if (!has_lid || !rest.empty()) {
    ASSIGN_OR_RETURN(route.path, PathOfRoute(has_lid ? rest : text));
  }
  return route;
}

}  // namespace madrigal
