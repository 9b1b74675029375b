#include "madrigal/tools/replay/readers/own_events.h"

#include <fmt/format.h>

#include "madrigal/al/base/text.h"
#include "madrigal/tools/replay/readers/cursor.h"

namespace madrigal::replay {
namespace {

using Outcome = LoggedTransaction::Outcome;

constexpr size_t kStampsMax = 100'000;
// The others also come when an adapter is first seen.
constexpr std::string_view kChanges[] = {"port_down",        "ca_removed",     "lid_changed",
                                         "sm_changed",       "p_keys_changed", "gids_changed",
                                         "client_reregister"};

// "Pd#5". Each loop numbers its own objects.
Objects::Name NameAfter(std::string_view text, std::string_view mark) {
  const std::string_view word = WordAfter(text, mark);
  const size_t hash = std::min(word.find('#'), word.size());
  return {DecimalAfter(text, "loop=").value_or(0) << 40 ^ DecimalAfter(word, "#").value_or(0),
          word.substr(0, hash), word.substr(hash)};
}

}  // namespace

void OwnEvents::NoteStamp(uint32_t stamp, uint32_t qp) {
  if (qp_by_stamp_.size() == kStampsMax) qp_by_stamp_.erase(qp_by_stamp_.begin());
  if (stamp_by_qp_.size() == kStampsMax) stamp_by_qp_.erase(stamp_by_qp_.begin());
  qp_by_stamp_[stamp] = qp;
  stamp_by_qp_[qp] = stamp;
}

uint32_t OwnEvents::StampOf(uint32_t qp) const {
  const auto known = stamp_by_qp_.find(qp);
  return known != stamp_by_qp_.end() ? known->second : 0;
}

void OwnEvents::Take(LogRecord& record, bool is_error) {
  const std::string_view name = record.text.substr(0, record.text.find(' '));
  if (TakeObject(record, name)) return;
  record.tid = HexAfter(record.text, " tid=");
  if (record.tid && TakeTransaction(record, name)) return;
  if (name == "event") {
    TakePnpEvent(record);
  } else if (is_error) {
    model_.events.NoteProblem(record, Severity::kWarning, record.text);
  } else if (name.starts_with("client_") || name == "daemon_back") {
    model_.events.Note(record, std::string(name));
  }
}

bool OwnEvents::TakeObject(const LogRecord& record, std::string_view name) {
  if (!record.text.substr(name.size()).starts_with(" object=") || !Has(record.text, " loop="))
    return false;
  Objects& objects = model_.objects;
  const Objects::Name object = NameAfter(record.text, "object=");
  if (name == "create") {
    objects.Make(record, object);
    if (Has(record.text, "parent="))
      objects.Attach(record, object, NameAfter(record.text, "parent="));
  } else if (name == "destroyed") {
    // A trace without references has nothing more to tell of it.
    const LoggedObject* const known = objects.Find(object.id);
    if (known != nullptr && known->count) {
      objects.BeginEnd(record, object);
    } else {
      objects.Free(record, object.id);
    }
  } else if (name == "ref" || name == "deref") {
    objects.Reference(record, object, name == "ref" ? 1 : -1,
                      static_cast<int64_t>(DecimalAfter(record.text, "count=").value_or(0)));
  }
  return true;
}

bool OwnEvents::TakeTransaction(const LogRecord& record, std::string_view name) {
  if (name == "drop") {
    TakeDrop(record);
    return true;
  }
  const std::optional<uint64_t> qp = DecimalAfter(record.text, " qp=");
  if (!qp || name == "redirect") return false;
  Transactions& transactions = model_.transactions;
  const Transactions::Key key{*qp, *record.tid & UINT32_MAX};
  const bool cancelled =
      DecimalAfter(record.text, "code=") == static_cast<uint64_t>(absl::StatusCode::kCancelled);
  LoggedTransaction* const transaction = transactions.Find(key);
  // Queue pair 0 is the embedded manager's, which is part of the fabric.
  if (transaction == nullptr) return *qp == 0 || cancelled || name == "renew";
  if (name == "renew") {
    transactions.ChangeKey(key, {*qp, HexAfter(record.text, "as=").value_or(0)});
  } else if (name == "timeout") {
    transactions.End(key, record, Outcome::kTimedOut);
  } else if (name == "failed") {
    transaction->cause = Cursor(record.text).After("cause=").rest();
    transactions.End(key, record, cancelled ? Outcome::kCancelled : Outcome::kFailed);
  }
  return true;
}

void OwnEvents::TakeDrop(const LogRecord& record) {
  const std::string_view node = Has(record.text, "node=")
                                    ? Cursor(record.text).After("node=").Until(" reason=")
                                    : "the fabric";
  const std::string cause =
      fmt::format("dropped at {}: {}", node, Cursor(record.text).After("reason=").rest());
  const auto qp = qp_by_stamp_.find(*record.tid >> 32);
  LoggedTransaction* const transaction =
      qp != qp_by_stamp_.end() ? model_.transactions.Find({qp->second, *record.tid & UINT32_MAX})
                               : nullptr;
  if (transaction == nullptr) return model_.events.Note(record, "packet dropped");
  if (transaction->known_losses++ == 0) transaction->cause = cause;
}

void OwnEvents::TakePnpEvent(const LogRecord& record) {
  const std::string_view type = WordAfter(record.text, "type=");
  std::string name(type);
  std::ranges::replace(name, '_', ' ');
  if (std::ranges::find(kChanges, type) != std::end(kChanges)) {
    model_.events.NoteChange(record, name);
  } else {
    model_.events.Note(record, name);
  }
}

}  // namespace madrigal::replay
