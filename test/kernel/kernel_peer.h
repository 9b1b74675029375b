// The other end: plain libibumad, with the kernel doing RMPP. It uses none of our code.
#pragma once

#include <cstdint>
#include <vector>

namespace madrigal::testing_support {

using Bytes = std::vector<uint8_t>;

// Class 0x30, OUI 00:14:05. Every method throws if it fails.
class KernelPeer {
 public:
  struct Message {
    uint8_t method;
    uint64_t tid;
    Bytes data;
  };

  // It sends to `peer_lid`, or without one to rxe0.
  explicit KernelPeer(const char* device = "rxe1", uint16_t peer_lid = 0);
  KernelPeer(const KernelPeer&) = delete;
  KernelPeer& operator=(const KernelPeer&) = delete;
  ~KernelPeer();

  void Send(const Message& message, bool by_rmpp = true) const;
  Message Receive() const;

 private:
  const uint16_t peer_lid_;
  int port_ = -1;
  int agent_ = -1;
};

}  // namespace madrigal::testing_support
