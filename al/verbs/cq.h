#pragma once

#include <deque>

#include "madrigal/al/verbs/context.h"
#include "madrigal/al/verbs/work_log.h"

namespace madrigal::internal {

class CqObject final : public QueueObject {
 public:
  CqObject(VerbsObject& context, const CqOptions& options);

  absl::Status Open();
  ibv_cq* cq() const { return cq_; }

  // It needs no lock of the loop's.
  absl::StatusOr<size_t> Poll(std::span<WorkCompletion> completions);
  absl::StatusOr<WorkCompletion> Wait(std::optional<Duration> limit);

  // For a QP that is reset or destroyed, since an adapter then drops the QP's completions.
  // SetAside() takes all that the adapter has, to be given out first. Append() adds to those.
  void SetAside();
  void Append(const std::vector<WorkCompletion>& completions);
  // Nothing more is taken from the adapter.
  void Abandon();
  // Gives those to the callback, if there is one. Only a task may call it.
  void DeliverSetAside();

 private:
  static constexpr size_t kBatchSize = 32;

  // With `mutex_` held.
  size_t TakeFromAdapter(std::span<WorkCompletion> completions);
  size_t TakeLocked(std::span<WorkCompletion> completions);
  // If there is none, the bell rings for the next.
  size_t TakeOrArm(std::span<WorkCompletion> completions);
  void Deliver(std::span<const WorkCompletion> completions);

  std::string Details() const override { return fmt::format("size {}", size_); }
  void OnRing() override;
  void OnDestroying() override;
  void OnDestroyed() override;

  const uint32_t size_;
  std::function<void(const WorkCompletion&)> on_completion_;
  ibv_cq* cq_ = nullptr;
  uint64_t ring_count_ = 0;

  std::mutex mutex_;
  absl::Status cannot_be_polled_because_;
  bool has_failed_ = false;
  std::deque<WorkCompletion> set_aside_;
};

}  // namespace madrigal::internal
