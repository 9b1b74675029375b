#pragma once

#include "madrigal/al/al.h"

namespace madrigal::internal {

// The number of QP0 or QP1. `type` must not be kDatagram, whose numbers the adapter gives out.
constexpr uint32_t SpecialQpNumber(QpType type) { return type == QpType::kSmi ? kSmiQp : kGsiQp; }

}  // namespace madrigal::internal
