// The way to one software adapter: its ring, and a bounded queue for what does not fit there.
#pragma once

#include <deque>
#include <map>
#include <vector>

#include "madrigal/al/internal/event_loop.h"
#include "madrigal/ca/protocol/burst_rings.h"

namespace madrigal::internal {

// A burst with its own copy of the payload.
struct StoredBurst {
  explicit StoredBurst(const remote::Burst& burst)
      : header(burst.header), payload(burst.payload.begin(), burst.payload.end()) {}

  remote::Burst view() const { return {header, payload}; }
  size_t cost() const { return sizeof(*this) + payload.size(); }

  remote::BurstHeader header;
  std::vector<uint8_t> payload;
};

// The side of the fabric that faces one adapter: a daemon's connection, or a call in this process.
class AdapterHost {
 public:
  virtual size_t qps_max() const = 0;
  virtual size_t queued_bytes_max() const = 0;
  // The adapter has something new to see, and if it `sleeps` it must be woken.
  virtual void OnPublished(bool sleeps) = 0;

 protected:
  ~AdapterHost() = default;
};

// It is on a list while it has changes that the adapter has not been shown.
class Inbox : public ListNode<Inbox> {
 public:
  Inbox(remote::BurstRings& rings, AdapterHost& host, List<Inbox>& unpublished)
      : rings_(rings), host_(host), unpublished_(unpublished) {}

  size_t queued_bytes() const { return queued_bytes_; }

  // Whether the queue is long, and the adapter has taken from it lately.
  bool IsWorthWaitingFor(const EventLoop& loop);
  // False if the queue is full.
  bool Put(const remote::Burst& burst);
  // A notice is never lost, though with a full queue a newer one of its kind takes its place.
  void PutNotice(const remote::BurstHeader& notice);
  // Moves what has been waiting to the ring. Returns whether any could go.
  bool CatchUp();
  void Publish() { host_.OnPublished(rings_.Publish()); }

 private:
  bool Write(const remote::Burst& burst);

  remote::BurstRings& rings_;
  AdapterHost& host_;
  List<Inbox>& unpublished_;
  std::deque<StoredBurst> queue_;
  size_t queued_bytes_ = 0;
  bool has_moved_ = false;
  Instant patience_ends_;
  // They come after the queue. The key is the QP, the opcode, and an event's type and port.
  std::map<std::tuple<uint32_t, remote::Opcode, uint32_t, uint32_t>, remote::BurstHeader> notices_;
};

}  // namespace madrigal::internal
