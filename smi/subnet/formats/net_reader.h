// The record format of ibnetdiscover, ibdiagnet and ibsim:
//
//   switchguid=0x2c903007b78b0(2c903007b78b0)
//   Switch 36 "S-0002c903007b78b0"  # "edge" enhanced port 0 lid 19 lmc 0
//   [3] "H-e41d2d03005cf34c"[1](e41d2d03005cf34c)  # "host" lid 3 4xFDR
#pragma once

#include "madrigal/smi/subnet/formats/parser_state.h"

namespace madrigal::internal {

bool IsNodeHeader(std::string_view line);
// With its port count and the start of its id, so that no other format has such a line.
bool IsWholeNodeHeader(std::string_view line);
absl::Status ReadNetFile(std::string_view text, ParserState& builder);

}  // namespace madrigal::internal
