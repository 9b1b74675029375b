// What libibumad and the kernel behind it do. The same tests run on both the real pair and ours.
#pragma once

#include <vector>

#include <infiniband/umad.h>

namespace madrigal::testing_support {

// Whoever links the tests says where they run: two ends, 0 and 1, that can reach each other.
int OpenEnd(int end);
void AddressEnd(int end, void* umad);

// A buffer for libibumad, with a MAD of class 0x30.
class Buffer {
 public:
  static constexpr size_t kDataOffset = 40;

  explicit Buffer(size_t mad_size = 256)
      : size(static_cast<int>(mad_size)), words_((sizeof(ib_user_mad) + mad_size + 7) / 8) {}
  static Buffer To(int end, uint8_t method, uint64_t tid, size_t mad_size = 256);

  void* umad() { return words_.data(); }
  uint8_t* mad() { return static_cast<uint8_t*>(umad_get_mad(umad())); }
  uint8_t& method() { return mad()[3]; }
  uint64_t tid();

  int size;

 private:
  std::vector<uint64_t> words_;
};

}  // namespace madrigal::testing_support
