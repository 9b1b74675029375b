// Lets several users have a channel each where the port can give only one.
//
// The kernel stamps each user's TIDs and sends each its own responses. ibsim hands all the MADs of
// a class to whichever descriptor of the process registered it last.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "madrigal/al/base/list.h"
#include "madrigal/al/provider/provider.h"

namespace madrigal::internal {

class ChannelSharer : public std::enable_shared_from_this<ChannelSharer>, private ChannelListener {
 public:
  explicit ChannelSharer(std::unique_ptr<Channel> below);
  virtual ~ChannelSharer() = default;

  // Each keeps the sharer alive.
  std::unique_ptr<Channel> NewShare();

 private:
  class Share;
  using Owners = absl::flat_hash_map<TidLow /*on the wire*/, uint32_t /*share*/>;

  void NoteRequest(TidLow on_wire, uint32_t share);
  Share* OwnerOf(TidLow on_wire) const;
  void OnReceive(ByteView mad, const Address& from) override;
  void OnSendDone(TidLow tid_low, const absl::Status& status) override;
  void OnRequestExpired(TidLow on_wire) override;

  const std::unique_ptr<Channel> below_;
  std::map<uint32_t, Share*> shares_;
  uint32_t next_share_ = 0;
  // A silent peer ends no request, so the older of two generations is dropped instead.
  Owners owners_;
  Owners older_owners_;
};

}  // namespace madrigal::internal
