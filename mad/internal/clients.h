// What a dispatcher and its RMPP transfers tell the services and sends that they work for.
#pragma once

#include "madrigal/al/base/list.h"
#include "madrigal/mad/mad_service.h"

namespace madrigal::internal {

// A received message.
struct Incoming {
  ByteView packet;  // Always 256 bytes: the first of them, or all padded with zeros.
  size_t size;
  const Address& from;
  std::vector<uint8_t>* reassembled = nullptr;  // The whole of an RMPP message, there to be taken.
  bool cut_short = false;                       // The rest of it can never come.

  void MoveInto(Mad& mad) const;
};

// A send that can still hear news.
class TidHolder {
 public:
  virtual bool AwaitsResponse(ManagementClass management_class) const = 0;
  virtual const RmppOptions& rmpp_options() const = 0;
  virtual void OnResponse(const Incoming& response) = 0;
  // From the first segment of an RMPP response on, its reassembly keeps the time. It ends in
  // OnResponse() or OnResponseBroken().
  virtual void OnResponseBegun() = 0;
  virtual void OnResponseBroken(const absl::Status& cause) = 0;
  virtual void OnSendDone(const absl::Status& status) = 0;
  virtual void OnRequestExpired() = 0;

 protected:
  ~TidHolder() = default;
};

// A sweep that runs on a recording. See Capabilities::plays_timers.
class OverdueListener : public ListNode<OverdueListener> {
 public:
  virtual void OnOverdue(size_t count) = 0;

 protected:
  ~OverdueListener() = default;
};

class DispatchClient : public ListNode<DispatchClient> {
 public:
  virtual const RmppOptions& rmpp_options() const = 0;
  virtual void OnRequest(const Incoming& request) = 0;
  // A request has come again while its long reply is on its way.
  virtual void OnRepeatHeldBack() {}
  // The turn that it asked for: it may start one request.
  virtual void OnTurn() = 0;

 protected:
  ~DispatchClient() = default;
};

}  // namespace madrigal::internal
