#include "madrigal/tools/dropin/umad/ring_transport.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>

#include "madrigal/ca/protocol/socket_path.h"

namespace madrigal::umad {

using internal::Descriptor;

std::unique_ptr<Lane> Lane::Open(Session& session) {
  Descriptor socket;
  Descriptor file;
  if (!session.Call(remote::OpenDeliveries(), &socket) || !session.Call(remote::OpenRings(), &file))
    return nullptr;
  std::unique_ptr<remote::SharedRings> rings = remote::SharedRings::Map(file);
  if (rings == nullptr) return nullptr;
  auto lane = std::make_unique<Lane>(std::move(socket), std::move(rings));
  for (const int bell : {lane->socket_.get(), lane->own_bell_.get()}) {
    epoll_event event{.events = EPOLLIN};
    if (epoll_ctl(lane->descriptor(), EPOLL_CTL_ADD, bell, &event) != 0) return nullptr;
  }
  return lane;
}

Lane::Lane(Descriptor socket, std::unique_ptr<remote::SharedRings> rings)
    : socket_(std::move(socket)),
      own_bell_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)),
      either_bell_(epoll_create1(EPOLL_CLOEXEC)),
      rings_(std::move(rings)) {}

bool Lane::Post(const remote::Send& send) {
  const std::scoped_lock lock(send_mutex_);
  outgoing_.clear();
  remote::AppendFrame(outgoing_, send);
  if (rings_->peer_has_gone() || !rings_->HasRoomFor(outgoing_.size())) return false;
  rings_->Write(outgoing_, socket_.get());
  return !rings_->peer_has_gone();
}

bool Lane::HasDelivery(bool may_spin) {
  const std::scoped_lock lock(receive_mutex_);
  const bool found = Look(may_spin);
  Settle();
  return found;
}

// While this thread watches the ring, the daemon need not ring.
bool Lane::Look(bool may_spin) {
  TakeBackRequestToRing();
  return may_spin ? spin_policy_.SpinUntil([this] { return has_input(); }) : has_input();
}

void Lane::TakeBackRequestToRing() {
  if (bell_ == Bell::kAskedFor) bell_ = rings_->StopSleeping() ? Bell::kNone : Bell::kDaemons;
}

// The daemon's byte may still be on its way, and must not come after the MAD has been taken.
void Lane::Silence() {
  eventfd_t ignored = 0;
  std::array<uint8_t, 1> byte{};
  if (bell_ == Bell::kOwn) eventfd_read(own_bell_.get(), &ignored);
  if (bell_ == Bell::kDaemons && !ReadExactly(socket_.get(), byte)) rings_->NotePeerHasGone();
  bell_ = Bell::kNone;
}

void Lane::Settle() {
  if (!has_input()) {
    Silence();
    rings_->AskToBeRungForInput();
    bell_ = Bell::kAskedFor;
    if (!has_input()) return;
    TakeBackRequestToRing();
  }
  if (bell_ != Bell::kNone) return;
  eventfd_write(own_bell_.get(), 1);
  bell_ = Bell::kOwn;
}

bool Lane::HasEnded() {
  if (has_input() || !remote::HasHungUp(socket_.get())) return false;
  rings_->NotePeerHasGone();
  return true;
}

std::optional<Lane::Delivery> Lane::ReadHead() {
  if (!head_) {
    std::array<uint8_t, remote::FrameHeader::kSize> bytes{};
    if (!ReadAll(bytes)) return std::nullopt;
    const remote::FrameHeader header =
        remote::Decode<remote::FrameHeader>(bytes).value_or(remote::FrameHeader());
    head_bytes_.resize(header.size);
    if (!ReadAll(head_bytes_)) return std::nullopt;
    head_ = header.type;
  }
  const std::optional<remote::Received> received = remote::Decode<remote::Received>(head_bytes_);
  return received ? std::optional(Delivery{*head_, *received}) : std::nullopt;
}

// A long message comes a ring's worth at a time.
bool Lane::ReadAll(ByteSpan bytes) {
  while (true) {
    bytes = bytes.subspan(rings_->Read(bytes, socket_.get()));
    if (bytes.empty()) return true;
    if (Look(/*may_spin=*/true)) continue;
    Settle();
    pollfd watched{descriptor(), POLLIN, 0};
    if (poll(&watched, 1, remote::kPatienceSeconds * 1000) == 0 || HasEnded()) return false;
    TakeBackRequestToRing();
  }
}

}  // namespace madrigal::umad
