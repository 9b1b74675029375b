#include "madrigal/al/base/text_decoder.h"

#include "madrigal/al/testing/status_matchers.h"

namespace madrigal::internal {
namespace {

using namespace std::string_literals;

struct Decoding {
  const char* name;
  std::string bytes;
  std::string text;
  bool is_binary = false;
};

std::vector<Decoding> Decodings() {
  const std::string far(40, '.');  // Longer than anything that the decoder holds back.
  return {
      {"nothing", "", ""},
      {"plain", "one\ntwo", "one\ntwo"},
      {"line ends", "1\r\n2\r3\r\r\n4\r", "1\n2\n3\n4\n"},
      {"UTF-8 marks", "\xEF\xBB\xBFx\n\xEF\xBB\xBFy", "x\ny"},
      {"other UTF-8", "\xC2\xB5\xEF\xBC\xA1", "\xC2\xB5\xEF\xBC\xA1"},
      {"Latin-1", "gr\xF6\xDF\xC2", "gr\xF6\xDF\xC2"},
      {"no-break space", "x\xC2\xA0y", "x y"},
      {"colours", "\x1B[1;31mred\x1B[0m\x1B[?25l", "red"},
      {"an unfinished code", "x\x1B[31", "x\x1B[31"},
      {"quotes", "\"" + far + "\xC2\xA0\x1B[0m\"\xC2\xA0", "\"" + far + "\xC2\xA0\x1B[0m\" "},
      {"a quote ends with its line", "\"" + far + "\n" + far + "\xC2\xA0",
       "\"" + far + "\n" + far + " "},
      {"padding", "text\0\x1A\0"s, "text\x1A"},
      {"text after a zero", "text\0\0more"s, "textmore", true},
      {"UTF-16LE", "\xFF\xFEx\0\xE9\0\xAC\x20\r\0\n\0"s, "x\xC3\xA9\xE2\x82\xAC\n"},
      {"UTF-16BE", "\xFE\xFF\0x\0\xE9\x20\xAC\0\r\0\n"s, "x\xC3\xA9\xE2\x82\xAC\n"},
      {"UTF-16LE without a mark", "x\0y\0"s, "xy"},
      {"UTF-16BE without a mark", "\0x\0y"s, "xy"},
      {"a pair, LE", "\xFF\xFE\x3D\xD8\x00\xDE"s, "\xF0\x9F\x98\x80"},
      {"a pair, BE", "\xFE\xFF\xD8\x3D\xDE\x00"s, "\xF0\x9F\x98\x80"},
      {"a first half alone", "\xFF\xFE\x3D\xD8x\0"s, "\xED\xA0\xBDx"},
      {"a second half alone", "\xFE\xFF\xDE\x00\0x"s, "\xED\xB8\x80x"},
      {"two second halves", "\xFE\xFF\xDE\x00\xDE\x00"s, "\xED\xB8\x80\xED\xB8\x80"},
      {"a half before a pair", "\xFF\xFE\x3D\xD8\x3D\xD8\x00\xDE"s, "\xED\xA0\xBD\xF0\x9F\x98\x80"},
      {"cut inside a pair", "\xFF\xFEx\0\x3D\xD8\x00"s, "x\xED\xA0\xBD"},
      {"cut inside a unit", "\xFF\xFEx\0y"s, "x"},
      {"no characters", "\xFF\xFE\xFE\xFF\xFF\xFF", "\xEF\xBF\xBE\xEF\xBF\xBF"},
      {"a zero in UTF-16", "\xFF\xFEx\0\0\0y\0"s, "xy", true},
  };
}

// The first piece has `first` bytes, and the others `later`.
void ExpectDecodes(const Decoding& decoding, size_t first, size_t later) {
  SCOPED_TRACE(testing::Message() << decoding.name << ", cut at " << first << " by " << later);
  const std::string_view bytes = decoding.bytes;
  TextDecoder decoder(bytes.substr(0, TextDecoder::kStartBytes));
  std::string text;
  for (size_t start = 0, size = first; start < bytes.size(); start += std::exchange(size, later))
    ASSERT_OK(decoder.Decode(bytes.substr(start, size), /*last=*/false, text));
  ASSERT_OK(decoder.Decode({}, /*last=*/true, text));
  EXPECT_EQ(text, decoding.text);
  EXPECT_EQ(decoder.is_binary(), decoding.is_binary);
}

TEST(TextDecoder, GivesTheSameTextWhereverTheBytesAreCut) {
  for (const Decoding& decoding : Decodings()) {
    ExpectDecodes(decoding, 1, 1);
    for (size_t cut = 0; cut <= decoding.bytes.size(); ++cut)
      ExpectDecodes(decoding, cut, decoding.bytes.size());
  }
}

TEST(TextDecoder, ConvertsAPieceOfAnyLength) {
  Decoding euros{"euros", "\xFF\xFE", ""};
  for (int count = 0; count < 20'000; ++count) {
    euros.bytes += "\xAC\x20";
    euros.text += "\xE2\x82\xAC";
  }
  ExpectDecodes(euros, euros.bytes.size(), 1);
}

TEST(TextDecoder, HoldsBackOnlySoMuch) {
  const std::string escapes(200'000, '\x1B');
  std::string text;
  ASSERT_OK(TextDecoder(escapes).Decode(escapes, /*last=*/false, text));
  EXPECT_EQ(text.size(), escapes.size() - (64 << 10));
}

}  // namespace
}  // namespace madrigal::internal
