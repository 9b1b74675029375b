// An AL's use of its host's connection manager. It has no handle: it is made when it is first
// needed, and goes with the last listener, request and connection.
#pragma once

#include <deque>
#include <unordered_map>

#include "madrigal/al/internal/tree.h"
#include "madrigal/mad/cm/provider/cm.h"

namespace madrigal::internal {

// What an ID belongs to. It is called from a task, and may call users' code.
class CmIdOwner {
 public:
  // A request is an event of its listener's.
  virtual void OnEvent(const CmEvent& event) = 0;

 protected:
  ~CmIdOwner() = default;
};

class CmObject final : public Object, private CmListener {
 public:
  // The provider may wait, so the caller must expect that anything has happened meanwhile. The
  // handle keeps the object until it has a child or a user.
  static absl::StatusOr<Handle> Of(CaObject& ca);
  explicit CmObject(CaObject& ca) : Object("Cm", ca), ca_(ca) {}

  CaObject& ca() const { return ca_; }
  Guid node() const { return node_; }
  Cm& cm() const { return *cm_; }

  CmId NewId(CmIdOwner& owner);
  void SetOwner(CmId id, CmIdOwner& owner) { owners_[id] = &owner; }
  // Destroys the ID, and sets it to 0. It does nothing for 0.
  void Destroy(CmId& id);

 private:
  void OnCmEvent(CmEvent event) override;
  void DeliverEvents();
  void Deliver(const CmEvent& event);
  void OnDestroyed() override;

  CaObject& ca_;
  Guid node_{};
  std::unique_ptr<Cm> cm_;
  bool has_failed_ = false;
  CmId last_id_ = 0;
  std::unordered_map<CmId, CmIdOwner*> owners_;
  std::deque<CmEvent> events_;
  Task deliver_{[this] { DeliverEvents(); }};
};

}  // namespace madrigal::internal
