// Which records to list and export. Findings are always of the whole log.
#pragma once

#include <absl/status/statusor.h>

#include "madrigal/tools/replay/model/transaction.h"

namespace madrigal::replay {

struct Filter {
  // "15:29:32.875" is a time of day, and "+1.5" is seconds into the log.
  struct Limit {
    static std::optional<Limit> Parse(std::string_view text);
    Duration time;
    bool from_start;
  };

  bool names_a_subject() const { return tid || !object.empty(); }
  bool empty() const { return !names_a_subject() && thread.empty() && !since && !until; }

  // `start` is the log's first moment.
  bool Passes(const Moment& moment, const Moment& start) const;
  bool Passes(const LogRecord& record, const Moment& start) const;
  bool Passes(const LoggedTransaction& transaction, const Moment& start) const;

  std::optional<uint64_t> tid;
  std::string object;  // As the log spells it: an address, a name such as Pd#5, or a peer.
  std::string thread;
  std::optional<Limit> since;
  std::optional<Limit> until;
};

}  // namespace madrigal::replay
