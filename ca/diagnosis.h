// Why something does not work: a local port, a route or a request. A cause is named only if it was
// seen. The calls that take SurveyOptions block, and change nothing.
#pragma once

#include "madrigal/ca/survey.h"

namespace madrigal {

// The adapters that `name` selects: that one, or all if it is empty. If there is none, the error
// says what to do.
absl::StatusOr<std::vector<std::string>> SelectCas(const Al& al, const std::string& name = {});
// Why the port cannot carry all traffic, and what to do, or OK.
absl::Status CheckPortHealth(const Port& port);

struct PortDiagnosis {
  std::string ca_name{};             // Empty for the machine as a whole.
  std::optional<PortNumber> port{};  // Empty for an adapter as a whole.
  std::string result{};              // "ok", or a cause as in the JSON of 'madrigal doctor'.
  std::string finding{};
  std::string remedy{};
  bool is_usable = false;  // Without QP0 a port still serves for the SA and for counters.
};

// Examines each port that `choice` leaves open, as 'madrigal doctor' does.
std::vector<PortDiagnosis> DiagnosePorts(const Al& al, const PortChoice& choice = {},
                                         const SurveyOptions& options = {});

struct RouteTrace {
  std::vector<RouteStop> stops{};  // From the source on, as far as the route goes.
  absl::Status arrival{};          // If it does not arrive, where and why it ends.
  // Names the first link that is up but not Active, and so passes only SMPs.
  std::optional<std::string> inactive_link{};
};

// Follows the forwarding tables by directed route. It fails only if it cannot reach the source.
absl::StatusOr<RouteTrace> TraceRoute(const Port& port, const Route& source, Lid destination,
                                      const SurveyOptions& options = {});

// Adds the cause to the timeout of a request that went by `route`, on a line of its own. Any other
// error comes back as it is.
absl::Status ExplainTimeout(const absl::Status& error, const Port& port, const Route& route,
                            const SurveyOptions& options = {});
// The same for a request to the SA, and for one that could not be sent because there is none.
absl::Status ExplainSaFailure(const absl::Status& error, const Port& port,
                              const SurveyOptions& options = {});

}  // namespace madrigal
