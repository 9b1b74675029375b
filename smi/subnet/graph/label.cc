#include "madrigal/smi/subnet/graph/label.h"

#include <array>

#include <absl/strings/str_replace.h>

#include "madrigal/al/base/text.h"

namespace madrigal::internal {

std::string_view InkOf(Mark mark) {
  return std::array{"#90a4ae", "#e09100", "#c62828"}[static_cast<size_t>(mark)];
}

std::string_view PaperOf(Mark mark) {
  return std::array{"#e3f2fd", "#ffe082", "#ffb3b3"}[static_cast<size_t>(mark)];
}

// Graphviz reads \N and its like even in an HTML label, and rejects an element with no text.
std::string Label(std::string_view text) {
  const std::string clean = CleanDescription(std::string(text));
  return Trim(clean).empty() ? "&#160;" : absl::StrReplaceAll(Html(clean), {{"\\", "\\\\"}});
}

double WidthOf(std::string_view text) {
  const auto is_among = [](char letter, std::string_view letters) {
    return letters.find(letter) != std::string_view::npos;
  };
  double ems = 0;
  for (const char letter : text) {
    if (is_among(letter, " ,-./:;Ifijlrt")) {
      ems += 0.37;
    } else {
      ems += is_among(letter, "#%@DGHMNOQUWmw") ? 0.85 : 0.65;
    }
  }
  return ems * kFontSize;
}

}  // namespace madrigal::internal
