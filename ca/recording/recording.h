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

// A packet, an expiry or a failure that the provider passed up.
struct Arrival {
  enum class Kind : uint8_t { kPacket, kExpiry, kFailure };

  Duration delay;  // Since the try that it answers, or else since the AL was opened.
  Kind kind;
  std::vector<uint8_t> mad;
  Address from;
  absl::Status failure;
};

// The arrivals that answered one try of a request.
using Try = std::vector<Arrival>;

// The key by which a try is looked up: its address and its bytes, without the TID and the keys.
// Empty for a packet that begins no try.
std::optional<std::string> IdentityOfTry(ByteView mad, const Address& to);

struct RecordedQp {
  Answers<QpOpened> openings;
  std::map<std::string, Answers<Try>> tries;
  std::vector<Arrival> requests;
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

struct Recording {
  static absl::StatusOr<std::shared_ptr<Recording>> Load(const std::string& path);
  // An empty `from` stands for the first attachment, unless one was recorded without a name.
  absl::StatusOr<RecordedAttachment*> Find(std::string_view from);

  std::deque<std::pair<std::string, RecordedAttachment>> attachments;
  std::vector<std::string> warnings;
};

}  // namespace madrigal::recording
