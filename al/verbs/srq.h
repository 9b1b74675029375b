#pragma once

#include "madrigal/al/verbs/context.h"
#include "madrigal/al/verbs/work_log.h"

namespace madrigal::internal {

class SrqObject final : public QueueObject {
 public:
  SrqObject(VerbsPdObject& pd, const SrqOptions& options)
      : QueueObject("Srq", pd, pd.context(), options.on_event) {}

  absl::Status Open(VerbsPdObject& pd, const SrqOptions& options);
  ibv_srq* srq() const { return srq_; }
  // It needs no lock of the loop's.
  absl::Status PostReceive(uint64_t id, absl::Span<const Sge> sges);

 private:
  void OnDestroying() override;
  void OnDestroyed() override;

  ibv_srq* srq_ = nullptr;
  std::optional<WorkLog> receives_;
};

}  // namespace madrigal::internal
