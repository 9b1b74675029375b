// An open umad device and the agents registered on it.
#pragma once

#include <map>

#include <infiniband/umad.h>

#include "madrigal/al/provider/provider.h"
#include "madrigal/ca/rdma/inventory.h"
#include "madrigal/mad/wire/header.h"

namespace madrigal::internal {

// libibumad's header with one MAD after it. Its layout is settled only once a port is open.
class UmadBuffer {
 public:
  ib_user_mad& header() { return *reinterpret_cast<ib_user_mad*>(storage_.data()); }
  ByteSpan mad() { return {static_cast<uint8_t*>(umad_get_mad(storage_.data())), kMadSize}; }
  void* raw() { return storage_.data(); }

  size_t received_size = 0;

 private:
  alignas(8) std::array<uint8_t, sizeof(ib_user_mad) + kMadSize> storage_{};
};

class UmadPort {
 public:
  // The error tells a missing module, a missing device node and a lack of permission apart.
  static absl::StatusOr<std::unique_ptr<UmadPort>> Open(const DevicePort& device);
  UmadPort(int id, std::string name) : id_(id), name_(std::move(name)) {}
  ~UmadPort();

  int descriptor() const { return umad_get_fd(id_); }
  const std::string& name() const { return name_; }

  // The kernel routes responses by TID, whatever class their agent has. One sender then serves for
  // classes that it would not register, and spares its 32 agents for the responders.
  void ShareOneSenderOnQp1() { shares_sender_ = true; }

  // The buffer has its address and its MAD. The kernel never retries: that is the MAD service's
  // job.
  absl::Status Send(UmadBuffer& buffer, Duration response_timeout);
  // 0, or an errno: EAGAIN or ETIMEDOUT if nothing came. One thread may receive while another
  // sends.
  int Receive(UmadBuffer& buffer, int timeout_ms) const;

  absl::Status RegisterMethods(const MethodRegistration& registration);
  void UnregisterMethods(const MethodRegistration& registration);

 private:
  absl::StatusOr<uint32_t> Register(const MethodRegistration& registration) const;
  absl::StatusOr<uint32_t> SenderFor(ByteView mad);

  const int id_;
  const std::string name_;
  bool shares_sender_ = false;
  // One for each class, kept to the end: it decides the upper half of the TIDs, which RMPP needs to
  // stay the same, and ibsim crashes on a response of a class that has none.
  std::map<ManagementClass, uint32_t> senders_;
  std::vector<std::pair<MethodRegistration, uint32_t>> responders_;
};

absl::StatusOr<std::unique_ptr<ManagerRole>> OpenIssm(const DevicePort& device);

}  // namespace madrigal::internal
