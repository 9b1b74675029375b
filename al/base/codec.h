// How the daemon's messages and the blocks of a trace file become bytes.
//
// A number is little-endian and as wide as its type. Text, bytes and lists follow their 32-bit
// count, and an optional value follows a byte that says whether it is there. A variant's value
// follows a byte with its index. An array of bytes has no count. A structure is the members that
// its FieldsOf() names, in that order.
//
// A released structure grows only by its tail: members that follow its fields, and that keep their
// defaults when the input ends before them. The reader must know where it ends, so it is either the
// last thing in its message or block, or it declares `kHasLength` and follows its 32-bit length.
#pragma once

#include <endian.h>

#include <algorithm>
#include <bit>
#include <bitset>
#include <cstring>
#include <tuple>
#include <variant>
#include <vector>

#include "madrigal/al/types.h"

// Names a structure's members, from inside it or, in this namespace, from outside.
#define MADRIGAL_FIELDS(...) \
  static auto FieldsOf([[maybe_unused]] auto& m) { return std::tie(__VA_ARGS__); }
// Names the members that were added after a structure's first release, oldest first.
#define MADRIGAL_TAIL(...) \
  static auto TailOf(auto& m) { return std::tie(__VA_ARGS__); }
// NOLINTBEGIN(bugprone-macro-parentheses): it is a type.
#define MADRIGAL_FIELDS_OF(Type, ...)                                          \
  template <>                                                                  \
  struct Fields<Type> {                                                        \
    static auto Of([[maybe_unused]] auto& m) { return std::tie(__VA_ARGS__); } \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace madrigal::internal {

inline ByteView AsBytes(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

// Longer than libibumad's longest timeout, and short enough that no sum overflows a clock.
inline constexpr Duration kDurationMax = std::chrono::days(60);

template <typename T>
struct Fields {
  static auto Of(auto& value) { return T::FieldsOf(value); }
};

// Specialized for a structure whose users rely on more than its members' types promise.
template <typename T>
bool IsPossible(const T& /*value*/) {
  return true;
}

template <typename T>
concept Contiguous = std::is_same_v<T, std::string> || std::is_same_v<T, std::vector<uint8_t>>;

template <typename T>
concept ByteArray = std::is_same_v<T, std::array<uint8_t, sizeof(T)>>;

template <typename T>
concept Number = std::is_integral_v<T> || std::is_enum_v<T>;

template <typename T, template <typename...> class Template>
inline constexpr bool kIs = false;
template <template <typename...> class Template, typename... Arguments>
inline constexpr bool kIs<Template<Arguments...>, Template> = true;

template <typename T>
concept HasTail = requires(T& value) { T::TailOf(value); };

template <typename T>
concept HasLength = T::kHasLength;

// Whether reading a T takes all the input that follows it, so that nothing else can come after it.
template <typename T>
constexpr bool IsOpenEnded() {
  if constexpr (kIs<T, std::optional>) {
    return IsOpenEnded<typename T::value_type>();
  } else if constexpr (HasLength<T> || HasTail<T>) {
    return !HasLength<T>;
  } else if constexpr (requires(T& value) { T::FieldsOf(value); }) {
    return []<typename... Members>(std::tuple<Members&...>*) {
      return (IsOpenEnded<Members>() || ...);
    }(static_cast<decltype(T::FieldsOf(std::declval<T&>()))*>(nullptr));
  } else {
    return false;
  }
}

template <typename T>
auto TailMembers(T& value) {
  if constexpr (HasTail<T>) {
    return T::TailOf(value);
  } else {
    return std::tuple();
  }
}

// Whether a reader can find the end of each of these members.
template <typename... Members>
constexpr bool OnlyLastIsOpenEnded(std::tuple<Members&...>* /*members*/) {
  size_t position = 0;
  return ((++position == sizeof...(Members) || !IsOpenEnded<Members>()) && ...);
}

// With no place to write to, it only measures.
template <bool kWrites>
class EncodingPass {
 public:
  explicit EncodingPass(uint8_t* output = nullptr) : output_(output) {}

  size_t size() const { return size_; }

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
    } else if constexpr (Contiguous<T> || std::is_same_v<T, ByteView>) {
      Put(static_cast<uint32_t>(value.size()));
      PutBytes(value.data(), value.size());
    } else if constexpr (ByteArray<T>) {
      PutBytes(value.data(), value.size());
    } else if constexpr (kIs<T, std::vector>) {
      Put(static_cast<uint32_t>(value.size()));
      for (const auto& element : value) Put(element);
    } else if constexpr (kIs<T, std::optional>) {
      Put(value.has_value());
      if (value) Put(*value);
    } else if constexpr (kIs<T, std::variant>) {
      Put(static_cast<uint8_t>(value.index()));
      std::visit([this](const auto& held) { this->Put(held); }, value);
    } else {
      if constexpr (HasLength<T>) {
        EncodingPass<false> measure;
        measure.PutMembers(value);
        Put(static_cast<uint32_t>(measure.size()));
      }
      PutMembers(value);
    }
  }

  template <typename T>
  void PutMembers(const T& value) {
    const auto put = [&](const auto&... members) { (Put(members), ...); };
    std::apply(put, Fields<T>::Of(value));
    if constexpr (HasTail<T>) std::apply(put, T::TailOf(value));
  }

 private:
  void PutBytes(const void* bytes, size_t size) {
    if (kWrites && size > 0) std::memcpy(output_ + size_, bytes, size);
    size_ += size;
  }

  uint8_t* const output_;
  size_t size_ = 0;
};

// Appends to a buffer. It measures first, since growing that for each member costs far more.
class Encoder {
 public:
  explicit Encoder(std::vector<uint8_t>& output) : output_(output) {}

  template <typename... Values>
  void Put(const Values&... values) {
    EncodingPass<false> measure;
    (measure.Put(values), ...);
    output_.resize(output_.size() + measure.size());
    EncodingPass<true> write(output_.data() + output_.size() - measure.size());
    (write.Put(values), ...);
  }

 private:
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
    } else if constexpr (Contiguous<T>) {
      return TakeAs<ByteView>([&](ByteView text) { value.assign(text.begin(), text.end()); });
    } else if constexpr (ByteArray<T>) {
      return std::ranges::all_of(value, [this](uint8_t& byte) { return this->TakeNumber(byte); });
    } else if constexpr (kIs<T, std::vector>) {
      return TakeList(value);
    } else if constexpr (kIs<T, std::optional>) {
      bool present = false;
      return Take(present) && (!present || Take(value.emplace()));
    } else if constexpr (kIs<T, std::variant>) {
      return TakeVariant(value, std::make_index_sequence<std::variant_size_v<T>>());
    } else if constexpr (HasLength<T>) {
      ByteView members;
      return Take(members) && Decoder(members).TakeMembers(value);
    } else {
      return TakeMembers(value);
    }
  }

 private:
  template <typename T>
  bool TakeMembers(T& value) {
    using Members = decltype(std::tuple_cat(Fields<T>::Of(value), TailMembers(value)));
    static_assert(OnlyLastIsOpenEnded(static_cast<Members*>(nullptr)),
                  "a structure with a tail needs kHasLength if anything follows it");
    if (!std::apply([&](auto&... fields) { return (Take(fields) && ...); }, Fields<T>::Of(value)))
      return false;
    if constexpr (HasTail<T>) {
      const auto take = [&](auto&... tail) { return ((rest_.empty() || Take(tail)) && ...); };
      if (!std::apply(take, T::TailOf(value))) return false;
    }
    return IsPossible(value);
  }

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

  template <typename T, size_t... kIndexes>
  bool TakeVariant(T& value, std::index_sequence<kIndexes...> /*indexes*/) {
    uint8_t index = 0;
    return Take(index) && ((index == kIndexes && Take(value.template emplace<kIndexes>())) || ...);
  }

  // It grows with what is there, not with what the count announces.
  template <typename T>
  bool TakeList(std::vector<T>& list) {
    static_assert(!IsOpenEnded<T>(), "a list's element needs kHasLength to have a tail");
    uint32_t count = 0;
    if (!Take(count)) return false;
    while (list.size() < count) {
      if (!Take(list.emplace_back())) return false;
    }
    return true;
  }

  ByteView rest_;
};

// Appends `header`, whose first member is a 32-bit size, and then `body`, whose size that becomes.
template <typename Header, typename Body>
void AppendSized(std::vector<uint8_t>& output, const Header& header, const Body& body) {
  const size_t start = output.size();
  Encoder(output).Put(header, body);
  const uint32_t size = htole32(static_cast<uint32_t>(output.size() - start - Header::kSize));
  std::memcpy(&output[start], &size, sizeof(size));
}

// Bytes after the last known member are ignored, so that a later version can add members.
template <typename T>
std::optional<T> Decode(ByteView bytes) {
  std::optional<T> value(std::in_place);
  if (!Decoder(bytes).Take(*value)) value.reset();
  return value;
}

}  // namespace madrigal::internal
