#include "madrigal/ca/encoding/conversions.h"

#include <absl/strings/cord.h>

namespace madrigal::internal {
namespace {

// Whether the enumerators have the numbers 0, 1, 2 and so on.
constexpr bool CountsFromZero(auto... enumerators) {
  int expected = 0;
  return ((Raw(enumerators) == expected++) && ...);
}

static_assert(CountsFromZero(QpType::kSmi, QpType::kGsi, QpType::kDatagram));
static_assert(CountsFromZero(LinkLayer::kInfiniBand, LinkLayer::kEthernet));
static_assert(CountsFromZero(ChangeReports::kNone, ChangeReports::kKeysAndGuids,
                             ChangeReports::kAll));
static_assert(CountsFromZero(DeviceEvent::kPortChanged, DeviceEvent::kPortDown,
                             DeviceEvent::kClientReregister, DeviceEvent::kRemoved));
static_assert(remote::kSendBytesMax >= RmppOptions().message_bytes_max);

template <typename To>
To CopyMethodRegistration(const auto& value) {
  return {.management_class = value.management_class,
          .class_version = value.class_version,
          .oui = value.oui,
          .methods = value.methods};
}

template <typename To>
To CopySimFaults(const auto& value) {
  return {.loss_percent = value.loss_percent,
          .duplicate_percent = value.duplicate_percent,
          .reorder_percent = value.reorder_percent,
          .reorder_delay_max = value.reorder_delay_max,
          .delay_per_hop = value.delay_per_hop,
          .agent_delay = value.agent_delay,
          .agent_queue_max = value.agent_queue_max};
}

}  // namespace

v1::MethodRegistration ToV1(const MethodRegistration& value) {
  return CopyMethodRegistration<v1::MethodRegistration>(value);
}
MethodRegistration FromV1(const v1::MethodRegistration& value) {
  return CopyMethodRegistration<MethodRegistration>(value);
}

v1::SimFaults ToV1(const SimFaults& value) { return CopySimFaults<v1::SimFaults>(value); }
SimFaults FromV1(const v1::SimFaults& value) { return CopySimFaults<SimFaults>(value); }

remote::ChangeFabric ToMessage(const FabricChange& value) {
  return {.change = {.kind = Raw(value.kind),
                     .node = value.node,
                     .port = value.port,
                     .value = value.value,
                     .counter = value.counter,
                     .faults = ToV1(value.faults)},
          .other_node = value.other_node,
          .other_port = value.other_port,
          .percent = value.percent,
          .wait_percent = value.wait_percent};
}

FabricChange FromMessage(const remote::ChangeFabric& message) {
  const v1::FabricChange& value = message.change;
  return {.kind = FabricChange::Kind{value.kind},
          .node = value.node,
          .port = value.port,
          .value = value.value,
          .counter = value.counter,
          .faults = FromV1(value.faults),
          .other_node = message.other_node,
          .other_port = message.other_port,
          .percent = message.percent,
          .wait_percent = message.wait_percent};
}

v1::SaOptions ToV1(const SaOptions& value) {
  v1::SaOptions result{.sm_key = value.sm_key,
                       .timeout = value.send.timeout,
                       .timeout_max = value.send.timeout_max,
                       .retries = value.send.retries,
                       .restore_jitter_max = value.restore_jitter_max};
  if (value.sa_address) result.sa_address = ToV1(*value.sa_address);
  return result;
}

SaOptions FromV1(const v1::SaOptions& value) {
  SaOptions result{.sm_key = value.sm_key,
                   .send = {.timeout = value.timeout,
                            .timeout_max = value.timeout_max,
                            .retries = value.retries},
                   .restore_jitter_max = value.restore_jitter_max};
  if (value.sa_address) result.sa_address = FromV1(*value.sa_address);
  return result;
}

EncodedStatus EncodeStatus(const absl::Status& status) {
  EncodedStatus encoded{static_cast<EncodedStatus::Code>(status.code()),
                        std::string(status.message())};
  status.ForEachPayload([&](absl::string_view name, const absl::Cord& value) {
    encoded.payloads.push_back({std::string(name), std::string(value)});
  });
  return encoded;
}

absl::Status ToStatus(const EncodedStatus& encoded) {
  absl::Status status(static_cast<absl::StatusCode>(encoded.code), encoded.message);
  for (const EncodedStatus::Payload& payload : encoded.payloads)
    status.SetPayload(payload.name, absl::Cord(payload.value));
  return status;
}

}  // namespace madrigal::internal
