#include "madrigal/tools/cli/stock/target.h"

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/smi/subnet/lookup.h"
#include "madrigal/tools/cli/stock/explain.h"
#include "madrigal/tools/cli/stock/node_directory.h"

namespace madrigal::cli {

using namespace internal;

namespace {

absl::StatusOr<Target> LidTarget(const Invocation& invocation, const std::string& text) {
  ASSIGN_OR_RETURN(const int64_t lid, invocation.OperandNumber(text));
  if (lid < 1 || lid > Raw(kLastUnicastLid)) {
    return Error(Code::kInvalidArgument, "{} is not a LID from 1 to {}; {}", Quoted(text),
                 Raw(kLastUnicastLid),
                 text == "0" || text.find(',') != std::string::npos ? "a directed route needs -D"
                                                                    : "a GUID needs -G");
  }
  return Target{static_cast<Lid>(lid), fmt::format("Lid {}", lid)};
}

// The first number stands for the local node and leads nowhere.
absl::StatusOr<Target> DirectedTarget(const Invocation& invocation, const std::string& text,
                                      Lid return_to = kPermissiveLid) {
  std::vector<std::string_view> parts = Split(text, ',');
  if (parts.back().empty()) parts.pop_back();
  if (parts.empty())
    return absl::InvalidArgumentError("the directed route is empty; the local port is 0");
  std::vector<PortNumber> ports;
  std::vector<std::string> shown;
  for (const std::string_view part : parts) {
    ASSIGN_OR_RETURN(const int64_t port, invocation.OperandNumber(std::string(part), 10));
    if (port < 0 || port > UINT8_MAX)
      return Error(Code::kInvalidArgument, "{} is not a port number", Quoted(part));
    ports.push_back(static_cast<PortNumber>(port));
    shown.push_back(std::to_string(port));
  }
  if (ports[0] != 0)
    RETURN_IF_ERROR(invocation.Tolerate("a directed route starts with 0, unlike " + Quoted(text),
                                        fmt::format("the {} is passed over", ports[0])));
  ports.erase(ports.begin());
  return Target{Route::Directed(std::move(ports)),
                fmt::format("DR path slid {}; dlid {}; {}", Raw(return_to), Raw(kPermissiveLid),
                            Join(shown, ","))};
}

absl::StatusOr<Target> GuidTarget(const StockSession& session, const std::string& text) {
  const Guid guid{ParseCNumber(text).value_or(0)};
  if (guid == Guid{0})
    return Error(Code::kInvalidArgument, "{} is not a GUID, such as 0x0002c90300100001",
                 Quoted(text));
  ASSIGN_OR_RETURN(const SaClient sa, session.port.OpenSaClient(session.sa_options));
  const absl::StatusOr<PathRecord> path = sa.FindPath(guid);
  if (!path.ok()) {
    const std::string hint =
        absl::IsDeadlineExceeded(path.status()) ? "" : " (a host's port GUID is not its node GUID)";
    return WithContext("cannot find a path to port GUID " + ToString(guid) + hint,
                       ExplainedSa(path.status(), session));
  }
  Target target{path->Get(PathRecord::kDestinationLid),
                fmt::format("Lid {}", Raw(path->Get(PathRecord::kDestinationLid))),
                path->Get(PathRecord::kSl)};
  target.route.m_key_guid = guid;
  return target;
}

struct AddressWord {
  std::string_view form;
  const std::string& text;
  bool needs_lid = false;
  std::optional<uint64_t> port{};
  bool exact = false;
};

// Refuses the numbers that would otherwise be read with a warning.
absl::Status CheckIsExact(const AddressWord& address) {
  const std::vector<std::string_view> parts = Split(address.text, ',');
  if (address.form != "Direct") {
    if (ParseCNumber(address.text)) return absl::OkStatus();
    return UsageError(fmt::format("{} is not a number{}; nothing is changed", Quoted(address.text),
                                  parts.size() > 1 ? ", and a directed route needs -D" : ""));
  }
  const auto is_port = [](std::string_view part) {
    return !part.starts_with("0x") && ParseNumber(part).has_value();
  };
  if (std::ranges::all_of(parts, is_port) && ParseNumber(parts[0]) == uint64_t{0})
    return absl::OkStatus();
  return UsageError(Quoted(address.text) +
                    " is not a directed route such as 0,1,3; nothing is changed");
}

absl::StatusOr<Target> TargetIn(const NodeDirectory& directory, const Invocation& invocation,
                                const AddressWord& address) {
  ASSIGN_OR_RETURN(const PortRef port,
                   directory.FindEndPort(invocation, address.text, address.port));
  const absl::StatusOr<Lid> lid = directory.LidOf(port);
  if (address.needs_lid) RETURN_IF_ERROR(lid.status());
  Target target{lid.value_or(Lid{0}), fmt::format("Lid {}", Raw(lid.value_or(Lid{0})))};
  // A map with routes was discovered, for -D or since no manager answers for the LIDs.
  if (const absl::StatusOr<Route> route = RouteTo(directory.map, port);
      route.ok() && !address.needs_lid) {
    std::string path = "0";
    for (const PortNumber hop : route->path.value()) path += fmt::format(",{}", hop);
    ASSIGN_OR_RETURN(target, DirectedTarget(invocation, path));
  }
  if (target.route.lid) RETURN_IF_ERROR(directory.CheckLidIsOwn(port));
  target.route.m_key_guid = directory.map.port(port).guid;
  target.named_node = directory.map.nodes[port.node].guid;
  return target;
}

absl::StatusOr<Target> NamedTarget(const Invocation& invocation, const StockSession& session,
                                   const AddressWord& address) {
  if (address.form == "Direct") {
    ASSIGN_OR_RETURN(const NodeDirectory discovered, NodeDirectory::Discover(session));
    return TargetIn(discovered, invocation, address);
  }
  ASSIGN_OR_RETURN(const NodeDirectory* const directory, NodeDirectory::Of(session));
  return TargetIn(*directory, invocation, address);
}

absl::StatusOr<Target> Resolve(const Invocation& invocation, const StockSession& session,
                               const AddressWord& address) {
  if (!IsNumber(address.text)) {
    absl::StatusOr<Target> named = NamedTarget(invocation, session, address);
    if (address.exact || !MayBeMistypedNumber(address.text, named.status())) return named;
  }
  if (address.exact) RETURN_IF_ERROR(CheckIsExact(address));
  if (address.form == "Direct") return DirectedTarget(invocation, address.text);
  if (address.form == "Guid") return GuidTarget(session, address.text);
  return LidTarget(invocation, address.text);
}

absl::StatusOr<Target> CombinedTarget(const Invocation& invocation, const StockSession& session,
                                      const std::string& first, const std::string& path) {
  ASSIGN_OR_RETURN(const PortAttributes local, session.port.Query());
  ASSIGN_OR_RETURN(Target target, Resolve(invocation, session, {"Lid", first, /*needs_lid=*/true}));
  ASSIGN_OR_RETURN(const Target rest, DirectedTarget(invocation, path, local.lid));
  target.route.path = rest.route.path;
  if (rest.route.path->empty()) return target;
  target.route.m_key_guid.reset();
  target.named_node.reset();
  target.text += " " + rest.text;
  return target;
}

}  // namespace

absl::StatusOr<Target> TargetOf(const Invocation& invocation, const StockSession& session,
                                std::string_view form, const std::string& text) {
  return Resolve(invocation, session, {form, text});
}

absl::StatusOr<Target> TakeTarget(const Invocation& invocation, const StockSession& session,
                                  std::span<const std::string>& operands, TargetUse use) {
  const std::string_view form =
      invocation.arguments().LastOf({"Lid", "Direct", "Guid", "combined"});
  const size_t count = form == "combined" ? 2 : 1;
  if (operands.size() < count)
    return UsageError(count == 2 ? "-c needs a LID and a directed route"
                                 : "the address is missing");
  const std::span<const std::string> words = std::exchange(operands, operands.subspan(count));
  if (form == "combined") return CombinedTarget(invocation, session, words[0], words[1]);
  const bool has_port = use.port_follows && !operands.empty();
  return Resolve(invocation, session,
                 {form, words[0], use.needs_lid,
                  has_port ? ParseCNumber(operands[0]) : std::nullopt, use.exact});
}

}  // namespace madrigal::cli
