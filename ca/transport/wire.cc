#include "madrigal/ca/transport/wire.h"

#include <sys/syscall.h>
#include <unistd.h>

namespace madrigal::transport {

// Not preadv() and pwritev() themselves, at which a thread could be cancelled with the lock held.
bool Wire::Transfer(long system_call, const Pieces& pieces, ByteView in_ring) const {
  if (in_ring.empty()) return true;
  return syscall(system_call, file_.get(), pieces.list().data(), pieces.list().size(),
                 static_cast<long>(rings_->OffsetOf(in_ring.data())), 0L) == std::ssize(in_ring);
}

bool Wire::SendFrom(const BurstHeader& header, const Pieces& source) {
  if (!Transfer(SYS_pwritev, source, rings_->Reserve(header.size))) return false;
  rings_->Commit(header);
  return true;
}

bool Wire::CopyTo(const Pieces& target, const Burst& received) const {
  return Transfer(SYS_preadv, target, received.payload);
}

// Room in the ring that is never committed serves as the source.
bool Wire::CopyTo(const Pieces& target, ByteView bytes) {
  const ByteSpan scratch = rings_->Reserve(static_cast<uint32_t>(bytes.size()));
  std::ranges::copy(bytes, scratch.begin());
  return Transfer(SYS_preadv, target, scratch);
}

}  // namespace madrigal::transport
