// Our own trace as it is printed on standard error. It has no MADs, so it has no transactions.

#include "madrigal/al/trace/internal/stored_events.h"
#include "madrigal/tools/replay/readers/al_line.h"
#include "madrigal/tools/replay/readers/own_events.h"
#include "madrigal/tools/replay/readers/text_log.h"

namespace madrigal::replay {
namespace {

// The text does not tell a record's level, so these events count as errors by their names.
constexpr std::array kErrors{trace::stored::kTimeout,    trace::stored::kFailed,
                             trace::stored::kMalformed,  trace::stored::kRmppBroken,
                             trace::stored::kDaemonLost, trace::stored::kMKeyViolation};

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
    const bool is_error = std::ranges::any_of(kErrors, [&](const trace::StoredEvent& error) {
      return trace::EventName(record.text) == error.name();
    });
    if (line->kind == LogRecord::Kind::kEvent) events_.Take(record, is_error);
    model_.End();
  }

 private:
  Model& model_;
  OwnEvents events_;
};

bool RecognisesOwnText(std::string_view piece) {
  const std::optional<AlLine> line = AlLine::Parse(piece);
  return line && line->IsOurs();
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
