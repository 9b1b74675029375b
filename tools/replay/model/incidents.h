// What a log says happened to a link, a node, a manager or a peer, in a form that the rules can
// compare with what another log says.
#pragma once

#include <deque>

#include <absl/container/flat_hash_map.h>

#include "madrigal/tools/replay/model/record.h"

namespace madrigal::replay {

// What a message means.
enum class Meaning : uint8_t {
  // These make no incident.
  kHarmless,
  kWarning,
  kError,

  // Changes, which may be causes.
  kLinkDown,
  kLinkUp,
  kLinkFlapped,
  kLinkReported,  // A switch says that one of its links has changed, but not which.
  kNodeLeft,
  kNodeSilent,
  kNodeJoined,
  kManagerStarted,
  kManagerState,
  kManagerExited,
  kManagerPortUp,
  kManagerMoved,  // From the far place to the subject.

  // These repeat, and a burst of the same is one incident.
  kManagerPortDown,
  kSweep,
  kOwnAddress,
  kConnectionRestored,
  kRejection,
  kAdapterFailure,
  kDuplicateGuid,
  kLinkTrouble,
  kLinkAltered,  // It is up again, but slower or in another port.
  kTrap,
  kNak,

  // Failures, which a change may explain. They too come in bursts.
  kErrorCompletion,
  kPeerTimeout,
  kConnectionLost,
  kEviction,
  kPeerFailure,
  kUnanswered,
};

inline bool IsAboutLinkOrNode(Meaning meaning) {
  return meaning >= Meaning::kLinkDown && meaning <= Meaning::kNodeJoined;
}
inline bool ComesInBursts(Meaning meaning) { return meaning >= Meaning::kManagerPortDown; }
inline bool IsFailure(Meaning meaning) { return meaning >= Meaning::kErrorCompletion; }

// A node or a port, by whatever the log calls it.
struct Place {
  bool empty() const { return *this == Place(); }
  bool operator==(const Place&) const = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Place& place) {
    return Hash::combine(std::move(hash), place.name, place.address, place.route, place.guid,
                         place.lid, place.port);
  }

  std::string name;     // A description or a host.
  std::string address;  // An IP address, a GID or a Lustre NID.
  std::string route;    // "0,1,5".
  Guid guid{};
  Lid lid{};
  std::optional<PortNumber> port;
};

// "leaf3" or "leaf3 port 7".
std::string NameWithPort(const Place& place);

// Who wrote a message.
struct Reporter {
  bool operator==(const Reporter&) const = default;

  std::string_view program;  // "NCCL". It is a constant.
  std::string host;
  bool is_host_implied = false;  // By the envelope, where the message names none.
  std::string device;
  std::optional<PortNumber> port;
  uint64_t process = 0;    // Tells a job's ranks on one host apart.
  std::string connection;  // Tells Lustre's connections to one peer apart.
};

struct Incident {
  const Moment& first() const { return evidence.moment; }

  Meaning meaning;
  // A constant, in which "{peers}" stands for the subjects and "{detail}" for the detail. If it is
  // empty, the meaning's rule has the words.
  std::string_view sentence;
  Place subject;
  Place far;  // The other end of the subject's cable.
  Reporter reporter;
  std::string detail;
  bool is_reported = false;  // Another finding tells of it, so it only serves to find a cause.

  uint64_t count = 1;
  uint64_t skipped = 0;  // Messages that the log says it left out. They may name other subjects.
  Evidence evidence;
  Moment last;
};

class Incidents {
 public:
  // The incident that now counts the record, or null past the limit. It stays where it is.
  Incident* Note(const LogRecord& record, Incident incident);

  // In the order of their first records.
  const std::deque<Incident>& all() const { return all_; }
  void AddFindings(std::vector<LogFinding>& findings) const;

 private:
  std::deque<Incident> all_;
  absl::flat_hash_map<size_t, Incident*> latest_by_hash_;
  // Each has its own limit, so that a flood of failures hides no change.
  size_t burst_count_ = 0;
  size_t change_count_ = 0;
  uint64_t left_out_ = 0;
  std::optional<Evidence> first_left_out_;
};

}  // namespace madrigal::replay
