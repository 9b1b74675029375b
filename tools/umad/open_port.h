// What stands behind a descriptor from umad_open_port().
#pragma once

#include <bitset>

#include <infiniband/umad.h>

#include "madrigal/tools/umad/session.h"

namespace madrigal::umad {

// Any thread may call any method. Those that return false have set errno as the kernel would.
class OpenPort {
 public:
  static std::shared_ptr<OpenPort> Open(const char* ca_name, int port_number);
  OpenPort(std::unique_ptr<Session> session, PortNumber port, internal::Descriptor deliveries)
      : session_(std::move(session)),
        port_(port),
        deliveries_(std::move(deliveries)),
        opener_(getpid()) {}
  ~OpenPort();

  // Readable when a MAD waits.
  int descriptor() const { return deliveries_.get(); }

  bool Register(const umad_reg_attr& attributes, uint32_t& agent);
  bool Unregister(uint32_t agent);
  bool Send(const ib_user_mad& header, ByteView mad);
  // Never waits for a MAD to come. `length` is the room after the header, and then the MAD's size.
  bool Receive(ib_user_mad& header, int& length);

 private:
  bool ReadAllButLastByte();

  const std::unique_ptr<Session> session_;
  const PortNumber port_;
  const internal::Descriptor deliveries_;
  const pid_t opener_;
  std::mutex agents_mutex_;
  std::bitset<UMAD_CA_MAX_AGENTS> agents_;
  std::mutex receive_mutex_;
  // The frame at the head of the queue. Its last byte stays in the socket until the caller has room
  // for it, so that the descriptor stays readable.
  std::optional<remote::FrameHeader> head_;
  std::vector<uint8_t> head_bytes_;
};

}  // namespace madrigal::umad
