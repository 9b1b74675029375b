// The list of links that OpenSM saves as opensm-subnet.lst, and ibdiagnet as .lst. A line has both
// ends, with all their numbers in hexadecimal:
//
//   { CA Ports:01 SystemGUID:... NodeGUID:... PortGUID:... VenID:... DevID:... Rev:... {host}
//     LID:0002 PN:01 } { SW ... } PHY=4x LOG=ACT SPD=25
#pragma once

#include "madrigal/smi/subnet/formats/parser_state.h"

namespace madrigal::internal {

bool IsLstLine(std::string_view line);
absl::Status ReadLst(std::string_view text, ParserState& parser);

}  // namespace madrigal::internal
