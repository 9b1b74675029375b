// A recording, arranged for playing the provider's part again.
#pragma once

#include <deque>
#include <map>

#include "madrigal/ca/recording/notes.h"
#include "madrigal/mad/wire/header.h"

namespace madrigal::recording {

// The recorded answers to one repeated call, in order. The last answer serves all further calls.
template <typename T>
class Answers {
 public:
  bool empty() const { return answers_.empty(); }
  size_t size() const { return answers_.size(); }
  T& Add(T answer) { return answers_.emplace_back(std::move(answer)); }
  // The next answer. Answers from index `end` on are withheld, except for the very first.
  const T& Next(size_t end = SIZE_MAX) {
    const size_t index = std::min(next_, std::max<size_t>(std::min(end, size()), 1) - 1);
    next_ = index + 1;
    return answers_[index];
  }
  void SkipTo(size_t index) { next_ = std::max(next_, index); }

 private:
  std::deque<T> answers_;
  size_t next_ = 0;
};

// Something that the provider's part passes up.
struct Cue {
  enum class Kind : uint8_t { kPacket, kExpiry, kFailure, kOverdue };

  Kind kind = Kind::kPacket;
  uint64_t order = 0;  // Among all the cues of the recording.
  Duration delay{};    // Since the try that it follows, or else since the AL was opened.
  std::vector<uint8_t> mad;
  Address from;
  absl::Status failure;
  size_t overdue_count = 0;
};

// One try of a request.
struct Try {
  std::vector<Cue> outcomes;  // What answered it or ended it.
  std::vector<Cue> overdues;  // Those that came before the queue pair's next request.
  Try* retry = nullptr;
  size_t opening = 0;      // Each client of a daemon opens the queue pair for itself.
  bool keeps_tid = false;  // Of the try before it, so only that try leads here.
  bool is_repeat = false;  // It went out beside an open request just like it.
  bool is_played = false;
};

// The tries of all requests with one identity.
struct Tries {
  // The first that is not played and can begin a request, or null.
  Try* NextFirst();

  std::deque<Try> all;
  size_t next = 0;
};

// The key by which a try is looked up: its address and its bytes, without the TID and the keys.
// Empty for a packet that begins no try.
std::optional<std::string> IdentityOfTry(ByteView mad, const Address& to);

struct RecordedQp {
  Answers<QpOpened> openings;
  std::map<std::string, Tries> tries;
  std::vector<Cue> requests;
  bool may_lack_tries = false;
};

struct RecordedCa {
  struct Change {
    Duration delay;  // From the opening of the AL.
    CaChanged note;
    size_t queries_before;
  };

  Answers<CaOpened> openings;
  Answers<CaQueried> queries;
  std::vector<Change> changes;
  std::map<std::pair<PortNumber, QpType>, RecordedQp> qps;
};

// The record of all ALs that were opened on one node.
struct RecordedAttachment {
  std::optional<PortNumber> port;
  Answers<CasListed> listings;
  std::map<std::string, RecordedCa> cas;
  std::optional<Instant> began;  // When playback first opened an AL on this node.
};

class CueQueue;

struct Recording {
  static absl::StatusOr<std::shared_ptr<Recording>> Load(const std::string& path);
  // An empty `from` stands for the first attachment, unless one was recorded without a name.
  absl::StatusOr<RecordedAttachment*> Find(std::string_view from);

  std::deque<std::pair<std::string, RecordedAttachment>> attachments;
  std::vector<std::string> warnings;
  std::weak_ptr<CueQueue> cues;  // Shared by all that play it.
};

}  // namespace madrigal::recording
