// The saved output of iblinkinfo, with or without -l.
#pragma once

#include "madrigal/smi/subnet/formats/parser_state.h"

namespace madrigal::internal {

// "Switch: 0x0002c90200400000 leaf:" or "CA: host mlx5_0:".
bool IsLinkInfoHeading(std::string_view line);
absl::Status ReadLinkInfo(std::string_view text, ParserState& parser);

}  // namespace madrigal::internal
