#include "madrigal/tools/replay/readers/text_log.h"

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text_decoder.h"

namespace madrigal::replay {
namespace {

using namespace internal;

constexpr size_t kPieceBytesMax = size_t{64} << 10;
constexpr size_t kBlockBytes = size_t{256} << 10;

class Splitter {
 public:
  using Take =
      absl::FunctionRef<void(std::string_view piece, const Position& position, bool too_long)>;

  Splitter(const TextFormat& format, Take take) : format_(format), take_(take) {}

  // Returns the number of bytes used. The caller passes the rest again, with more text after it.
  size_t Split(std::string_view text, bool last) {
    size_t start = 0;
    while (start < text.size()) {
      const size_t line_end = text.find('\n', start);
      start += SplitLine(text.substr(start, line_end - start),
                         line_end != std::string_view::npos || last);
      if (line_end == std::string_view::npos) break;
      ++start;
      ++position_.line;
      position_.column = 1;
    }
    return start;
  }

 private:
  size_t SplitLine(std::string_view line, bool whole) {
    std::string_view rest = line;
    while (!rest.empty()) {
      size_t size = format_.find_next != nullptr ? format_.find_next(rest) : std::string_view::npos;
      const bool ends = size != std::string_view::npos || whole;
      if (!ends && rest.size() <= 2 * kPieceBytesMax) break;
      // The tail of an overlong piece is kept, since the next piece may begin there.
      size = std::min(size, ends ? rest.size() : rest.size() - kPieceBytesMax);
      if (!std::exchange(skipping_, !ends)) Pass(rest.substr(0, size));
      position_.column += size;
      rest.remove_prefix(size);
    }
    return line.size() - rest.size();
  }

  void Pass(std::string_view piece) {
    while (!piece.empty() &&
           (piece.back() == ' ' || piece.back() == '\t' || piece.back() == '\x1A'))
      piece.remove_suffix(1);
    if (piece.empty()) return;
    ++position_.record;
    take_(piece.substr(0, kPieceBytesMax), position_, piece.size() > kPieceBytesMax);
  }

  const TextFormat& format_;
  const Take take_;
  Position position_{.line = 1, .column = 1};
  bool skipping_ = false;
};

}  // namespace

size_t CountRecognised(const TextFormat& format, std::string_view decoded_start) {
  size_t count = 0;
  const auto take = [&](std::string_view piece, const Position&, bool) {
    count += format.recognises(piece) ? 1U : 0U;
  };
  Splitter(format, take).Split(decoded_start, /*last=*/true);
  return count;
}

absl::Status ReadTextLog(InputFile& file, const TextFormat& format, Model& model) {
  const std::unique_ptr<TextReader> reader = format.make_reader(model);
  const auto take = [&](std::string_view piece, const Position& position, bool too_long) {
    if (too_long) {
      model.NoteDamaged(position, piece);
    } else {
      reader->Take(piece, position);
    }
  };
  Splitter splitter(format, take);
  ASSIGN_OR_RETURN(const std::string_view start, file.Peek(kPieceBytesMax));
  TextDecoder decoder(start);
  std::string text;
  for (bool last = false; !last;) {
    ASSIGN_OR_RETURN(const std::string_view bytes, file.Peek(kBlockBytes));
    last = bytes.empty();
    RETURN_IF_ERROR(decoder.Decode(bytes, last, text));
    file.Skip(bytes.size());
    text.erase(0, splitter.Split(text, last));
    RETURN_IF_ERROR(model.CheckSinks());
  }
  reader->Finish();
  return absl::OkStatus();
}

}  // namespace madrigal::replay
