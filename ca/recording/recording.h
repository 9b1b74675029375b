// A recording, arranged for playing the provider's part again.
#pragma once

#include <deque>
#include <map>

#include "madrigal/ca/recording/notes.h"
#include "madrigal/mad/wire/header.h"

namespace madrigal::recording {

// What was asked again and again, in the order of the answers. The last one stays.
template <typename T>
class Answers {
 public:
  bool empty() const { return answers_.empty(); }
  size_t size() const { return answers_.size(); }
  T& Add(T answer) { return answers_.emplace_back(std::move(answer)); }
  // Never one from `end` on, if there is an earlier.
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

// Something that the provider passed up.
struct Arrival {
  enum class Kind : uint8_t { kPacket, kExpiry, kFailure };

  Duration delay;  // From its try, or if it answers none, from the opening of the AL.
  Kind kind;
  std::vector<uint8_t> mad;
  Address from;
  absl::Status failure;
};

// All that came of one try of a request.
using Try = std::vector<Arrival>;

// What makes two tries the same request: their address and their bytes, but for the TID and the
// keys. Nothing for a packet that begins no try.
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

// All the ALs that were opened in one place.
struct RecordedAttachment {
  std::optional<PortNumber> port;
  Answers<CasListed> listings;
  std::map<std::string, RecordedCa> cas;
  std::optional<Instant> began;  // When the first AL was opened on it in this run.
};

struct Recording {
  static absl::StatusOr<std::shared_ptr<Recording>> Load(const std::string& path);
  // An empty name is the first place, if none had that name.
  absl::StatusOr<RecordedAttachment*> Find(std::string_view from);

  std::deque<std::pair<std::string, RecordedAttachment>> places;
  std::vector<std::string> warnings;
};

}  // namespace madrigal::recording
