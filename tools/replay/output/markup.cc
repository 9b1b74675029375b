#include "madrigal/tools/replay/output/markup.h"

#include <absl/strings/str_replace.h>

#include "madrigal/al/internal/text.h"

namespace madrigal::replay {

std::string Html(std::string_view text) {
  return absl::StrReplaceAll(
      internal::Escaped(text),
      {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}});
}

std::string_view ToneOf(const Transaction& transaction) {
  using Outcome = Transaction::Outcome;
  if (transaction.outcome == Outcome::kTimedOut || transaction.outcome == Outcome::kFailed)
    return "error";
  if (!transaction.answered()) return "plain";
  return transaction.outcome == Outcome::kRefused || transaction.tries > 1 ||
                 transaction.known_losses > 0
             ? "warning"
             : "good";
}

std::string_view ToneOf(const Event& event) {
  return event.severity ? ToString(*event.severity) : event.is_change ? "note" : "plain";
}

}  // namespace madrigal::replay
