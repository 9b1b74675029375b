// Objects and their counts. A log shows only part of most objects' lives, and may not show every
// reference, so counts that do not add up prove nothing: a leak is an object whose end was begun
// and never came, or that was made and still there when its program had ended.
#pragma once

#include <map>

#include <absl/container/flat_hash_map.h>

#include "madrigal/tools/replay/model/record.h"

namespace madrigal::replay {

// How much of its program's life a log covers.
enum class LogEnd : uint8_t {
  kUnknown,
  kAtRest,  // Nothing was under way when the log was closed.
  kExited,
};

struct LoggedObject {
  enum class State : uint8_t { kAlive, kDying, kFreed };

  uint64_t serial = 0;  // Unique in a log, unlike an address.
  uint64_t parent = 0;
  std::string kind;
  std::string name;
  std::string details;
  bool made_here = false;
  State state = State::kAlive;
  Moment since;  // When the object entered its state.
  std::optional<int64_t> count;
  int64_t references_taken = 0;
  int64_t references_released = 0;
};

class Objects {
 public:
  // Names an object in one record. `name` is by default the id in hexadecimal.
  struct Name {
    uint64_t id;
    std::string_view kind;
    std::string_view name;
  };
  static constexpr size_t kKeptMax = 2000;

  // Each of these calls adds the object if it is unknown. The result is null when there are too
  // many objects.
  LoggedObject* Make(const LogRecord& record, const Name& name);
  // For a log that shows references to an object before the object's creation.
  LoggedObject* MakeOrAdopt(const LogRecord& record, const Name& name);
  LoggedObject* Meet(const LogRecord& record, const Name& name);
  void Attach(const LogRecord& record, const Name& child, const Name& parent);
  void Reference(const LogRecord& record, const Name& name, int change,
                 std::optional<int64_t> count_after = std::nullopt);

  LoggedObject* Find(uint64_t id);
  void BeginEnd(const LogRecord& record, const Name& name);
  void Free(const LogRecord& record, uint64_t id);

  uint64_t met() const { return last_serial_; }
  uint64_t made() const { return made_; }
  uint64_t freed() const { return freed_; }
  const std::map<std::string, uint64_t>& made_by_kind() const { return made_by_kind_; }
  // The first kKeptMax objects, by serial number.
  std::vector<LoggedObject> Kept() const;
  void AddFindings(const Moment& last, LogEnd end, std::vector<LogFinding>& findings) const;

 private:
  void CountAsMade(const LoggedObject& object);

  absl::flat_hash_map<uint64_t, LoggedObject> living_;
  std::vector<LoggedObject> past_;
  uint64_t last_serial_ = 0;
  uint64_t made_ = 0;
  uint64_t freed_ = 0;
  std::map<std::string, uint64_t> made_by_kind_;
};

// "Pd#5", or "conn ffff98a462980200".
std::string ToString(const LoggedObject& object);

}  // namespace madrigal::replay
