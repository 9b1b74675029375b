#include "madrigal/ca/remote/remote_cm.h"

#include "madrigal/ca/protocol/cm.h"

namespace madrigal::remote {
namespace {

using namespace internal;

class RemoteCm final : public Cm, private DaemonLink::Resource {
 public:
  RemoteCm(DaemonLink& link, CmListener& listener) : Resource(link), listener_(listener) {}

  absl::Status Open(ObjectId ca) {
    RETURN_IF_ERROR(link().Call(OpenCm{id(), ca}).status());
    NoteOpened();
    return absl::OkStatus();
  }

  CmEvent Bind(CmId cm_id, const CmBind& bind) override {
    const absl::StatusOr<CmEvent> outcome =
        loss_.ok() ? link().Call(BindCmId{id(), cm_id, bind}) : loss_;
    if (outcome.ok()) return *outcome;
    return {.kind = CmEvent::Kind::kAddressError,
            .id = cm_id,
            .status = absl::IsResourceExhausted(outcome.status()) ? -ENOMEM : -EIO,
            .cause = Message(outcome.status())};
  }

  void Do(CmId cm_id, const CmStep& step) override {
    if (loss_.ok()) link().Tell(StepCmId{id(), cm_id, step});
  }

 private:
  void OnLost(const absl::Status& cause) override {
    if (!loss_.ok()) return;
    loss_ = cause;
    link().loop().Post(tell_loss_);
  }

  // The peers' QPs have gone with the daemon, so there is nothing to restore.
  void Restore() override {}

  void OnFrame(const Frame& frame) override {
    std::optional<CmEventNews> news = Decode<CmEventNews>(frame.message);
    if (frame.type == Type::kCmEventNews && news) listener_.OnCmEvent(std::move(news->event));
  }

  CmListener& listener_;
  absl::Status loss_;
  Task tell_loss_{[this] {
    listener_.OnCmEvent(
        {.kind = CmEvent::Kind::kDeviceRemoval, .status = -EIO, .cause = Message(loss_)});
  }};
};

}  // namespace

absl::StatusOr<std::unique_ptr<Cm>> OpenRemoteCm(const DaemonLink::Resource& ca,
                                                 CmListener& listener) {
  if (!ca.link().HasAgreedOn(Feature::kCm))
    return absl::UnimplementedError("the daemon is too old to have a connection manager");
  auto cm = std::make_unique<RemoteCm>(ca.link(), listener);
  RETURN_IF_ERROR(cm->Open(ca.id()));
  return cm;
}

}  // namespace madrigal::remote
