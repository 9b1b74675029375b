// Protection domains and memory regions: which bytes a key stands for, and who may do what to them.
#pragma once

#include <sys/uio.h>

#include <deque>
#include <memory>
#include <vector>

#include <infiniband/verbs.h>

#include "madrigal/al/types.h"
#include "madrigal/ca/transport/limits.h"

namespace madrigal::transport {

struct ProtectionDomain : ibv_pd {
  size_t users = 0;
};

// The places in a program's memory that one copy touches.
class Pieces {
 public:
  void Add(iovec piece) { pieces_[count_++] = piece; }
  // Gives the last word a piece of its own, so that it is written last. Programs watch that word to
  // learn that a write has arrived.
  void SplitOffLastWord();
  std::span<const iovec> list() const { return {pieces_.data(), count_}; }

 private:
  std::array<iovec, kSgesMax + 1> pieces_;
  size_t count_ = 0;
};

uint64_t LengthOf(std::span<const ibv_sge> sges);

// Whether the word can be written now. It is left as it is.
bool IsWritable(void* aligned_word);

class Regions {
 public:
  explicit Regions(uint8_t first_tag) : first_tag_(first_tag) {}

  // 0, or the error number with which an adapter would refuse such a region.
  static int Check(void* address, size_t length, uint64_t iova, unsigned access);

  // Null if there are too many.
  ibv_mr* Add(ibv_pd& pd, void* address, size_t length, uint64_t iova, unsigned access);
  void Remove(const ibv_mr& mr);

  // Null unless the key is of that domain, covers the range and grants all of `access`.
  uint8_t* Find(const ibv_pd* pd, uint32_t key, uint64_t address, uint64_t length,
                unsigned access) const;
  // Adds the `size` bytes from `offset` of a list that has them. False if a key does not allow it.
  bool Resolve(const ibv_pd* pd, std::span<const ibv_sge> sges, uint64_t offset, uint64_t size,
               unsigned access, Pieces& pieces) const;

 private:
  struct Region : ibv_mr {
    uint64_t iova = 0;
    unsigned access = 0;
  };
  // A key is its slot's number and a tag, which changes with each use of the slot.
  struct Slot {
    std::unique_ptr<Region> region;
    uint8_t tag = 0;
  };

  const uint8_t first_tag_;
  std::vector<Slot> slots_{1};  // No key is in slot 0.
  std::deque<uint32_t> free_slots_;
};

}  // namespace madrigal::transport
