// Takes each line out of its envelope, and passes it to the reader of the program that wrote it.
#pragma once

#include "madrigal/tools/replay/text/splitter.h"
#include "madrigal/tools/replay/text/text_format.h"

namespace madrigal::replay {

// Whether any of the formats recognises a record in the piece, under whatever envelope.
bool IsRecognised(std::span<const TextFormat> formats, std::string_view piece);

class Sorter {
 public:
  Sorter(std::span<const TextFormat> formats, Splitter::FindNext find_next, Model& model);

  // Lets a format's reader see the lines before the first that is unmistakably its own.
  void Expect(size_t format);
  void Take(std::string_view piece, const Position& position);
  void Finish();

 private:
  struct Slot {
    std::unique_ptr<TextReader> reader;
    uint64_t records = 0;
  };

  // `piece` is empty for a text that has no columns: one that was decoded, or a message's part.
  void TakeJoined(Line line, std::string_view piece);
  void TakeUnwrapped(const Line& line);
  void TakeEachPart(const Line& line, std::string_view separator);
  bool Offer(const Line& line);
  bool OfferTo(size_t format, const Line& line);
  void NoteTaken(const Line& line, int depth);
  void TakeOther(const Line& whole, const Line& at_latest_depth, const Envelope& innermost);

  const std::span<const TextFormat> formats_;
  const Splitter::FindNext find_next_;
  Model& model_;
  std::vector<Slot> readers_;
  std::array<uint32_t, 256> formats_by_first_byte_{};  // A bit for each format.
  DecodedTexts decoded_;

  // Of the latest record, which later lines may continue.
  std::optional<size_t> latest_;
  int latest_depth_ = 0;
  size_t latest_indent_ = 0;
  std::string latest_program_;
};

}  // namespace madrigal::replay
