// How the daemon's messages become bytes.
//
// A number is little-endian and as wide as its type. Text, bytes and lists follow their 32-bit
// count, and an optional value follows a byte that says whether it is there. A structure is the
// members that its FieldsOf() names, in that order.
#pragma once

#include <bit>
#include <bitset>
#include <cstring>
#include <tuple>
#include <vector>

#include "madrigal/al/types.h"

namespace madrigal::remote {

// Longer than libibumad's longest timeout, and short enough that no sum overflows a clock.
inline constexpr Duration kDurationMax = std::chrono::days(60);

// Specialised for each structure, with `static auto Of(auto& value)`.
template <typename T>
struct Fields {
  static auto Of(auto& value) { return T::FieldsOf(value); }
};

template <typename T>
concept Number = std::is_integral_v<T> || std::is_enum_v<T>;

template <typename T, template <typename...> class Template>
inline constexpr bool kIs = false;
template <template <typename...> class Template, typename... Arguments>
inline constexpr bool kIs<Template<Arguments...>, Template> = true;

class Encoder {
 public:
  explicit Encoder(std::vector<uint8_t>& output) : output_(output) {}

  template <typename T>
  void Put(const T& value) {
    if constexpr (Number<T>) {
      const uint64_t little = htole64(static_cast<uint64_t>(value));
      PutBytes(&little, sizeof(T));
    } else if constexpr (std::is_same_v<T, double>) {
      Put(std::bit_cast<uint64_t>(value));
    } else if constexpr (std::is_same_v<T, Duration>) {
      Put(value.count());
    } else if constexpr (std::is_same_v<T, std::bitset<128>>) {
      Put((value << 64 >> 64).to_ullong());
      Put((value >> 64).to_ullong());
    } else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, ByteView>) {
      Put(static_cast<uint32_t>(value.size()));
      PutBytes(value.data(), value.size());
    } else if constexpr (kIs<T, std::vector>) {
      Put(static_cast<uint32_t>(value.size()));
      for (const auto& element : value) Put(element);
    } else if constexpr (kIs<T, std::optional>) {
      Put(value.has_value());
      if (value) Put(*value);
    } else {
      std::apply([&](const auto&... members) { (Put(members), ...); }, Fields<T>::Of(value));
    }
  }

 private:
  void PutBytes(const void* bytes, size_t size) {
    const auto* first = static_cast<const uint8_t*>(bytes);
    output_.insert(output_.end(), first, first + size);
  }

  std::vector<uint8_t>& output_;
};

// Trusts nothing. A ByteView that it gives points into the input.
class Decoder {
 public:
  explicit Decoder(ByteView input) : rest_(input) {}

  // False if the input ends too soon or holds an impossible value.
  template <typename T>
  bool Take(T& value) {
    if constexpr (Number<T>) {
      return TakeNumber(value);
    } else if constexpr (std::is_same_v<T, double>) {
      return TakeAs<uint64_t>([&](uint64_t bits) { value = std::bit_cast<double>(bits); });
    } else if constexpr (std::is_same_v<T, Duration>) {
      return TakeAs<int64_t>([&](int64_t count) { value = Duration(count); }) &&
             value >= Duration::zero() && value <= kDurationMax;
    } else if constexpr (std::is_same_v<T, std::bitset<128>>) {
      return TakeAs<uint64_t>([&](uint64_t low) { value = low; }) &&
             TakeAs<uint64_t>([&](uint64_t high) { value |= T(high) << 64; });
    } else if constexpr (std::is_same_v<T, ByteView>) {
      uint32_t size = 0;
      return Take(size) && TakeBytes(size, value);
    } else if constexpr (std::is_same_v<T, std::string>) {
      return TakeAs<ByteView>([&](ByteView text) { value.assign(text.begin(), text.end()); });
    } else if constexpr (kIs<T, std::vector>) {
      return TakeList(value);
    } else if constexpr (kIs<T, std::optional>) {
      bool present = false;
      return Take(present) && (!present || Take(value.emplace()));
    } else {
      return std::apply([&](auto&... members) { return (Take(members) && ...); },
                        Fields<T>::Of(value));
    }
  }

 private:
  bool TakeBytes(size_t size, ByteView& bytes) {
    if (size > rest_.size()) return false;
    bytes = rest_.first(size);
    rest_ = rest_.subspan(size);
    return true;
  }

  template <typename T>
  bool TakeNumber(T& value) {
    ByteView bytes;
    uint64_t little = 0;
    if (!TakeBytes(sizeof(T), bytes)) return false;
    std::memcpy(&little, bytes.data(), sizeof(T));
    value = static_cast<T>(le64toh(little));
    return true;
  }

  template <typename T>
  bool TakeAs(auto use) {
    T value{};
    if (!Take(value)) return false;
    use(value);
    return true;
  }

  // It grows with what is there, not with what the count claims.
  template <typename T>
  bool TakeList(std::vector<T>& list) {
    uint32_t count = 0;
    if (!Take(count)) return false;
    while (list.size() < count) {
      if (!Take(list.emplace_back())) return false;
    }
    return true;
  }

  ByteView rest_;
};

}  // namespace madrigal::remote
