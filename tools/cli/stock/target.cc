#include "madrigal/tools/cli/stock/target.h"

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/tools/cli/stock/explain.h"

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

absl::StatusOr<Target> CombinedTarget(const Invocation& invocation, const StockSession& session,
                                      const std::string& lid, const std::string& path) {
  ASSIGN_OR_RETURN(const PortAttributes local, session.port.Query());
  ASSIGN_OR_RETURN(Target target, LidTarget(invocation, lid));
  ASSIGN_OR_RETURN(const Target rest, DirectedTarget(invocation, path, local.lid));
  target.route.path = rest.route.path;
  if (!rest.route.path->empty()) target.text += " " + rest.text;
  return target;
}

}  // namespace

// The first number stands for the local node and leads nowhere.
absl::StatusOr<Target> DirectedTarget(const Invocation& invocation, const std::string& text,
                                      Lid return_to) {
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

absl::StatusOr<Target> TakeTarget(const Invocation& invocation, const StockSession& session,
                                  std::span<const std::string>& operands) {
  const std::string_view form =
      invocation.arguments().LastOf({"Lid", "Direct", "Guid", "combined"});
  const size_t count = form == "combined" ? 2 : 1;
  if (operands.size() < count)
    return UsageError(count == 2 ? "-c needs a LID and a directed route"
                                 : "the address is missing");
  const std::span<const std::string> words = std::exchange(operands, operands.subspan(count));
  if (form == "combined") return CombinedTarget(invocation, session, words[0], words[1]);
  if (form == "Direct") return DirectedTarget(invocation, words[0]);
  if (form == "Guid") return GuidTarget(session, words[0]);
  return LidTarget(invocation, words[0]);
}

}  // namespace madrigal::cli
