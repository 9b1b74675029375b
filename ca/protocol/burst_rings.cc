#include "madrigal/ca/protocol/burst_rings.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstring>

namespace madrigal::remote {

// The limit on the size of files also holds for writing to one in memory.
bool BurstRings::FitFileSizeLimit() {
  rlimit limit{};
  errno = EFBIG;
  return getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur >= kFileSize;
}

std::unique_ptr<BurstRings> BurstRings::Create(internal::Descriptor& file) {
  if (!FitFileSizeLimit()) return nullptr;
  file = internal::Descriptor(memfd_create("madrigal-bursts", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (!file.valid() || ftruncate(file.get(), kFileSize) != 0 ||
      fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0) {
    return nullptr;
  }
  std::unique_ptr<BurstRings> rings = Map(file, /*is_fabric=*/true);
  if (rings != nullptr) rings->own_.sleeps = rings->peer_.sleeps = 1;
  return rings;
}

std::unique_ptr<BurstRings> BurstRings::Map(const internal::Descriptor& file, bool is_fabric) {
  struct stat status{};
  if (!FitFileSizeLimit() || fstat(file.get(), &status) != 0) return nullptr;
  errno = EPROTO;
  if (status.st_size != kFileSize) return nullptr;
  void* const memory = mmap(nullptr, kFileSize, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (memory == MAP_FAILED) return nullptr;
  return std::make_unique<BurstRings>(static_cast<uint8_t*>(memory), is_fabric);
}

BurstRings::BurstRings(uint8_t* memory, bool is_fabric)
    : memory_(memory),
      own_(reinterpret_cast<End*>(memory)[is_fabric ? 1 : 0]),
      peer_(reinterpret_cast<End*>(memory)[is_fabric ? 0 : 1]),
      output_(memory + kRingsOffset + (is_fabric ? kCapacity : 0)),
      input_(memory + kRingsOffset + (is_fabric ? 0 : kCapacity)) {}

BurstRings::~BurstRings() { munmap(memory_, kFileSize); }

std::optional<Burst> BurstRings::Peek() {
  const uint32_t written = peer_.written;
  while (written != read_ && !is_damaged_) {
    const uint32_t place = read_ % kCapacity;
    Burst burst;
    std::memcpy(&burst.header, input_ + place, sizeof(BurstHeader));
    const bool is_padding = burst.header.opcode == Opcode::kPadding;
    const uint32_t room = is_padding ? kCapacity - place : RoomFor(burst.header.size);
    is_damaged_ = written - read_ > kCapacity || burst.header.size > kBurstBytesMax ||
                  room > written - read_ || room > kCapacity - place;
    if (is_damaged_) break;
    if (!is_padding) {
      burst.payload = {input_ + place + sizeof(BurstHeader), burst.header.size};
      return burst;
    }
    read_ += room;
  }
  return std::nullopt;
}

bool BurstRings::KnowsOfRoom(uint32_t room) const {
  const uint32_t before_end = kCapacity - written_ % kCapacity;
  const uint32_t used = std::min(written_ - known_peer_read_, kCapacity);
  return kCapacity - used >= room + (room > before_end ? before_end : 0);
}

// Reading the peer's position costs a cache miss, so the last known position is tried first.
bool BurstRings::HasRoom(uint32_t room) {
  if (KnowsOfRoom(room)) return true;
  known_peer_read_ = peer_.read;
  if (KnowsOfRoom(room)) return true;
  own_.wants_room = 1;
  known_peer_read_ = peer_.read;
  return KnowsOfRoom(room);
}

ByteSpan BurstRings::Reserve(uint32_t size) {
  if (const uint32_t before_end = kCapacity - written_ % kCapacity; RoomFor(size) > before_end) {
    const BurstHeader padding;
    std::memcpy(output_ + written_ % kCapacity, &padding, sizeof(padding));
    written_ += before_end;
  }
  return {output_ + written_ % kCapacity + sizeof(BurstHeader), size};
}

void BurstRings::Commit(const BurstHeader& header) {
  std::memcpy(output_ + written_ % kCapacity, &header, sizeof(header));
  written_ += RoomFor(header.size);
}

void BurstRings::Write(const Burst& burst) {
  // Not std::ranges::copy(), which GCC 12 does byte by byte from constant bytes.
  std::copy_n(burst.payload.data(), burst.header.size, Reserve(burst.header.size).data());
  Commit(burst.header);
}

bool BurstRings::Publish() {
  const bool wrote = std::exchange(published_written_, written_) != written_;
  const bool read = std::exchange(published_read_, read_) != read_;
  if (wrote) own_.written = written_;
  if (read) own_.read = read_;
  if ((!wrote && !read) || peer_.sleeps == 0) return false;
  const bool made_wanted_room = read && peer_.wants_room != 0 && peer_.wants_room.exchange(0) != 0;
  return (wrote || made_wanted_room) && peer_.sleeps.exchange(0) != 0;
}

}  // namespace madrigal::remote
