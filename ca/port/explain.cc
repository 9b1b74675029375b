#include "madrigal/ca/port/explain.h"

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/ca/port/causes.h"
#include "madrigal/ca/port/choose_port.h"
#include "madrigal/ca/port/survey_services.h"
#include "madrigal/mad/internal/response_error.h"
#include "madrigal/smi/subnet/sweep/route_walk.h"

namespace madrigal {

using namespace internal;

namespace {

absl::Status WithCause(const absl::Status& error, std::string_view cause) {
  return Error(error.code(), "{}\n  cause: {}", Message(error), cause);
}

struct RouteCause {
  std::string text;
  bool is_seen_fault = false;
};

absl::StatusOr<RouteCause> FollowToCause(const Port& port, const Route& route,
                                         const SurveyOptions& options) {
  ASSIGN_OR_RETURN(const PortAttributes local, port.Query());
  // A directed route needs a link, but no manager.
  if (const absl::Status health = CheckPortHealth(port.ca_name(), local);
      !health.ok() && (route.lid || local.state == PortState::kDown))
    return RouteCause{Message(health), true};
  ASSIGN_OR_RETURN(SmpClient smp, OpenPlainSmp(port, options));
  RouteWalk walk(std::move(smp));
  if (absl::Status end = walk.Follow(route); !end.ok()) {
    if (!walk.saw_fault() && !CameFromTheFabric(end)) return end;
    return RouteCause{Message(end), walk.saw_fault()};
  }
  if (const std::optional<std::string>& link = walk.inactive_link();
      link && !route.path && route.lid)
    return RouteCause{*link, true};
  return RouteCause{fmt::format(
      "the route leads to {}, which does answer NodeInfo by plain directed route: it drops this "
      "request, as for a wrong key, packets are being lost, or the way back is broken",
      walk.name())};
}

RouteCause FindCause(const Port& port, const Route& route, const SurveyOptions& options) {
  absl::StatusOr<RouteCause> cause = FollowToCause(port, route, options);
  if (cause.ok()) return *std::move(cause);
  return {"not known, since the route cannot be followed: " + Diagnose(cause.status()).finding};
}

}  // namespace

absl::StatusOr<RouteTrace> TraceRoute(const Port& port, const Route& source, Lid destination,
                                      const SurveyOptions& options) {
  ASSIGN_OR_RETURN(SmpClient smp, OpenPlainSmp(port, options));
  RouteWalk walk(std::move(smp));
  if (const absl::Status status = walk.Follow(source); !status.ok())
    return WithContext("cannot reach the source", status);
  const ptrdiff_t first = std::ssize(walk.stops()) - 1;
  absl::Status arrival = walk.FollowLid(destination);
  return RouteTrace{
      {walk.stops().begin() + first, walk.stops().end()}, std::move(arrival), walk.inactive_link()};
}

absl::Status ExplainTimeout(const absl::Status& error, const Port& port, const Route& route,
                            const SurveyOptions& options) {
  if (!absl::IsDeadlineExceeded(error)) return error;
  return WithCause(error, FindCause(port, route, options).text);
}

absl::Status ExplainSaFailure(const absl::Status& error, const Port& port,
                              const SurveyOptions& options) {
  if (!absl::IsDeadlineExceeded(error) && !absl::IsUnavailable(error)) return error;
  ASSIGN_OR_RETURN(const PortAttributes local, port.Query());
  if (const absl::Status health = CheckPortHealth(port.ca_name(), local); !health.ok())
    return WithCause(error, Message(health));
  if (absl::IsUnavailable(error)) return error;
  const Lid sm_lid = options.sa.sa_address.value_or(Address{.lid = local.sm_lid}).lid;
  ASSIGN_OR_RETURN(const SmpClient smp, OpenPlainSmp(port, options));
  const absl::Status sm_info = smp.Get<SmInfo>(sm_lid).status();
  if (!sm_info.ok()) return WithCause(error, Message(WhyNoSmInfo(sm_info, port, sm_lid, options)));
  return WithCause(
      error,
      "the manager there is alive, so packets were lost, or it ignored the query, as "
      "it does for a wrong SM_Key or P_Key and while it is overloaded or not yet master");
}

absl::Status internal::WhyNoSmInfo(const absl::Status& failure, const Port& port, Lid lid,
                                   const SurveyOptions& options) {
  const auto conclude = [lid](Cause cause, std::string_view why) {
    const char* const state = cause == Cause::kNoSubnetManager ? "has gone"
                              : cause == Cause::kNoRoute       ? "cannot be reached"
                                                               : "does not answer";
    return DiagnosedError(cause,
                          fmt::format("the subnet manager at LID {} {}: {}", Raw(lid), state, why));
  };
  if (!CameFromTheFabric(failure))
    return conclude(Cause::kNoAnswer, "the cause is not known, since " + Diagnose(failure).finding);
  ASSIGN_OR_RETURN(const SmpClient smp, OpenPlainSmp(port, options));
  const absl::StatusOr<PortInfo> info = smp.Get<PortInfo>(lid);
  if (!info.ok()) {
    const RouteCause cause = FindCause(port, lid, options);
    return conclude(cause.is_seen_fault ? Cause::kNoRoute : Cause::kNoAnswer, cause.text);
  }
  if ((info->Get(PortInfo::kCapabilityMask) & PortInfo::kIsSm) != 0)
    return conclude(Cause::kNoAnswer, "the port there answers, and says that it runs one");
  return conclude(Cause::kNoSubnetManager,
                  "the port there answers, but no subnet manager runs on it");
}

}  // namespace madrigal
