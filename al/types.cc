#include "madrigal/al/types.h"

#include <arpa/inet.h>
#include <endian.h>

#include <bit>
#include <cstring>

#include <fmt/format.h>

namespace madrigal {

std::string ToString(Guid guid) { return fmt::format("{:#018x}", Raw(guid)); }

std::string ToString(const Gid& gid) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  inet_ntop(AF_INET6, ToBytes(gid).data(), text.data(), text.size());
  return text.data();
}

std::string ToString(const Address& address) {
  std::string text = fmt::format("LID {}", Raw(address.lid));
  if (address.global) {
    const std::string gid = "GID " + ToString(address.global->gid);
    text = address.lid == Lid{0} ? gid : text + " " + gid;
  }
  if (address.qp > kGsiQp) text += fmt::format(" QP {:#x}", address.qp);
  return text;
}

std::string ToString(PortState state) {
  switch (state) {
    case PortState::kDown:
      return "Down";
    case PortState::kInit:
      return "Initializing";
    case PortState::kArmed:
      return "Armed";
    case PortState::kActive:
      return "Active";
    default:
      return "???";
  }
}

std::string ToString(NodeType type) {
  if (type == NodeType::kSwitch) return "switch";
  return type == NodeType::kRouter ? "router" : "ca";
}

std::optional<Gid> ParseGid(std::string_view text) {
  std::array<uint8_t, 16> bytes{};
  if (text.find('\0') != std::string_view::npos ||
      inet_pton(AF_INET6, std::string(text).c_str(), bytes.data()) != 1)
    return std::nullopt;
  return GidFromBytes(bytes);
}

Gid GidFromBytes(std::span<const uint8_t, 16> bytes) {
  std::array<uint64_t, 2> halves{};
  std::memcpy(halves.data(), bytes.data(), bytes.size());
  return {be64toh(halves[0]), Guid{be64toh(halves[1])}};
}

std::array<uint8_t, 16> ToBytes(const Gid& gid) {
  const std::array<uint64_t, 2> halves{htobe64(gid.prefix), htobe64(Raw(gid.guid))};
  return std::bit_cast<std::array<uint8_t, 16>>(halves);
}

}  // namespace madrigal
