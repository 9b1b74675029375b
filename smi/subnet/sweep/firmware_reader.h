#pragma once

#include "madrigal/mad/wire/internal/general_info.h"
#include "madrigal/smi/subnet/subnet_map.h"
#include "madrigal/smi/subnet/sweep/query_service.h"

namespace madrigal::internal {

// Blocks. It asks each of Mellanox's nodes once, at the first end port that `includes`; other
// makers may use the class for something else. `vendor` is for kMellanoxClass.
absl::Status AskForFirmware(
    PerfQueryService& vendor, const SubnetMap& map, std::optional<uint16_t> p_key,
    absl::FunctionRef<bool(PortRef)> includes,
    absl::FunctionRef<void(PortRef, const absl::StatusOr<GeneralInfo>&)> take);

}  // namespace madrigal::internal
