// The RMPP messages that are arriving on one queue pair, and those that have just arrived.
#pragma once

#include <map>

#include "madrigal/al/internal/agenda.h"
#include "madrigal/mad/internal/clients.h"
#include "madrigal/mad/internal/transfer_key.h"
#include "madrigal/mad/rmpp/internal/receiver.h"

namespace madrigal::internal {

class Dispatcher;

class Reassemblies {
 public:
  explicit Reassemblies(Dispatcher& dispatcher) : dispatcher_(dispatcher) {}

  // Each takes a packet that has passed CheckRmppHeader().
  void OnData(const Incoming& segment);
  void OnRefusal(const Incoming& refusal);
  void OnTurnAround(const Incoming& ack);

  // How many segments of the reply to a finished request may go before the first ACK.
  uint32_t ReplyWindowFor(const TransferKey& key) const;

  // Drops what was meant for a client, or for all of them.
  void Forget(const DispatchClient& client);
  void Clear() { entries_.clear(); }

 private:
  // The finished ones are listed oldest first.
  struct Entry : ListNode<Entry> {
    Entry(Reassemblies& owner, const TransferKey& key, const Incoming& first,
          const RmppOptions& options);

    const TransferKey key;
    const Packet first;
    const Address from;
    const Duration idle_timeout;
    RmppReceiver receiver;
    const DispatchClient* responder = nullptr;  // While a request is unfinished.
    uint32_t reply_window = 1;
    Task stalled;
    Task forgotten;
  };

  Entry* Begin(const TransferKey& key, const Incoming& first);
  void Complete(Entry& entry);
  void Break(Entry& entry, const absl::Status& cause);
  void OnStalled(Entry& entry);
  void Erase(Entry& entry);

  Dispatcher& dispatcher_;
  List<Entry> finished_;
  size_t finished_count_ = 0;
  std::map<const DispatchClient*, size_t> unfinished_counts_;
  std::map<TransferKey, Entry> entries_;
};

}  // namespace madrigal::internal
