// The saved output of iblinkinfo, with or without -l.
#pragma once

#include "madrigal/smi/subnet/formats/parser_state.h"

namespace madrigal::internal {

absl::Status ReadLinkInfo(std::string_view text, ParserState& parser);

}  // namespace madrigal::internal
