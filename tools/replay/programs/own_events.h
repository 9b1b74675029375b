// Tells the model what the events of stored_events.h mean. It reads an event's text, so that one
// reader serves trace files and traces as text.
#pragma once

#include "madrigal/tools/replay/model/model.h"

namespace madrigal::replay {

class OwnEvents {
 public:
  explicit OwnEvents(Model& model) : model_(model) {}

  // `is_error` is whether the trace point has the level `error`.
  void Take(LogRecord& record, bool is_error);
  // The embedded fabric knows a packet's queue pair only by the upper half of its TID.
  void NoteStamp(uint32_t stamp, uint32_t qp);
  uint32_t StampOf(uint32_t qp) const;  // 0 if the stamp is not known.
  // Whether the trace has an embedded host's CM, whose users say how their connections fare.
  bool has_own_cm() const { return has_own_cm_; }

 private:
  bool TakeObject(const LogRecord& record);
  bool TakeTransaction(const LogRecord& record);
  bool TakeConnection(const LogRecord& record);
  void TakeDrop(const LogRecord& record);
  void TakePnpEvent(const LogRecord& record);

  Model& model_;
  std::map<uint64_t, uint32_t> qp_by_stamp_;
  std::map<uint32_t, uint32_t> stamp_by_qp_;
  bool has_own_cm_ = false;
};

}  // namespace madrigal::replay
