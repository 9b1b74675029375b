// An adapter's verbs context and protection domains in the tree. They have no handles: each is made
// when it is first needed, and goes with the last object in it.
#pragma once

#include "madrigal/al/internal/tree.h"
#include "madrigal/al/provider/verbs.h"
#include "madrigal/al/verbs.h"

namespace madrigal::internal {

// How many reads and atomics a QP may have in flight to its peer, and from it.
struct ReadDepths {
  uint8_t initiator = 0;
  uint8_t responder = 0;
};

class VerbsObject : public Object, private VerbsListener {
 public:
  // The provider may wait, so the caller must expect that anything has happened meanwhile.
  static absl::StatusOr<VerbsObject*> Of(CaObject& ca);
  explicit VerbsObject(CaObject& ca) : Object("Verbs", ca), ca_(ca) {}

  CaObject& ca() const { return ca_; }
  Verbs& verbs() const { return *verbs_; }
  // The error for a call that has failed with this number. It is OK for 0.
  absl::Status StatusOf(int error_number, std::string_view what) const;
  // The provider may wait, the first time.
  absl::StatusOr<ReadDepths> QueryReadDepths();
  // Of the port's own key, or else of its other kind of membership in that partition. The provider
  // may wait.
  absl::StatusOr<uint16_t> FindPKeyIndex(PortNumber port, uint16_t p_key);

 private:
  void OnCompletionEvent(ibv_cq& cq) override;
  void OnAsyncEvent(const ibv_async_event& event) override;
  void OnDestroyed() override { verbs_.reset(); }

  CaObject& ca_;
  std::atomic<bool> has_failed_ = false;
  std::shared_ptr<Verbs> verbs_;
  std::optional<ReadDepths> read_depths_;
  std::map<std::pair<PortNumber, uint16_t>, uint16_t> p_key_indexes_;
  Instant p_keys_cleared_;
  std::atomic<bool> p_keys_have_changed_ = false;
};

class VerbsPdObject : public Object {
 public:
  // The provider may wait for the first, and never does for the second.
  static absl::StatusOr<VerbsPdObject*> Of(PdObject& pd);
  static absl::StatusOr<VerbsPdObject*> Of(PdObject& pd, VerbsObject& context);
  VerbsPdObject(PdObject& pd, VerbsObject& context, ibv_pd* allocated);

  VerbsObject& context() const { return context_; }
  ibv_pd* pd() const { return pd_; }

 private:
  void OnDestroyed() override { context_.verbs().DeallocatePd(pd_); }

  VerbsObject& context_;
  ibv_pd* const pd_;
};

// A CQ, an SRQ or a QP. The adapter's object has a pointer to this one as its user context, or null
// if the adapter would not destroy it.
class QueueObject : public Object {
 public:
  VerbsObject& context() const { return context_; }
  // Any thread may call these two, until the adapter's object has been destroyed.
  void NoteEvent(AsyncEvent event);
  void Ring() { bell_->Ring(); }

 protected:
  QueueObject(const char* kind, Object& parent, VerbsObject& context, AsyncEventCallback on_event);

  virtual void OnRing() {}
  // For the second phase, once the adapter's object has been destroyed.
  void StopEvents();

 private:
  void DeliverEvents();

  VerbsObject& context_;
  AsyncEventCallback on_event_;
  std::atomic<uint32_t> events_ = 0;  // A bit for each kind.
  std::optional<Bell> bell_;
};

// Returns a handle to a new object if `opening` is OK, and otherwise destroys the object.
template <typename PublicHandle>
absl::StatusOr<PublicHandle> HandleOrDestroy(Object& object, const absl::Status& opening) {
  if (opening.ok()) return HandleTo<PublicHandle>(object);
  object.BeginDestroy();
  return opening;
}

}  // namespace madrigal::internal
