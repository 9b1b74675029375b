// Finds out why a target is silent, by following its route one hop at a time.
#pragma once

#include "madrigal/ca/diagnosis.h"

namespace madrigal::internal {

// For a manager at `lid` whose answer to Get(SMInfo) was `failure`. The error is diagnosed as no
// manager only if that was seen.
absl::Status WhyNoSmInfo(const absl::Status& failure, const Port& port, Lid lid,
                         const SurveyOptions& options);

}  // namespace madrigal::internal
