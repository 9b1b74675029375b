// What a software adapter needs of its fabric, be that in this process or in a daemon.
#pragma once

#include "madrigal/ca/protocol/verbs.h"

namespace madrigal::transport {

class FabricLink {
 public:
  // Any thread may call these three, and the first two with the adapter's lock held.
  virtual Instant Now() const = 0;
  virtual void RingFabric() = 0;
  // A caller keeps polling in vain.
  virtual void OnIdlePolling() = 0;

  // These may wait, and are called without the adapter's lock. Each returns 0 or an error number.
  virtual int Call(const remote::QueryVerbs& request, remote::VerbsAttributes& answer) = 0;
  virtual int Call(const remote::AddQp& request, remote::AddQp::Answer& answer) = 0;
  virtual int Call(const remote::BindQp& request, remote::BindQp::Answer& answer) = 0;
  virtual int Call(const remote::AttachQp& request, remote::Nothing& answer) = 0;
  virtual std::string TakeRefusal() = 0;

 protected:
  ~FabricLink() = default;
};

}  // namespace madrigal::transport
