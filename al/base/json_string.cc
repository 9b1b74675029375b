// The library has no JSON library, and strings are all that its own JSON needs help with.

#include <bit>

#include <fmt/format.h>

#include "madrigal/al/base/text.h"

namespace madrigal::internal {
namespace {

// Takes one character off the front of `text`. If there is none, it takes the longest start of one,
// as the Unicode standard advises in 3.9.
char32_t TakeCharacter(std::string_view& text) {
  constexpr char32_t kReplacement = 0xFFFD;
  const auto lead = static_cast<uint8_t>(text.front());
  text.remove_prefix(1);
  if (lead < 0x80) return lead;
  if (lead < 0xC2 || lead > 0xF4) return kReplacement;
  const int length = std::countl_one(lead);
  char32_t character = lead & (0x7FU >> length);
  // These bounds leave out overlong forms, surrogates and all above U+10FFFF.
  int least = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  int most = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
  for (int index = 1; index < length; ++index, least = 0x80, most = 0xBF) {
    const uint8_t next = text.empty() ? 0 : static_cast<uint8_t>(text.front());
    if (next < least || next > most) return kReplacement;
    character = character << 6 | (next & 0x3FU);
    text.remove_prefix(1);
  }
  return character;
}

}  // namespace

std::string JsonString(std::string_view text) {
  std::string json = "\"";
  while (!text.empty()) {
    const uint32_t character = TakeCharacter(text);
    if (character > 0xFFFF) {
      const uint32_t beyond = character - 0x10000;
      json += fmt::format("\\u{:04x}\\u{:04x}", 0xD800 + (beyond >> 10), 0xDC00 + (beyond & 0x3FF));
    } else if (character < ' ' || character > '~') {
      json += fmt::format("\\u{:04x}", character);
    } else {
      if (character == '"' || character == '\\') json += '\\';
      json += static_cast<char>(character);
    }
  }
  return json + '"';
}

}  // namespace madrigal::internal
