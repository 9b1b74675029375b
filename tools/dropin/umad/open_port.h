// What stands behind a descriptor from umad_open_port().
#pragma once

#include <bitset>

#include <infiniband/umad.h>

#include "madrigal/ca/protocol/ring_transport.h"
#include "madrigal/tools/dropin/umad/send_precheck.h"
#include "madrigal/tools/dropin/umad/session.h"

namespace madrigal::umad {

// Any thread may call any method. Those that return false have set errno as the kernel would.
class OpenPort {
 public:
  static std::shared_ptr<OpenPort> Open(const char* ca_name, int port_number);
  OpenPort(std::unique_ptr<DaemonSession> session, PortNumber port,
           std::unique_ptr<remote::RingTransport> rings)
      : session_(std::move(session)), port_(port), rings_(std::move(rings)), opener_(getpid()) {}
  ~OpenPort();

  // Readable when a MAD waits.
  int descriptor() const { return rings_->descriptor(); }

  bool Register(const umad_reg_attr& attributes, uint32_t& agent);
  bool Unregister(uint32_t agent);
  bool Send(const ib_user_mad& header, ByteView mad);
  // Neither waits for a MAD to come, but for a moment with `may_spin`.
  bool HasMad(bool may_spin) { return rings_->HasDelivery(may_spin); }
  // `length` is the room after the header, and then the MAD's size.
  bool Receive(ib_user_mad& header, int& length, bool may_spin);

 private:
  void NoteEnd(uint32_t agent);

  const std::unique_ptr<DaemonSession> session_;
  const PortNumber port_;
  const std::unique_ptr<remote::RingTransport> rings_;
  const pid_t opener_;
  std::mutex agents_mutex_;
  std::bitset<UMAD_CA_MAX_AGENTS> agents_;
  std::array<SendPrecheck, UMAD_CA_MAX_AGENTS> prechecks_;
};

}  // namespace madrigal::umad
