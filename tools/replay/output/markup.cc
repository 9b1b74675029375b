#include "madrigal/tools/replay/output/markup.h"

namespace madrigal::replay {

std::string_view ToneOf(const LoggedTransaction& transaction) {
  using Outcome = LoggedTransaction::Outcome;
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
