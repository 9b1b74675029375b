// Which parts of a fabric's state each command shows, so that it can say which are made up.
#pragma once

#include <span>
#include <string_view>

#include "madrigal/smi/subnet/parts.h"

namespace madrigal::cli {

// `program` is one of our commands or a stock tool, and `words` are its arguments. A program that
// is not known may show any part.
FabricParts PartsShownBy(std::string_view program, std::span<const std::string> words);

}  // namespace madrigal::cli
