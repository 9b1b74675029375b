// The structures inside the messages of protocol 1 and the notes of trace format 1.
//
// They have no length of their own, so they can never change. They are separate from the public
// structures of the same names so that those can. ca/encoding converts between the two.
#pragma once

#include <algorithm>
#include <functional>

#include "madrigal/al/base/codec.h"

// Stored as their numbers, which ca/encoding pins. Their own headers need Abseil.
namespace madrigal {
enum class QpType : uint8_t;
enum class LinkLayer : uint8_t;
namespace internal {
enum class ChangeReports : uint8_t;
enum class DeviceEvent : uint8_t;

MADRIGAL_FIELDS_OF(Gid, m.prefix, m.guid);
}  // namespace internal
}  // namespace madrigal

namespace madrigal::v1 {

struct GlobalRoute {
  Gid gid{};
  uint8_t source_gid_index = 0;
  uint8_t hop_limit = 64;
  uint8_t traffic_class = 0;
  uint32_t flow_label = 0;
  MADRIGAL_FIELDS(m.gid, m.source_gid_index, m.hop_limit, m.traffic_class, m.flow_label)
};

struct Address {
  Lid lid{};
  uint32_t qp = kGsiQp;
  uint32_t q_key = kGsiQKey;
  uint16_t p_key = kDefaultPKey;
  uint8_t sl = 0;
  uint8_t path_bits = 0;
  std::optional<GlobalRoute> global{};
  MADRIGAL_FIELDS(m.lid, m.qp, m.q_key, m.p_key, m.sl, m.path_bits, m.global)
};

struct PortAttributes {
  PortNumber number = 0;
  Guid guid{};
  uint64_t subnet_prefix = 0;
  LinkLayer link_layer{};
  std::string link_layer_name;
  PortState state{};
  PhysicalState physical_state{};
  Lid lid{};
  uint8_t lmc = 0;
  Lid sm_lid{};
  uint8_t sm_sl = 0;
  uint8_t subnet_timeout = 0;
  uint32_t capability_mask = 0;
  double rate_gbps = 0;
  bool fdr10 = false;
  std::vector<uint16_t> p_keys;
  std::vector<Gid> gids;
  bool needs_global_route = false;
  MADRIGAL_FIELDS(m.number, m.guid, m.subnet_prefix, m.link_layer, m.link_layer_name, m.state,
                  m.physical_state, m.lid, m.lmc, m.sm_lid, m.sm_sl, m.subnet_timeout,
                  m.capability_mask, m.rate_gbps, m.fdr10, m.p_keys, m.gids, m.needs_global_route)
};

struct CaAttributes {
  std::string name;
  NodeType node_type = NodeType::kCa;
  Guid node_guid{};
  Guid system_image_guid{};
  std::string model;
  std::string firmware_version;
  std::string hardware_version;
  std::vector<PortAttributes> ports;
  MADRIGAL_FIELDS(m.name, m.node_type, m.node_guid, m.system_image_guid, m.model,
                  m.firmware_version, m.hardware_version, m.ports)
};

struct MethodRegistration {
  uint8_t management_class = 0;
  uint8_t class_version = 0;
  uint32_t oui = 0;
  std::bitset<128> methods;
  MADRIGAL_FIELDS(m.management_class, m.class_version, m.oui, m.methods)
};

struct DatagramOptions {
  uint32_t q_key = 0;
  uint16_t p_key = kDefaultPKey;
  MADRIGAL_FIELDS(m.q_key, m.p_key)
};

struct SaOptions {
  uint64_t sm_key = 0;
  Duration timeout = std::chrono::milliseconds(500);
  Duration timeout_max = std::chrono::seconds(2);
  int32_t retries = 3;
  std::optional<Address> sa_address;
  Duration restore_jitter_max = std::chrono::seconds(2);
  MADRIGAL_FIELDS(m.sm_key, m.timeout, m.timeout_max, m.retries, m.sa_address, m.restore_jitter_max)
};

struct SimFaults {
  double loss_percent = 0;
  double duplicate_percent = 0;
  double reorder_percent = 0;
  Duration reorder_delay_max{};
  Duration delay_per_hop{};
  Duration agent_delay{};
  uint32_t agent_queue_max = 0;
  MADRIGAL_FIELDS(m.loss_percent, m.duplicate_percent, m.reorder_percent, m.reorder_delay_max,
                  m.delay_per_hop, m.agent_delay, m.agent_queue_max)
};

struct FabricChange {
  uint8_t kind = 0;
  std::string node;
  PortNumber port = 0;
  uint64_t value = 0;
  std::string counter;
  SimFaults faults;
  MADRIGAL_FIELDS(m.kind, m.node, m.port, m.value, m.counter, m.faults)
};

// An absl::Status.
struct EncodedStatus {
  // It may be any of Abseil's codes. These are the ones that a client without Abseil tells apart.
  enum class Code : int32_t {
    kOk = 0,
    kInvalidArgument = 3,
    kNotFound = 5,
    kAlreadyExists = 6,
    kPermissionDenied = 7,
    kResourceExhausted = 8,
  };
  struct Payload {
    std::string name;
    std::string value;
    MADRIGAL_FIELDS(m.name, m.value)
  };
  Code code = Code::kOk;
  std::string message;
  std::vector<Payload> payloads;
  MADRIGAL_FIELDS(m.code, m.message, m.payloads)

  bool ok() const { return code == Code::kOk; }
};

}  // namespace madrigal::v1

namespace madrigal::internal {

using v1::EncodedStatus;

// An LMC has three bits, and libibumad holds a rate in 32.
template <>
inline bool IsPossible(const v1::PortAttributes& value) {
  return value.lmc <= 7 && value.rate_gbps >= 0 && value.rate_gbps <= UINT32_MAX;
}

// Ports are listed once each and in order, which also bounds their count.
template <>
inline bool IsPossible(const v1::CaAttributes& value) {
  return std::ranges::adjacent_find(value.ports, std::greater_equal(),
                                    &v1::PortAttributes::number) == value.ports.end();
}

}  // namespace madrigal::internal
