// The requests that an adapter has been given and has not yet completed.
//
// The adapter gets the address of an entry as a request's ID. So a completion in error still has
// its kind, and what a QP leaves unfinished can be completed without the adapter.
#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include <absl/status/status.h>
#include <absl/types/span.h>
#include <infiniband/verbs.h>

#include "madrigal/al/work.h"

namespace madrigal::internal {

struct WorkEntry {
  static WorkEntry& Of(const ibv_wc& completion) {
    return *reinterpret_cast<WorkEntry*>(completion.wr_id);
  }

  uint64_t id = 0;
  WorkKind kind{};
  bool signaled = false;
  uint64_t number = 0;  // Counts from 1.
  // The entry is free once the mark has reached its number. A queue that completes in order has one
  // mark for all, so a completion also frees the unsignaled entries before it.
  std::atomic<uint64_t>* mark = nullptr;

  void Free() const { mark->store(number, std::memory_order_release); }
  bool is_free() const { return mark->load(std::memory_order_acquire) >= number; }
};

class WorkLog {
 public:
  enum class Order : uint8_t { kAsPosted, kAny };

  WorkLog(uint32_t depth, Order order);

  // Calls `post` with the ID for the adapter, and returns its error number. It fails first if the
  // log is full or closed.
  template <typename Call>
  absl::Status Post(uint64_t id, WorkKind kind, bool signaled, Call&& post) {
    const std::scoped_lock lock(mutex_);
    if (!closed_because_.ok()) return closed_because_;
    WorkEntry* const entry = NextFree();
    if (entry == nullptr) return FullError();
    const uint64_t earlier_number = entry->number;
    *entry = {id, kind, signaled, posted_ + 1, entry->mark};
    if (const int error_number = post(reinterpret_cast<uintptr_t>(entry))) {
      entry->number = earlier_number;
      return RefusalOf(error_number);
    }
    ++posted_;
    if (++next_ == entries_.size()) next_ = 0;
    return absl::OkStatus();
  }

  // Posting fails with `cause` until it is OK again.
  void SetClosed(const absl::Status& cause);
  // Frees every entry, and returns the completions that are still owed. The adapter must be done
  // with the queue, and its completions taken.
  std::vector<WorkCompletion> Flush(uint32_t qp_number);

 private:
  static absl::Status FullError();
  static absl::Status RefusalOf(int error_number);
  WorkEntry* NextFree();

  std::mutex mutex_;
  absl::Status closed_because_;
  std::vector<std::atomic<uint64_t>> marks_;
  std::vector<WorkEntry> entries_;
  size_t next_ = 0;
  uint64_t posted_ = 0;
};

// libibverbs only reads the list.
inline ibv_sge* SgeListOf(absl::Span<const Sge> sges) {
  static_assert(sizeof(Sge) == sizeof(ibv_sge) && offsetof(Sge, key) == offsetof(ibv_sge, lkey));
  return reinterpret_cast<ibv_sge*>(const_cast<Sge*>(sges.data()));
}

inline ibv_recv_wr ReceiveRequestOf(uint64_t id, absl::Span<const Sge> sges) {
  return {.wr_id = id, .sg_list = SgeListOf(sges), .num_sge = static_cast<int>(sges.size())};
}

}  // namespace madrigal::internal
