// The messages by which a software adapter joins a daemon's embedded fabric. They need
// Feature::kVerbs.
//
// A connection has at most one adapter. Its data goes through BurstRings, and the daemon carries
// the bursts that are there before it carries out any of these messages.
#pragma once

#include "madrigal/ca/protocol/burst.h"
#include "madrigal/ca/protocol/protocol.h"

namespace madrigal::remote {

// What verbs tell of a port, beyond v1::PortAttributes.
struct VerbsPort {
  static constexpr bool kHasLength = true;
  Mtu mtu_max = Mtu::k256;
  Mtu mtu = Mtu::k256;
  uint8_t width = 0;   // As in PortInfo.
  uint16_t speed = 0;  // Linux's code: a bit for each speed from SDR on, with FDR10 after QDR.
  uint8_t vl_capability = 0;
  uint8_t guid_capacity = 0;
  uint16_t capability_mask2 = 0;
  uint16_t p_key_violations = 0;
  uint16_t q_key_violations = 0;
  MADRIGAL_FIELDS(m.mtu_max, m.mtu, m.width, m.speed, m.vl_capability, m.guid_capacity,
                  m.capability_mask2, m.p_key_violations, m.q_key_violations)
};

struct VerbsAttributes {
  v1::CaAttributes adapter;
  std::vector<VerbsPort> ports;  // One for each of the adapter's.
  uint32_t vendor_id = 0;
  uint16_t device_id = 0;
  uint32_t revision = 0;
  uint32_t qps_max = 0;
  // Counts the fabric's adapters. Memory keys start from it, so that two programs' keys differ.
  uint32_t serial = 0;
  MADRIGAL_FIELDS(m.adapter, m.ports, m.vendor_id, m.device_id, m.revision, m.qps_max, m.serial)
};

// The Reply carries a file with BurstRings. It fails on a switch.
struct OpenVerbs : Nothing {
  static constexpr Type kType = Type::kOpenVerbs;
  using Answer = Nothing;
};

// The Reply carries a socket, on which each end of the rings sends a byte to wake the other.
struct OpenDoorbell : Nothing {
  static constexpr Type kType = Type::kOpenDoorbell;
  using Answer = Nothing;
};

struct QueryVerbs : Nothing {
  static constexpr Type kType = Type::kQueryVerbs;
  using Answer = VerbsAttributes;
};

struct AddQp {
  static constexpr Type kType = Type::kAddQp;
  TransportService service{};
  MADRIGAL_FIELDS(m.service)
  struct Answer {
    uint32_t qp = 0;
    MADRIGAL_FIELDS(m.qp)
  };
};

// Until a QP is bound, it can neither send nor receive.
struct BindQp {
  static constexpr Type kType = Type::kBindQp;
  uint32_t qp = 0;
  PortNumber port = 0;
  uint16_t p_key_index = 0;
  MADRIGAL_FIELDS(m.qp, m.port, m.p_key_index)
  struct Answer {
    Mtu mtu = Mtu::k256;  // The port's.
    MADRIGAL_FIELDS(m.mtu)
  };
};

inline constexpr size_t kGroupsPerQpMax = 64;

struct AttachQp {
  static constexpr Type kType = Type::kAttachQp;
  uint32_t qp = 0;
  Gid group;
  Lid lid{};
  bool attached = false;
  MADRIGAL_FIELDS(m.qp, m.group, m.lid, m.attached)
  using Answer = Nothing;
};

// It needs no adapter.
struct QueryAddress {
  static constexpr Type kType = Type::kQueryAddress;
  std::string node;     // Empty for the one that the client is attached to.
  PortNumber port = 0;  // 0 for the one that the name stands for.
  MADRIGAL_FIELDS(m.node, m.port)
  struct Answer {
    std::string address;  // As text.
    MADRIGAL_FIELDS(m.address)
  };
};

}  // namespace madrigal::remote

namespace madrigal::internal {

template <>
inline bool IsPossible(const remote::VerbsAttributes& value) {
  return value.ports.size() == value.adapter.ports.size();
}

template <>
inline bool IsPossible(const remote::BindQp::Answer& value) {
  return remote::IsValid(value.mtu);
}

}  // namespace madrigal::internal
