// Our own trace as it is printed on standard error. It has no MADs, so it has no transactions.

#include "madrigal/tools/replay/readers/al_line.h"
#include "madrigal/tools/replay/readers/own_events.h"
#include "madrigal/tools/replay/readers/text_log.h"

namespace madrigal::replay {
namespace {

// The text does not tell a record's level.
constexpr std::string_view kErrors[] = {"timeout ",     "failed ",      "malformed ",
                                        "rmpp_broken ", "daemon_lost ", "m_key_violation "};

class OwnTextReader : public TextReader {
 public:
  explicit OwnTextReader(Model& model) : model_(model), events_(model) {}

  void Take(std::string_view piece, const Position& position) override {
    const std::optional<AlLine> line = AlLine::Parse(piece);
    if (!line)
      return AlLine::IsTorn(piece) ? model_.NoteDamaged(position, piece)
                                   : model_.NoteStray(position, piece);
    LogRecord& record =
        model_.Begin(position, line->time, line->thread, line->kind, line->function, line->text);
    const bool is_error = std::ranges::any_of(
        kErrors, [&](std::string_view name) { return record.text.starts_with(name); });
    if (line->kind == LogRecord::Kind::kEvent) events_.Take(record, is_error);
    model_.End();
  }

 private:
  Model& model_;
  OwnEvents events_;
};

bool RecognisesOwnText(std::string_view piece) {
  const std::optional<AlLine> line = AlLine::Parse(piece);
  return line && Has(line->function, "::");
}

}  // namespace

TextFormat OwnTextFormat() {
  return {"madrigal-text", "Madrigal trace as text", RecognisesOwnText,
          [](Model& model) -> std::unique_ptr<TextReader> {
            return std::make_unique<OwnTextReader>(model);
          },
          AlLine::FindNext};
}

}  // namespace madrigal::replay
