#include "madrigal/ca/rdma/channel_sharer.h"

#include "madrigal/al/base/status.h"
#include "madrigal/mad/wire/internal/rules.h"

namespace madrigal::internal {
namespace {

constexpr size_t kGenerationSize = size_t{1} << 14;
// The golden ratio of 2^32, which keeps any two shares' series of TIDs far apart.
constexpr uint32_t kShareDistance = 0x9E37'79B9;

void MoveTid(Packet& packet, uint32_t distance) {
  const uint64_t tid = packet.Get(Header::kTid);
  packet.Set(Header::kTid, tid >> 32 << 32 | static_cast<TidLow>(tid + distance));
}

}  // namespace

class ChannelSharer::Share : public Channel {
 public:
  Share(std::shared_ptr<ChannelSharer> sharer, uint32_t number)
      : sharer_(std::move(sharer)), number_(number) {
    sharer_->shares_[number_] = this;
  }
  ~Share() override { sharer_->shares_.erase(number_); }

  using Channel::listener;
  uint32_t distance() const { return number_ * kShareDistance; }
  const std::vector<MethodRegistration>& registrations() const { return method_registrations_; }

  const Capabilities& capabilities() const override { return sharer_->below_->capabilities(); }

  absl::Status Send(const Outgoing& outgoing) override {
    if (IsResponse(outgoing.mad)) return sharer_->below_->Send(outgoing);
    Packet moved = Packet::FromBytes(outgoing.mad);
    MoveTid(moved, distance());
    sharer_->NoteRequest(TidLowOf(moved.bytes), number_);
    return sharer_->below_->Send(
        {moved.bytes, outgoing.to, outgoing.tid_low + distance(), outgoing.response_timeout});
  }

  absl::Status RegisterMethods(const MethodRegistration& registration) override {
    for (const auto& [number, share] : sharer_->shares_) {
      if (std::ranges::any_of(share->method_registrations_,
                              std::bind_front(&MethodRegistration::Overlaps, &registration))) {
        return Error(
            Code::kAlreadyExists,
            "another user of this port already takes one of these methods of class {:#04x}",
            registration.management_class);
      }
    }
    RETURN_IF_ERROR(sharer_->below_->RegisterMethods(registration));
    method_registrations_.push_back(registration);
    return absl::OkStatus();
  }

  void UnregisterMethods(const MethodRegistration& registration) override {
    if (std::erase(method_registrations_, registration) > 0)
      sharer_->below_->UnregisterMethods(registration);
  }

 private:
  const std::shared_ptr<ChannelSharer> sharer_;
  const uint32_t number_;
  std::vector<MethodRegistration> method_registrations_;
};

ChannelSharer::ChannelSharer(std::unique_ptr<Channel> below) : below_(std::move(below)) {
  below_->set_listener(this);
}

std::unique_ptr<Channel> ChannelSharer::NewShare() {
  return std::make_unique<Share>(shared_from_this(), next_share_++);
}

void ChannelSharer::NoteRequest(TidLow on_wire, uint32_t share) {
  if (owners_.size() == kGenerationSize) older_owners_ = std::exchange(owners_, {});
  owners_[on_wire] = share;
}

ChannelSharer::Share* ChannelSharer::OwnerOf(TidLow on_wire) const {
  for (const Owners* generation : {&owners_, &older_owners_}) {
    const auto owner = generation->find(on_wire);
    if (owner == generation->end()) continue;
    const auto share = shares_.find(owner->second);
    return share != shares_.end() && share->second->listener() != nullptr ? share->second : nullptr;
  }
  return nullptr;
}

void ChannelSharer::OnReceive(ByteView mad, const Address& from) {
  Packet packet = Packet::FromBytes(mad);
  if (IsResponse(packet.bytes)) {
    const Share* const owner = OwnerOf(TidLowOf(packet.bytes));
    if (owner == nullptr) return;
    MoveTid(packet, 0 - owner->distance());
    return owner->listener()->OnReceive(ByteView(packet.bytes).first(mad.size()), from);
  }
  const auto takes = [&](const MethodRegistration& registration) {
    return Takes(registration, packet.bytes);
  };
  for (const auto& [number, share] : shares_) {
    if (share->listener() != nullptr && std::ranges::any_of(share->registrations(), takes))
      return share->listener()->OnReceive(mad, from);
  }
  if (MakeUnclaimedResponse(packet.bytes)) below_->Send({packet.bytes, from}).IgnoreError();
}

void ChannelSharer::OnSendDone(TidLow tid_low, const absl::Status& status) {
  if (const Share* owner = OwnerOf(tid_low))
    owner->listener()->OnSendDone(tid_low - owner->distance(), status);
}

void ChannelSharer::OnRequestExpired(TidLow on_wire) {
  if (const Share* owner = OwnerOf(on_wire))
    owner->listener()->OnRequestExpired(on_wire - owner->distance());
}

}  // namespace madrigal::internal
