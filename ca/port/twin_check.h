#pragma once

#include "madrigal/ca/survey.h"
#include "madrigal/smi/subnet/map/parts.h"

namespace madrigal::internal {

// As CheckSubnet(). With `made_up`, the port is on a file's twin, and those parts are not checked.
absl::StatusOr<Surveyed<CheckReport>> CheckSubnetOrTwin(const Port& port, const CheckOptions& check,
                                                        const SurveyOptions& options,
                                                        std::optional<PartSet> made_up);

}  // namespace madrigal::internal
