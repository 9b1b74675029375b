#include "madrigal/tools/replay/model/objects.h"

#include <set>

#include <fmt/format.h>

namespace madrigal::replay {
namespace {

using State = LoggedObject::State;

constexpr size_t kLivingMax = 100'000;
constexpr size_t kKindsMax = 64;
constexpr size_t kObjectNameBytesMax = 64;
// Longer than any orderly end takes.
constexpr Duration kDyingMax = std::chrono::seconds(10);

LogFinding LeakOf(std::vector<const LoggedObject*> leaked, std::string_view fate,
                  std::string_view since) {
  std::ranges::sort(leaked, {}, &LoggedObject::serial);
  LogFinding finding{Severity::kWarning, "leak",
                     fmt::format("{} {}; the first is {}", Some(leaked.size(), "object"), fate,
                                 ToString(*leaked[0]))};
  leaked.resize(std::min(leaked.size(), LogFinding::kEvidenceMax));
  for (const LoggedObject* object : leaked) {
    const std::string held =
        object->count
            ? ", and keeps " +
                  Some(static_cast<uint64_t>(std::max<int64_t>(*object->count, 0)), "reference")
            : "";
    finding.evidence.push_back(
        {object->since, fmt::format("{} {} here{}", ToString(*object), since, held)});
  }
  return finding;
}

}  // namespace

std::string ToString(const LoggedObject& object) {
  return object.name.starts_with('#') ? object.kind + object.name : object.kind + " " + object.name;
}

LoggedObject* Objects::Find(uint64_t id) {
  const auto entry = living_.find(id);
  return entry != living_.end() ? &entry->second : nullptr;
}

LoggedObject* Objects::Meet(const LogRecord& record, const Name& name) {
  LoggedObject* object = Find(name.id);
  if (object == nullptr && living_.size() < kLivingMax) {
    object = &living_[name.id];
    object->serial = ++last_serial_;
    object->name =
        name.name.empty() ? fmt::format("{:x}", name.id) : name.name.substr(0, kObjectNameBytesMax);
    object->since = record.moment;
  }
  // Some logs tell an object's kind only after they have made it.
  if (object != nullptr && object->kind.empty() && !name.kind.empty()) {
    object->kind = name.kind.substr(0, kObjectNameBytesMax);
    CountAsMade(*object);
  }
  return object;
}

LoggedObject* Objects::Make(const LogRecord& record, const Name& name) {
  // An earlier object at this address must have been freed without a record.
  Free(record, name.id);
  return MakeOrAdopt(record, name);
}

LoggedObject* Objects::MakeOrAdopt(const LogRecord& record, const Name& name) {
  LoggedObject* const object = Meet(record, name);
  if (object == nullptr || object->made_here) return object;
  ++made_;
  object->made_here = true;
  CountAsMade(*object);
  return object;
}

void Objects::CountAsMade(const LoggedObject& object) {
  if (!object.made_here || object.kind.empty()) return;
  if (made_by_kind_.size() < kKindsMax || made_by_kind_.contains(object.kind))
    ++made_by_kind_[object.kind];
}

void Objects::Attach(const LogRecord& record, const Name& child, const Name& parent) {
  const LoggedObject* const above = Meet(record, parent);
  const uint64_t serial = above != nullptr ? above->serial : 0;
  if (LoggedObject* below = Meet(record, child)) below->parent = serial;
}

void Objects::Reference(const LogRecord& record, const Name& name, int change,
                        std::optional<int64_t> count_after) {
  LoggedObject* const object = Meet(record, name);
  if (object == nullptr) return;
  ++(change > 0 ? object->references_taken : object->references_released);
  object->count = count_after;
  if (count_after == 0) Free(record, name.id);
}

void Objects::BeginEnd(const LogRecord& record, const Name& name) {
  LoggedObject* const object = Meet(record, name);
  if (object == nullptr || object->state == State::kDying) return;
  object->state = State::kDying;
  object->since = record.moment;
}

void Objects::Free(const LogRecord& record, uint64_t id) {
  const auto entry = living_.find(id);
  if (entry == living_.end()) return;
  ++freed_;
  if (entry->second.serial <= kKeptMax) {
    LoggedObject& object = past_.emplace_back(std::move(entry->second));
    object.state = State::kFreed;
    object.since = record.moment;
  }
  living_.erase(entry);
}

std::vector<LoggedObject> Objects::Kept() const {
  std::vector<LoggedObject> kept = past_;
  for (const auto& [id, object] : living_) {
    if (object.serial <= kKeptMax) kept.push_back(object);
  }
  std::ranges::sort(kept, {}, &LoggedObject::serial);
  return kept;
}

void Objects::AddFindings(const Moment& last, LogEnd end, std::vector<LogFinding>& findings) const {
  std::set<uint64_t> parents;
  for (const auto& [id, object] : living_) parents.insert(object.parent);
  std::vector<const LoggedObject*> held;
  std::vector<const LoggedObject*> forgotten;
  for (const auto& [id, object] : living_) {
    const bool dying = object.state == State::kDying;
    if (dying && (end != LogEnd::kUnknown || Between(object.since, last) >= kDyingMax))
      held.push_back(&object);
    // A child keeps its parent, so only the child is to blame.
    if (!dying && end == LogEnd::kExited && object.made_here && !parents.contains(object.serial))
      forgotten.push_back(&object);
  }
  if (!held.empty())
    findings.push_back(LeakOf(
        held, "ended but not freed, with references still held where the log ends", "is ended"));
  if (!forgotten.empty())
    findings.push_back(LeakOf(forgotten, "never released before the program exited", "is made"));
}

}  // namespace madrigal::replay
