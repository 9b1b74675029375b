// Text and colours in Graphviz's HTML labels.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace madrigal::internal {

// The worst that a check says of a switch or a cable.
enum class Mark : uint8_t { kNone, kNote, kFault };

std::string_view InkOf(Mark mark);
std::string_view PaperOf(Mark mark);

// Any bytes, as text that Graphviz shows and does not obey.
std::string Label(std::string_view text);

// In points, as all lengths in a picture are.
inline constexpr int kFontSize = 12;
// An estimate that errs on the wide side, since the font is the viewer's choice.
double WidthOf(std::string_view text);

}  // namespace madrigal::internal
