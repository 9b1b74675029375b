// The words for a link's state and rate in the listings of iblinkinfo, ibdiagnet and OpenSM.
#pragma once

#include "madrigal/smi/subnet/formats/parser_state.h"

namespace madrigal::internal {

// "4x" or "4X".
std::optional<LinkWidth> ParseWidth(std::string_view word);
// A lane's speed, as "25", "25.78125 Gbps", "FDR10" or "10.0 Gbps (FDR10)".
std::optional<LinkSpeed> ParseLaneSpeed(std::string_view text);
// Warns if either cannot be read.
std::optional<LinkRate> ReadLinkRate(std::string_view width, std::string_view speed,
                                     ParserState& parser);

// "ACT" or "Active", and so on.
absl::StatusOr<PortState> ParsePortState(std::string_view word);
// "LINK UP", "POLL" or "Polling", and so on.
std::optional<PhysicalState> ParsePhysicalState(std::string_view text);

}  // namespace madrigal::internal
