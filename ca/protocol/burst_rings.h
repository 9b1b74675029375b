// Two queues of bursts, one in each direction, in a file that an adapter and its fabric both map.
//
// The peer can write anything there at any time. So each end keeps its own positions, a header is
// copied out before it is checked, and the file is sealed against shrinking. A burst never wraps,
// so its payload can be copied in one piece. The layout is part of the daemon's protocol.
#pragma once

#include <atomic>
#include <memory>

#include "madrigal/al/base/descriptor.h"
#include "madrigal/ca/protocol/burst.h"

namespace madrigal::remote {

// One thread at a time may use an end.
class BurstRings {
 public:
  static constexpr uint32_t kCapacity = uint32_t{1} << 20;

  // How much of a ring a burst takes.
  static constexpr uint32_t RoomFor(uint32_t payload_size) {
    constexpr uint32_t kUnit = sizeof(BurstHeader);
    return (payload_size + 2 * kUnit - 1) / kUnit * kUnit;
  }

  // The fabric's end, and the adapter's. On failure null, with the cause in errno.
  static std::unique_ptr<BurstRings> Create(internal::Descriptor& file);
  static std::unique_ptr<BurstRings> Map(const internal::Descriptor& file, bool is_fabric = false);

  BurstRings(uint8_t* memory, bool is_fabric);
  BurstRings(const BurstRings&) = delete;
  BurstRings& operator=(const BurstRings&) = delete;
  ~BurstRings();

  bool has_input() const { return peer_.written != read_; }
  // The oldest burst, which stays until Pop(). Nothing if there is none or the ring is damaged.
  std::optional<Burst> Peek();
  void Pop(const Burst& burst) { read_ += RoomFor(burst.header.size); }
  bool is_damaged() const { return is_damaged_; }

  // Whether bursts that take this much room fit, even if one must skip the ring's end. If not, the
  // peer is asked to ring when it has read some.
  bool HasRoom(uint32_t room);
  // Where the next burst's payload goes. Commit() then adds that burst.
  ByteSpan Reserve(uint32_t size);
  void Commit(const BurstHeader& header);
  void Write(const Burst& burst);

  // Shows the peer what has been written and read. Returns whether to ring its doorbell.
  bool Publish();
  // After this, look at the rings once more, since the peer may have just missed the flag.
  void AskToBeRung() { own_.sleeps = 1; }
  void StopSleeping() { own_.sleeps = 0; }

  // Where a payload lies in the file.
  off_t OffsetOf(const uint8_t* payload) const { return payload - memory_; }

 private:
  // What one end shows the other. A position counts all bytes, and wraps at 2^32.
  struct End {
    alignas(64) std::atomic<uint32_t> written;
    alignas(64) std::atomic<uint32_t> read;
    alignas(64) std::atomic<uint32_t> sleeps;
    std::atomic<uint32_t> wants_room;
  };
  static_assert(sizeof(End) == 192);

  // The adapter's End, the fabric's End, and from the second page on their rings in that order.
  static constexpr size_t kRingsOffset = 4096;
  static constexpr size_t kFileSize = kRingsOffset + size_t{2} * kCapacity;

  static bool FitFileSizeLimit();
  bool KnowsOfRoom(uint32_t room) const;

  uint8_t* const memory_;
  End& own_;
  End& peer_;
  uint8_t* const output_;
  const uint8_t* const input_;
  uint32_t written_ = 0;
  uint32_t read_ = 0;
  uint32_t published_written_ = 0;
  uint32_t published_read_ = 0;
  uint32_t known_peer_read_ = 0;
  bool is_damaged_ = false;
};

}  // namespace madrigal::remote
