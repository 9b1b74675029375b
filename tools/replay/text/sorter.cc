#include "madrigal/tools/replay/text/sorter.h"

#include <bit>

#include "madrigal/al/base/scanner.h"

namespace madrigal::replay {
namespace {

using namespace internal;

constexpr int kDoubtfulLayersMax = 6;
constexpr std::string_view kJsonStart = "{\"";

// If the text is nothing but prefixes, it takes them into the envelope.
bool TakeIfAllEnvelope(std::string_view text, Envelope& envelope, DecodedTexts& decoded) {
  Envelope inner = envelope;
  for (int depth = 0; depth < kDoubtfulLayersMax && UnwrapDoubtful(text, inner, decoded);) ++depth;
  if (text.empty()) envelope = inner;
  return text.empty();
}

// A prefix is no longer in doubt if a log's JSON follows. Left on, the prefix would let a reader
// find its record inside the JSON string.
bool UnwrapPrefixedJson(Line& line, DecodedTexts& decoded) {
  if (!Has(line.text, kJsonStart)) return false;
  const size_t decoded_count = decoded.size();
  Line inner = line;
  for (int depth = 0; decoded.size() == decoded_count; ++depth) {
    if (depth == kDoubtfulLayersMax || !UnwrapDoubtful(inner.text, inner.envelope, decoded))
      return false;
  }
  line = inner;
  return true;
}

void UnwrapSureLayers(Line& line, DecodedTexts& decoded) {
  Unwrap(line.text, line.envelope, decoded);
  for (int depth = 0; depth < kDoubtfulLayersMax && UnwrapPrefixedJson(line, decoded);) ++depth;
}

bool RecognisesAnyRecord(const TextFormat& format, Line line) {
  while (!format.recognises(line)) {
    const size_t next =
        format.find_next != nullptr ? format.find_next(line.text) : std::string_view::npos;
    if (next == std::string_view::npos) return false;
    line.text.remove_prefix(next);
  }
  return true;
}

}  // namespace

bool IsRecognised(std::span<const TextFormat> formats, std::string_view piece) {
  DecodedTexts decoded;
  Line line{piece};
  Unwrap(line.text, line.envelope, decoded);
  const auto recognises = [&](const TextFormat& format) {
    return RecognisesAnyRecord(format, line);
  };
  for (int depth = 0; depth <= kDoubtfulLayersMax && !line.text.empty(); ++depth) {
    if (std::ranges::any_of(formats, recognises)) return true;
    if (!UnwrapDoubtful(line.text, line.envelope, decoded)) break;
  }
  return false;
}

Sorter::Sorter(std::span<const TextFormat> formats, Splitter::FindNext find_next, Model& model)
    : formats_(formats), find_next_(find_next), model_(model), readers_(formats.size()) {
  for (size_t format = 0; format < formats.size(); ++format) {
    const std::string_view bytes = formats[format].first_bytes;
    for (size_t byte = 0; byte < formats_by_first_byte_.size(); ++byte) {
      if (bytes.empty() || bytes.find(static_cast<char>(byte)) != std::string_view::npos)
        formats_by_first_byte_[byte] |= 1U << format;
    }
  }
}

void Sorter::Expect(size_t format) {
  if (!readers_[format].reader) readers_[format].reader = formats_[format].make_reader(model_);
}

void Sorter::Take(std::string_view piece, const Position& position) {
  if (!decoded_.empty()) decoded_.clear();
  Line line{piece, position};
  UnwrapSureLayers(line, decoded_);
  if (line.text.empty()) return;
  if (!decoded_.empty() && Has(line.text, "\n")) {
    TakeEachPart(line, "\n");
  } else if (!line.envelope.program.empty() && Has(line.text, kSyslogNewline)) {
    TakeEachPart(line, kSyslogNewline);
  } else {
    TakeJoined(line, decoded_.empty() ? piece : "");
  }
}

void Sorter::TakeJoined(Line line, std::string_view piece) {
  if (find_next_ == nullptr) return TakeUnwrapped(line);
  const uint64_t column = line.position.column;
  for (std::string_view rest = line.text; !rest.empty();) {
    if (!piece.empty())
      line.position.column = column + static_cast<uint64_t>(rest.data() - piece.data());
    const bool is_first = rest.data() == line.text.data();
    size_t size = std::min(find_next_(rest), rest.size());
    // A record inside a JSON string is not yet a record.
    if (is_first && size < rest.size() && Has(rest.substr(0, size), kJsonStart)) size = rest.size();
    line.text = size < rest.size() ? Trim(rest.substr(0, size)) : rest;
    rest.remove_prefix(size);
    if (!is_first || rest.empty() || !TakeIfAllEnvelope(line.text, line.envelope, decoded_))
      TakeUnwrapped(line);
  }
}

void Sorter::TakeEachPart(const Line& line, std::string_view separator) {
  for (std::string_view rest = line.text; !rest.empty();) {
    const size_t end = std::min(rest.find(separator), rest.size());
    Line part{rest.substr(0, end), line.position, line.envelope};
    rest.remove_prefix(std::min(end + separator.size(), rest.size()));
    for (; part.text.starts_with(kSyslogTab); ++part.envelope.indent)
      part.text.remove_prefix(kSyslogTab.size());
    UnwrapSureLayers(part, decoded_);
    part.text = Trim(part.text);
    if (!part.text.empty()) TakeJoined(part, "");
  }
}

void Sorter::TakeUnwrapped(const Line& line) {
  if (Offer(line)) return NoteTaken(line, 0);
  Line inner = line;
  Line at_latest_depth = line;
  for (int depth = 1;
       depth <= kDoubtfulLayersMax && UnwrapDoubtful(inner.text, inner.envelope, decoded_);
       ++depth) {
    if (inner.text.empty()) {
      // A launcher puts its prefix on empty lines too. Elsewhere it is a word with a colon.
      if (depth <= latest_depth_ || !latest_) return;
      break;
    }
    if (Offer(inner)) return NoteTaken(inner, depth);
    if (depth <= latest_depth_) at_latest_depth = inner;
  }
  TakeOther(line, at_latest_depth, inner.envelope);
}

bool Sorter::Offer(const Line& line) {
  uint32_t formats = formats_by_first_byte_[static_cast<uint8_t>(line.text[0])];
  if (latest_ && (formats >> *latest_ & 1U) != 0 && OfferTo(*latest_, line)) return true;
  for (; formats != 0; formats &= formats - 1) {
    const auto format = static_cast<size_t>(std::countr_zero(formats));
    if (format == latest_ || !OfferTo(format, line)) continue;
    latest_ = format;
    return true;
  }
  return false;
}

bool Sorter::OfferTo(size_t format, const Line& line) {
  Slot& slot = readers_[format];
  if (!slot.reader) {
    if (!formats_[format].recognises(line)) return false;
    Expect(format);
  }
  const bool takes = slot.reader->Take(line);
  slot.records += takes ? 1 : 0;
  return takes;
}

void Sorter::NoteTaken(const Line& line, int depth) {
  const Envelope& envelope = line.envelope;
  latest_depth_ = depth;
  latest_indent_ = envelope.indent;
  if (latest_program_ != envelope.program) latest_program_ = envelope.program;
}

void Sorter::TakeOther(const Line& whole, const Line& at_latest_depth, const Envelope& innermost) {
  const Envelope& envelope = at_latest_depth.envelope;
  const bool is_same_program = innermost.program.empty() || innermost.program == latest_program_;
  const uint64_t records = model_.record_count();
  if (latest_ && is_same_program &&
      readers_[*latest_].reader->Follow(at_latest_depth, envelope.indent > latest_indent_)) {
    readers_[*latest_].records += model_.record_count() - records;
    return;
  }
  if (innermost.program.empty() && !IsJournalRemark(whole.text))
    return model_.NoteStray(whole.position, whole.text);
  model_.NoteUnrelated();
  if (innermost.time) model_.calendar.Pass(*innermost.time);
}

void Sorter::Finish() {
  for (size_t format = 0; format < formats_.size(); ++format) {
    const Slot& slot = readers_[format];
    if (slot.records == 0) continue;
    slot.reader->Finish();
    model_.formats.push_back({formats_[format].format, slot.records});
  }
}

}  // namespace madrigal::replay
