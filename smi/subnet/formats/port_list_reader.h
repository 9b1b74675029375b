// The output of ibnetdiscover -p, one port a line:
//
//   CA 139  1 0x0002c903004e26b1 4x QDR - SW 142 36 0x0008f10500108c9e ( 'host' - 'edge' )
//
// It names hosts by port GUID alone, so each host port becomes a node with that GUID.
#pragma once

#include "madrigal/smi/subnet/formats/parser_state.h"

namespace madrigal::internal {

bool IsPortListLine(std::string_view line);
// With a description, so that no other format has such a line.
bool IsWholePortListLine(std::string_view line);
absl::Status ReadPortList(std::string_view text, ParserState& builder);

}  // namespace madrigal::internal
