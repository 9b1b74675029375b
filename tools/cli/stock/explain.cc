#include "madrigal/tools/cli/stock/explain.h"

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/ca/port/choose_port.h"
#include "madrigal/smi/subnet/sweep/route_walk.h"

namespace madrigal::cli {

using namespace internal;

namespace {

absl::Status WithCause(const absl::Status& error, std::string_view cause) {
  return Error(error.code(), "{}\n  cause: {}", Message(error), cause);
}

absl::Status FindCause(const StockSession& session, const Route& route) {
  ASSIGN_OR_RETURN(const PortAttributes local, session.port.Query());
  // A directed route needs a link, but no manager.
  if (route.lid || local.state == PortState::kDown)
    RETURN_IF_ERROR(CheckPortHealth(session.port.ca_name(), local));
  ASSIGN_OR_RETURN(SmpClient smp, session.port.OpenSmpClient(session.smp_options));
  RouteWalk walk(std::move(smp));
  RETURN_IF_ERROR(walk.Follow(route));
  if (const std::optional<std::string>& link = walk.inactive_link();
      link && !route.path && route.lid)
    return Error(Code::kUnavailable, "{}", *link);
  return Error(
      Code::kUnavailable,
      "the route leads to {}, which does answer NodeInfo by plain directed route: it drops this "
      "request, packets are being lost, or the way back is broken",
      walk.name());
}

}  // namespace

absl::Status Explained(const absl::Status& error, const StockSession& session, const Route& route) {
  if (!absl::IsDeadlineExceeded(error)) return error;
  return WithCause(error, Message(FindCause(session, route)));
}

absl::Status ExplainedSa(const absl::Status& error, const StockSession& session) {
  if (!absl::IsDeadlineExceeded(error) && !absl::IsUnavailable(error)) return error;
  ASSIGN_OR_RETURN(const PortAttributes local, session.port.Query());
  if (const absl::Status health = CheckPortHealth(session.port.ca_name(), local); !health.ok())
    return WithCause(error, Message(health));
  if (absl::IsUnavailable(error)) return error;
  const Lid sm_lid = session.sa_options.sa_address.value_or(Address{.lid = local.sm_lid}).lid;
  ASSIGN_OR_RETURN(const SmpClient smp, session.port.OpenSmpClient(session.smp_options));
  if (smp.Get<SmInfo>(sm_lid).ok()) {
    return WithCause(error,
                     "the manager there is alive; it ignores a wrong SM_Key, and every query while "
                     "it is overloaded or not yet master");
  }
  return smp.Get<NodeInfo>(sm_lid).ok()
             ? WithCause(
                   error,
                   "the node there answers, but no subnet manager runs on it; start one (opensm)")
             : Explained(error, session, sm_lid);
}

}  // namespace madrigal::cli
