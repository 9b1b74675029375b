// The rings beside a BlockingClient's delivery socket. All MADs come from the daemon through them,
// and most go to the daemon through them.
#pragma once

#include <mutex>

#include "madrigal/ca/protocol/protocol.h"
#include "madrigal/ca/protocol/shared_rings.h"
#include "madrigal/ca/protocol/spin.h"

namespace madrigal::remote {

// Any thread may call any method.
class RingTransport {
 public:
  struct Delivery {
    Type type;
    Received received;
  };

  // Takes the files from OpenDeliveries and OpenRings. On failure null, with the cause in errno.
  static std::unique_ptr<RingTransport> Open(internal::Descriptor socket,
                                             const internal::Descriptor& file);
  RingTransport(internal::Descriptor socket, std::unique_ptr<SharedRings> rings);

  // Readable exactly while a MAD waits, or once the daemon has ended the deliveries.
  int descriptor() const { return either_doorbell_.get(); }

  // Waits for nothing. False if there is no room, or the daemon has gone.
  bool Post(const Send& send);

  // Whether a MAD waits. With `may_spin` it looks for a moment.
  bool HasDelivery(bool may_spin);
  // The same, but gives the MAD to `take`, which returns whether to remove it. With none, errno is
  // EAGAIN, or EIO once the deliveries have ended.
  template <typename Take>
  bool WithDelivery(bool may_spin, Take take) {
    const std::scoped_lock lock(receive_mutex_);
    const bool has_input = Look(may_spin);
    const std::optional<Delivery> delivery = has_input ? ReadHead() : std::nullopt;
    if (delivery && take(*delivery)) head_.reset();
    Settle();
    if (!delivery) errno = has_input || HasEnded() ? EIO : EAGAIN;
    return delivery.has_value();
  }

 private:
  // What makes the descriptor readable, or will.
  enum class Doorbell : uint8_t { kNone, kAskedFor, kDaemons, kOwn };

  bool has_input() const { return head_ || rings_->has_input(); }
  bool Look(bool may_spin);
  void TakeBackRequestToRing();
  void Silence();
  void Settle();
  bool HasEnded();
  std::optional<Delivery> ReadHead();
  bool ReadAll(ByteSpan bytes);

  const internal::Descriptor socket_;  // The daemon's doorbell.
  const internal::Descriptor own_doorbell_;
  const internal::Descriptor either_doorbell_;
  const std::unique_ptr<SharedRings> rings_;

  std::mutex send_mutex_;
  std::vector<uint8_t> outgoing_;

  std::mutex receive_mutex_;
  Doorbell doorbell_ = Doorbell::kAskedFor;
  SpinPolicy spin_policy_;
  std::optional<Type> head_;  // Of a frame that has been read, but not yet taken.
  std::vector<uint8_t> head_bytes_;
};

}  // namespace madrigal::remote
