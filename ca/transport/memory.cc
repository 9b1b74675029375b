#include "madrigal/ca/transport/memory.h"

#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace madrigal::transport {
namespace {

constexpr unsigned kTagBits = 8;

// The advice that faults pages in came with Linux 5.14.
constexpr int kPopulateRead = 22;
constexpr int kPopulateWrite = 23;

// An adapter faults a region's pages in to pin them, and refuses the region if it cannot. Where the
// kernel has no such advice, even an empty range is refused, and a bad region fails only when it is
// used.
bool IsUsable(void* address, size_t length, bool is_written) {
  static const bool can_populate = madvise(nullptr, 0, kPopulateRead) == 0;
  const size_t offset = reinterpret_cast<uintptr_t>(address) % static_cast<size_t>(getpagesize());
  return !can_populate || madvise(static_cast<char*>(address) - offset, offset + length,
                                  is_written ? kPopulateWrite : kPopulateRead) == 0;
}

}  // namespace

void Pieces::SplitOffLastWord() {
  constexpr size_t kWord = sizeof(uint64_t);
  iovec& last = pieces_[count_ - 1];
  if (last.iov_len <= kWord) return;
  last.iov_len -= kWord;
  Add({static_cast<uint8_t*>(last.iov_base) + last.iov_len, kWord});
}

uint64_t LengthOf(std::span<const ibv_sge> sges) {
  uint64_t length = 0;
  for (const ibv_sge& sge : sges) length += sge.length;
  return length;
}

// The kernel adds 0 to the word atomically, and reports a fault as EFAULT.
bool IsWritable(void* aligned_word) {
  uint32_t unwatched = 0;
  return syscall(SYS_futex, &unwatched, FUTEX_WAKE_OP_PRIVATE, 0, nullptr, aligned_word,
                 FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0xFFF)) >= 0;
}

int Regions::Check(void* address, size_t length, uint64_t iova, unsigned access) {
  constexpr unsigned kRemotelyWritten = IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC;
  constexpr unsigned kKnown = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ | kRemotelyWritten |
                              IBV_ACCESS_MW_BIND | IBV_ACCESS_ZERO_BASED | IBV_ACCESS_HUGETLB |
                              IBV_ACCESS_OPTIONAL_RANGE;
  if ((access & IBV_ACCESS_ON_DEMAND) != 0) return EOPNOTSUPP;
  const bool is_written = (access & IBV_ACCESS_LOCAL_WRITE) != 0;
  // IBA 10.6.3.1: remote writing needs local writing.
  if ((access & ~kKnown) != 0 || ((access & kRemotelyWritten) != 0 && !is_written)) return EINVAL;
  if (length == 0 || iova + length < iova ||
      reinterpret_cast<uintptr_t>(address) + length < length) {
    return EINVAL;
  }
  return IsUsable(address, length, is_written) ? 0 : EFAULT;
}

ibv_mr* Regions::Add(ibv_pd& pd, void* address, size_t length, uint64_t iova, unsigned access) {
  if (free_slots_.empty()) {
    if (slots_.size() > kRegionsMax) return nullptr;
    free_slots_.push_back(static_cast<uint32_t>(slots_.size()));
    slots_.push_back({.tag = first_tag_});
  }
  const uint32_t index = free_slots_.front();
  free_slots_.pop_front();
  Slot& slot = slots_[index];
  const uint32_t key = index << kTagBits | ++slot.tag;
  slot.region = std::make_unique<Region>(Region{{pd.context, &pd, address, length, index, key, key},
                                                (access & IBV_ACCESS_ZERO_BASED) != 0 ? 0 : iova,
                                                access});
  return slot.region.get();
}

void Regions::Remove(const ibv_mr& mr) {
  const uint32_t index = mr.handle;
  slots_[index].region.reset();
  free_slots_.push_back(index);
}

uint8_t* Regions::Find(const ibv_pd* pd, uint32_t key, uint64_t address, uint64_t length,
                       unsigned access) const {
  if (key >> kTagBits >= slots_.size()) return nullptr;
  const Slot& slot = slots_[key >> kTagBits];
  const Region* const region = slot.region.get();
  if (region == nullptr || slot.tag != static_cast<uint8_t>(key) || region->pd != pd ||
      (region->access & access) != access) {
    return nullptr;
  }
  const uint64_t offset = address - region->iova;
  if (offset > region->length || length > region->length - offset) return nullptr;
  return static_cast<uint8_t*>(region->addr) + offset;
}

bool Regions::Resolve(const ibv_pd* pd, std::span<const ibv_sge> sges, uint64_t offset,
                      uint64_t size, unsigned access, Pieces& pieces) const {
  for (const ibv_sge& sge : sges) {
    const uint64_t skipped = std::min<uint64_t>(offset, sge.length);
    const uint64_t taken = std::min(size, sge.length - skipped);
    offset -= skipped;
    size -= taken;
    if (taken == 0) continue;
    uint8_t* const start = Find(pd, sge.lkey, sge.addr + skipped, taken, access);
    if (start == nullptr) return false;
    pieces.Add({start, taken});
  }
  return true;
}

}  // namespace madrigal::transport
