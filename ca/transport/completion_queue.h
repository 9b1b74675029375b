// A completion queue, and when it calls for attention.
#pragma once

#include <atomic>
#include <memory>

#include "madrigal/al/provider/verbs.h"
#include "madrigal/al/types.h"

namespace madrigal::transport {

// libibverbs lets a program take either for the other.
struct CqHead {
  union {
    ibv_cq_ex extended{};
    ibv_cq plain;
  };
};

struct CqEntry {
  ibv_wc completion;
  // As on an adapter, a send queue's slots come free only when a completion is polled. Polling this
  // one sets the counter to the value.
  std::atomic<uint64_t>* freed_counter;
  uint64_t freed_value;

  bool is_receive() const { return freed_counter == nullptr; }
};

class CompletionQueue : public CqHead {
 public:
  static CompletionQueue& Of(ibv_cq* cq) { return Of(reinterpret_cast<ibv_cq_ex*>(cq)); }
  static CompletionQueue& Of(ibv_cq_ex* cq) {
    return static_cast<CompletionQueue&>(*reinterpret_cast<CqHead*>(cq));
  }

  // `overruns` counts those of all the adapter's CQs.
  CompletionQueue(internal::VerbsListener& listener, uint32_t size, size_t& overruns);

  bool empty() const { return count_ == 0; }
  bool has_receives() const { return receive_count_ > 0; }
  bool has_overrun() const { return has_overrun_; }

  void Push(const CqEntry& entry, bool is_solicited = false);
  size_t Take(std::span<ibv_wc> completions);
  // For a QP that is reset or destroyed.
  void Forget(uint32_t qp_number);
  // False if it holds more than that.
  bool Resize(uint32_t size);

  void Arm(bool solicited_only);
  // Counts a poll that found nothing, and returns whether the caller seems to be spinning. The
  // first such poll after arming or after a completion is only a look before sleeping.
  bool NoteEmptyPoll() { return std::exchange(has_been_polled_empty_, true); }

  size_t users = 0;
  bool ignores_overrun = false;
  ibv_wc current{};  // Between ibv_start_poll() and ibv_end_poll().

 private:
  enum class Urgency : uint8_t { kNone, kOrdinary, kSolicited };

  CqEntry& At(uint32_t place) { return entries_[(head_ + place) % size_]; }
  void AnnounceIfArmed();

  internal::VerbsListener& listener_;
  size_t& overruns_;
  std::unique_ptr<CqEntry[]> entries_;
  uint32_t size_ = 0;
  uint32_t head_ = 0;
  uint32_t count_ = 0;
  uint32_t receive_count_ = 0;
  bool has_overrun_ = false;
  bool has_been_polled_empty_ = false;
  Urgency armed_for_ = Urgency::kNone;
  Urgency unannounced_ = Urgency::kNone;  // Of what came after the last event and is still here.
};

}  // namespace madrigal::transport
