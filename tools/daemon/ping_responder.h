// Answers stock ibping, as `ibping -S` would.
#pragma once

#include "madrigal/ca/port.h"

namespace madrigal::daemon {

// For as long as the service is kept.
absl::StatusOr<MadService> AnswerPings(const Port& port);

}  // namespace madrigal::daemon
