// ibdiagnet's .net_dump: a table of ports for each switch. Adapters appear only as neighbours.
//
//   "leaf", Mellanox, 0x0002c90200400000, LID 24
//     #     : IB# : Sta : PhysSta : MTU : LWA : LSA : ... : Neighbor Guid : N# : NLID : Neighbor...
//     1/1/1 : 1   : ACT : LINK UP : 5   : 4x  : 100 : ... : 0x0002c903... : 1  : 156  : "host"
#pragma once

#include "madrigal/smi/subnet/formats/parser_state.h"

namespace madrigal::internal {

bool IsNetDumpHeader(std::string_view line);
absl::Status ReadNetDump(std::string_view text, ParserState& parser);

}  // namespace madrigal::internal
