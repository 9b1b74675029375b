// Cuts a text log into pieces for its format's reader: into lines, and into single records where
// several have been joined on one line.
#pragma once

#include "madrigal/al/base/input_file.h"
#include "madrigal/tools/replay/model/model.h"

namespace madrigal::replay {

class TextReader {
 public:
  virtual ~TextReader() = default;
  // `piece` is not blank, and has no blanks at its end.
  virtual void Take(std::string_view piece, const Position& position) = 0;
  virtual void Finish() {}
};

struct TextFormat {
  std::string_view name;
  std::string_view title;
  // Whether a piece is unmistakably a record of this format.
  bool (*recognises)(std::string_view piece);
  std::unique_ptr<TextReader> (*make_reader)(Model& model);
  // Where the next record begins, after the first byte, if this format's records come joined.
  size_t (*find_next)(std::string_view line) = nullptr;
};

TextFormat WinofFormat();
TextFormat OwnTextFormat();
TextFormat LustreFormat();
TextFormat LibvmaFormat();
TextFormat FreeflowFormat();
TextFormat GdbFormat();
TextFormat OpensmFormat();

// How many pieces of the file's beginning the format recognises.
size_t CountRecognised(const TextFormat& format, std::string_view decoded_start);
absl::Status ReadTextLog(internal::InputFile& file, const TextFormat& format, Model& model);

// From a clock's parts. `fraction` has `digits` digits.
inline Time TimeFrom(uint64_t seconds, uint64_t fraction, size_t digits) {
  constexpr uint64_t kSecondsMax = uint64_t{1} << 32;
  constexpr size_t kDigitsMax = 9;
  for (size_t place = digits; place < kDigitsMax; ++place) fraction *= 10;
  return {std::chrono::seconds(std::min(seconds, kSecondsMax)) + Duration(fraction % 1'000'000'000),
          static_cast<uint8_t>(std::min(digits, kDigitsMax))};
}

}  // namespace madrigal::replay
