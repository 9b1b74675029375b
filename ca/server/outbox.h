// The way back to one client. It bounds what waits there, and keeps keys from those who may only
// read.
#pragma once

#include "madrigal/ca/encoding/conversions.h"
#include "madrigal/ca/remote/stream.h"
#include "madrigal/ca/server/policy.h"

namespace madrigal::daemon {

class Outbox {
 public:
  // `cut_off` ends the connection, but not before the caller's task has.
  Outbox(remote::Stream& stream, const Limits& limits, bool read_only,
         absl::AnyInvocable<void(const absl::Status&)> cut_off)
      : stream_(stream), limits_(limits), read_only_(read_only), cut_off_(std::move(cut_off)) {}

  bool read_only() const { return read_only_; }
  remote::Traffic& traffic() { return traffic_; }
  size_t queued_bytes() const;

  // From now on MADs go to the delivery socket, and events and other news are dropped.
  void DivertMads(std::unique_ptr<remote::Stream> deliveries) {
    deliveries_ = std::move(deliveries);
  }
  bool diverted() const { return deliveries_ != nullptr; }

  template <typename Answer>
  void Reply(uint32_t call, const absl::StatusOr<Answer>& result) {
    Put(stream_,
        remote::Reply<Answer>{remote::EncodeStatus(result.status()),
                              result.ok() ? std::optional(*result) : std::nullopt},
        call);
  }
  template <typename News>
  void Tell(const News& news) {
    if (!diverted()) Put(stream_, news);
  }
  void Deliver(remote::Received received, bool reassembled);
  void Deliver(const remote::Expired& expired);
  // Where MADs are diverted, the client learns of a removed adapter by that socket's end.
  void EndDeliveries() const;
  // The delivery socket if there is one, and otherwise the main one.
  remote::Stream& mad_stream() const { return diverted() ? *deliveries_ : stream_; }

 private:
  bool HasRoom();

  template <typename Message>
  void Put(remote::Stream& stream, const Message& message, uint32_t call = 0) {
    if (HasRoom()) stream.Put(message, call);
  }

  remote::Stream& stream_;
  std::unique_ptr<remote::Stream> deliveries_;
  const Limits& limits_;
  const bool read_only_;
  absl::AnyInvocable<void(const absl::Status&)> cut_off_;
  remote::Traffic traffic_;
};

}  // namespace madrigal::daemon
