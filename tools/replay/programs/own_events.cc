#include "madrigal/tools/replay/programs/own_events.h"

#include <fmt/format.h>

#include "madrigal/al/base/scanner.h"
#include "madrigal/al/trace/internal/stored_events.h"

namespace madrigal::replay {
namespace {

using namespace internal;
namespace stored = trace::stored;
using Outcome = LoggedTransaction::Outcome;

constexpr size_t kStampsMax = 100'000;
// The PnP events that are changes, as traces spell them. The other types also come when an adapter
// is first seen.
constexpr std::string_view kChanges[] = {"port_down",        "ca_removed",     "lid_changed",
                                         "sm_changed",       "p_keys_changed", "gids_changed",
                                         "client_reregister"};

// A key has the same meaning in each event that has it.
constexpr std::string_view kTidKey = stored::kSend.Key("tid");
constexpr std::string_view kObjectKey = stored::kCreate.Key("object");
constexpr std::string_view kLoopKey = stored::kCreate.Key("loop");

bool IsEvent(const LogRecord& record, const std::same_as<trace::StoredEvent> auto&... events) {
  const std::string_view name = trace::EventName(record.text);
  return ((name == events.name()) || ...);
}

// "Pd#5". Each loop numbers its own objects.
Objects::Name NameAfter(std::string_view text, std::string_view key) {
  const std::string_view word = WordAfter(text, key);
  const size_t hash = std::min(word.find('#'), word.size());
  return {DecimalAfter(text, kLoopKey).value_or(0) << 40 ^ DecimalAfter(word, "#").value_or(0),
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
  if (TakeObject(record) || TakeConnection(record)) return;
  record.tid = HexAfter(record.text, kTidKey);
  if (record.tid && TakeTransaction(record)) return;
  if (record.tid && IsEvent(record, stored::kDrop)) {
    TakeDrop(record);
  } else if (IsEvent(record, stored::kPnpEvent)) {
    TakePnpEvent(record);
  } else if (is_error) {
    model_.events.NoteProblem(record, Severity::kWarning, record.text);
  } else if (IsEvent(record, stored::kClientCame, stored::kClientWent, stored::kDaemonBack)) {
    model_.events.Note(record, trace::EventName(record.text));
  }
}

bool OwnEvents::TakeObject(const LogRecord& record) {
  if (!IsEvent(record, stored::kRef, stored::kDeref, stored::kCreate, stored::kDestroyed) ||
      !Has(record.text, kObjectKey) || !Has(record.text, kLoopKey))
    return false;
  Objects& objects = model_.objects;
  const Objects::Name object = NameAfter(record.text, kObjectKey);
  if (IsEvent(record, stored::kCreate)) {
    constexpr std::string_view kParentKey = stored::kCreate.Key("parent");
    objects.Make(record, object);
    if (Has(record.text, kParentKey))
      objects.Attach(record, object, NameAfter(record.text, kParentKey));
  } else if (IsEvent(record, stored::kDestroyed)) {
    // In a trace without references, no later record shows that the object was freed.
    const LoggedObject* const known = objects.Find(object.id);
    if (known != nullptr && known->count) {
      objects.BeginEnd(record, object);
    } else {
      objects.Free(record, object.id);
    }
  } else {
    const uint64_t count = DecimalAfter(record.text, stored::kRef.Key("count")).value_or(0);
    objects.Reference(record, object, IsEvent(record, stored::kRef) ? 1 : -1,
                      static_cast<int64_t>(count));
  }
  return true;
}

bool OwnEvents::TakeTransaction(const LogRecord& record) {
  if (!IsEvent(record, stored::kRenew, stored::kTimeout, stored::kFailed)) return false;
  const std::optional<uint64_t> qp = DecimalAfter(record.text, stored::kTimeout.Key("qp"));
  if (!qp) return false;
  Transactions& transactions = model_.transactions;
  const Transactions::Key key{*qp, *record.tid & UINT32_MAX};
  const bool renews = IsEvent(record, stored::kRenew);
  const bool cancelled = DecimalAfter(record.text, stored::kFailed.Key("code")) ==
                         static_cast<uint64_t>(absl::StatusCode::kCancelled);
  LoggedTransaction* const transaction = transactions.Find(key);
  // Queue pair 0 is the embedded manager's, which is part of the fabric.
  if (transaction == nullptr) return *qp == 0 || cancelled || renews;
  if (renews) {
    transactions.ChangeKey(key, {*qp, HexAfter(record.text, stored::kRenew.Key("as")).value_or(0)});
  } else if (IsEvent(record, stored::kTimeout)) {
    transactions.End(key, record, Outcome::kTimedOut);
  } else {
    transaction->cause = Scanner(record.text).After(stored::kFailed.Key("cause")).rest();
    transactions.End(key, record, cancelled ? Outcome::kCancelled : Outcome::kFailed);
  }
  return true;
}

bool OwnEvents::TakeConnection(const LogRecord& record) {
  if (IsEvent(record, stored::kCmState)) return has_own_cm_ = true;
  if (!IsEvent(record, stored::kConnectionUp, stored::kConnectionDown, stored::kConnectFailed))
    return false;
  constexpr trace::StoredEvent kDown = stored::kConnectionDown;
  const Guid node{HexAfter(record.text, kDown.Key("node")).value_or(0)};
  const Guid peer_node{HexAfter(record.text, kDown.Key("peer_node")).value_or(0)};
  const std::string address(Scanner(record.text).After(kDown.Key("peer")).Until(kDown.Key("code")));
  // A peer is the same by any of its ports and addresses.
  const std::string peer = peer_node != Guid{} ? madrigal::ToString(peer_node) : address;
  const auto has_code = [&](absl::StatusCode code) {
    return DecimalAfter(record.text, kDown.Key("code")) == static_cast<uint64_t>(code);
  };
  if (IsEvent(record, stored::kConnectionUp)) {
    model_.connections.Accepted(record, peer, node);
    model_.events.Note(record, "connected");
  } else if (IsEvent(record, kDown) && has_code(absl::StatusCode::kDeadlineExceeded)) {
    model_.connections.TimedOut(record, peer, std::nullopt, node);
    model_.events.Note(record, "timed out");
    model_.incidents.Note(record, {.meaning = Meaning::kPeerTimeout,
                                   .sentence = "RDMA with {peers} timed out",
                                   .subject = {.address = address, .guid = peer_node},
                                   .is_reported = true});
  } else if (has_code(absl::StatusCode::kOk) || has_code(absl::StatusCode::kCancelled)) {
    model_.events.Note(record, "disconnected");
  } else {
    model_.events.NoteProblem(record, Severity::kWarning,
                              fmt::format("A connection with {} {}: {}", address,
                                          IsEvent(record, kDown) ? "was lost" : "could not be made",
                                          Scanner(record.text).After(kDown.Key("cause")).rest()));
  }
  return true;
}

void OwnEvents::TakeDrop(const LogRecord& record) {
  constexpr std::string_view kNodeKey = stored::kDropAtNode.Key("node");
  constexpr std::string_view kReasonKey = stored::kDropAtNode.Key("reason");
  const std::string_view node = Has(record.text, kNodeKey)
                                    ? Scanner(record.text).After(kNodeKey).Until(kReasonKey)
                                    : "the fabric";
  const std::string cause =
      fmt::format("dropped at {}: {}", node, Scanner(record.text).After(kReasonKey).rest());
  const auto qp = qp_by_stamp_.find(*record.tid >> 32);
  LoggedTransaction* const transaction =
      qp != qp_by_stamp_.end() ? model_.transactions.Find({qp->second, *record.tid & UINT32_MAX})
                               : nullptr;
  if (transaction == nullptr) return model_.events.Note(record, "packet dropped");
  if (transaction->known_losses++ == 0) transaction->cause = cause;
}

void OwnEvents::TakePnpEvent(const LogRecord& record) {
  const std::string_view type = WordAfter(record.text, stored::kPnpEvent.Key("type"));
  std::string name(type);
  std::ranges::replace(name, '_', ' ');
  if (std::ranges::find(kChanges, type) != std::end(kChanges)) {
    model_.events.NoteChange(record, name);
  } else {
    model_.events.Note(record, name);
  }
}

}  // namespace madrigal::replay
