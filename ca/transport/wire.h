// The adapter's end of the rings, and the copies between them and the program's memory.
//
// A real adapter pins what is registered, and this one cannot. So the kernel does each such copy,
// as a read or write of the rings' file: memory that has been unmapped then gives an error, where
// memcpy() would crash.
#pragma once

#include "madrigal/ca/protocol/burst_rings.h"
#include "madrigal/ca/transport/fabric_link.h"
#include "madrigal/ca/transport/memory.h"

namespace madrigal::transport {

using remote::Burst;
using remote::BurstHeader;
using remote::Opcode;

class Wire {
 public:
  // The most bursts that may be taken before the ACKs that they call for are sent.
  static constexpr uint32_t kBatchMax = 64;

  Wire(internal::Descriptor file, std::unique_ptr<remote::BurstRings> rings, FabricLink& link)
      : file_(std::move(file)), rings_(std::move(rings)), link_(link) {}

  remote::BurstRings& rings() { return *rings_; }

  // A burst is taken only if its response fits, so a responder needs no queue. Requests leave that
  // much room, and the fabric always empties the ring, so neither direction can block the other.
  bool HasRoomToRespond() { return rings_->HasRoom(kResponseRoom); }
  bool HasRoomToRequest() { return rings_->HasRoom(2 * kResponseRoom); }

  void Send(const Burst& burst) { rings_->Write(burst); }
  // Both are false if some of the memory is not there.
  bool SendFrom(const BurstHeader& header, const Pieces& source);
  bool CopyTo(const Pieces& target, const Burst& received) const;
  // For bytes that did not come in a payload. There must be room to respond.
  bool CopyTo(const Pieces& target, ByteView bytes);

  void Publish() {
    if (rings_->Publish()) link_.RingFabric();
  }

 private:
  static constexpr uint32_t kResponseRoom = remote::BurstRings::RoomFor(remote::kBurstBytesMax) +
                                            (kBatchMax + 1) * remote::BurstRings::RoomFor(0);

  bool Transfer(long system_call, const Pieces& pieces, ByteView in_ring) const;

  internal::Descriptor file_;
  std::unique_ptr<remote::BurstRings> rings_;
  FabricLink& link_;
};

}  // namespace madrigal::transport
