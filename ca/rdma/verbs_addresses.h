// Between our addresses and libibverbs' address handles.
#pragma once

#include "madrigal/al/provider/provider.h"
#include "madrigal/al/provider/verbs.h"

namespace madrigal::internal {

struct AddressHandle {
  std::shared_ptr<ibv_pd> pd;
  PortNumber port;
  Address address;
  std::shared_ptr<ibv_ah> handle;
};

class VerbsAddresses {
 public:
  VerbsAddresses(Verbs& verbs, std::shared_ptr<ibv_pd> pd, PortNumber port)
      : verbs_(verbs), pd_(std::move(pd)), port_(port) {}

  // An Av keeps its own handle. For plain addresses the most recent few are kept here.
  absl::StatusOr<std::shared_ptr<AddressHandle>> HandleFor(const Outgoing& outgoing);

  // Where a received datagram came from, but for the keys.
  Address SourceOf(ibv_wc completion, ByteSpan grh) const;

 private:
  absl::StatusOr<std::shared_ptr<AddressHandle>> Create(const Address& address) const;

  Verbs& verbs_;
  const std::shared_ptr<ibv_pd> pd_;
  const PortNumber port_;
  std::vector<std::shared_ptr<AddressHandle>> recent_;
};

}  // namespace madrigal::internal
