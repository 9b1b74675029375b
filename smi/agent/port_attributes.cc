// The agent's handlers for the attributes of a port.

#include "madrigal/smi/agent/request.h"

namespace madrigal::internal {
namespace {

// In these, 0 means no change and all ones means everything that is supported.
struct EnabledField {
  const PortInfo::F<uint8_t>& enabled;
  const PortInfo::F<uint8_t>& supported;
  bool can_be_disabled = false;  // By the value below all ones.

  uint8_t all() const { return static_cast<uint8_t>((1U << enabled.width) - 1); }
};

constexpr EnabledField kEnabledFields[] = {
    {PortInfo::kLinkWidthEnabled, PortInfo::kLinkWidthSupported},
    {PortInfo::kLinkSpeedEnabled, PortInfo::kLinkSpeedSupported},
    {PortInfo::kLinkSpeedExtEnabled, PortInfo::kLinkSpeedExtSupported, true},
    {PortInfo::kLinkSpeedExt2Enabled, PortInfo::kLinkSpeedExt2Supported, true},
};

bool ApplyEnabled(const EnabledField& field, const PortInfo& wanted, PortInfo& info) {
  const uint8_t value = wanted.Get(field.enabled);
  const uint8_t supported = info.Get(field.supported);
  const bool disables = field.can_be_disabled && value == field.all() - 1;
  if (value == field.all()) {
    info.Set(field.enabled, supported);
  } else if (value != 0) {
    info.Set(field.enabled, value);
  }
  return value == field.all() || disables || (value & ~supported) == 0;
}

// IBA 7.2.7. Only training leads to Init, and each later state follows the one before it.
bool ApplyStates(const PortInfo& wanted, PortInfo& info) {
  const PortState state = wanted.Get(PortInfo::kState);
  const PortState current = info.Get(PortInfo::kState);
  const PhysicalState physical = wanted.Get(PortInfo::kPhysicalState);
  const PhysicalState after_down = wanted.Get(PortInfo::kLinkDownDefaultState);
  if (physical > PhysicalState::kDisabled || after_down > PhysicalState::kPolling) return false;
  if (after_down != PhysicalState::kNoChange) info.Set(PortInfo::kLinkDownDefaultState, after_down);
  if (state <= PortState::kDown) return true;
  if (physical != PhysicalState::kNoChange || state == PortState::kInit ||
      state > PortState::kActive) {
    return false;
  }
  info.Set(PortInfo::kState, state);
  return state == current || Raw(state) == Raw(current) + 1;
}

template <typename... Fields>
void Copy(const PortInfo& from, PortInfo& to, const Fields&... fields) {
  (to.Set(fields, from.Get(fields)), ...);
}

bool ApplyEndPortFields(const PortInfo& wanted, PortInfo& info) {
  Copy(wanted, info, PortInfo::kMKey, PortInfo::kGidPrefix, PortInfo::kLid, PortInfo::kSmLid,
       PortInfo::kMKeyLeasePeriod, PortInfo::kMKeyProtectBits, PortInfo::kLmc, PortInfo::kSmSl,
       PortInfo::kInitTypeReply, PortInfo::kMulticastPKeyTrapSuppression, PortInfo::kSubnetTimeout);
  for (const auto* counter :
       {&PortInfo::kMKeyViolations, &PortInfo::kPKeyViolations, &PortInfo::kQKeyViolations}) {
    if (wanted.Get(*counter) == 0) info.Set(*counter, 0);
  }
  return info.Get(PortInfo::kLid) <= kLastUnicastLid &&
         info.Get(PortInfo::kSmLid) <= kLastUnicastLid;
}

bool ApplyLinkFields(const PortInfo& wanted, PortInfo& info) {
  Copy(wanted, info, PortInfo::kVlHighLimit, PortInfo::kVlStallCount, PortInfo::kHoqLife,
       PortInfo::kPartitionEnforcementInbound, PortInfo::kPartitionEnforcementOutbound,
       PortInfo::kLocalPhysicalErrorThreshold, PortInfo::kOverrunErrorThreshold);
  if (wanted.Get(PortInfo::kNeighborMtu) != Mtu::kNoChange)
    Copy(wanted, info, PortInfo::kNeighborMtu);
  if (wanted.Get(PortInfo::kOperationalVls) != 0) Copy(wanted, info, PortInfo::kOperationalVls);
  return info.Get(PortInfo::kNeighborMtu) <= info.Get(PortInfo::kMtuCap) &&
         info.Get(PortInfo::kOperationalVls) <= info.Get(PortInfo::kVlCap) &&
         std::ranges::all_of(kEnabledFields, [&](const EnabledField& field) {
           return ApplyEnabled(field, wanted, info);
         });
}

// Changes nothing unless all of it is valid.
bool SetPortInfo(const SmaRequest& request, PortNumber number) {
  const auto wanted = PortInfo::FromBytes(request.data);
  PortInfo info = request.node.ports[number].info;
  const bool is_end_port = request.node.EndPortNumber(number) == number;
  if (!ApplyStates(wanted, info) || !ApplyLinkFields(wanted, info) ||
      (is_end_port && !ApplyEndPortFields(wanted, info))) {
    return false;
  }
  const PhysicalState physical = wanted.Get(PortInfo::kPhysicalState);
  if (number != 0 &&
      (physical != PhysicalState::kNoChange || wanted.Get(PortInfo::kState) == PortState::kDown)) {
    request.effects.retrain = number;
    request.effects.retrain_from = physical;
  }
  request.effects.client_reregister = is_end_port && wanted.Get(PortInfo::kClientReregister);
  request.node.ports[number].info = info;
  return true;
}

}  // namespace

MadStatus ServePortInfo(const SmaRequest& request) {
  const std::optional<PortNumber> number =
      request.NamedPort(request.modifier & ~PortInfo::kExtendedSpeedsModifier);
  if (!number) return MadStatus::kBadValue;
  // Even a refused Set is answered with what the port holds, since a manager reads its state from
  // that.
  const bool valid = !request.is_set || SetPortInfo(request, *number);
  PortInfo info = request.node.ports[*number].info;
  info.Set(PortInfo::kLocalPort, request.arrival_port)
      .Set(PortInfo::kClientReregister, request.effects.client_reregister);
  if (!request.may_see_key) info.Set(PortInfo::kMKey, 0);
  request.Answer(info.bytes);
  return valid ? MadStatus::kOk : MadStatus::kBadValue;
}

MadStatus ServePortInfoExtended(const SmaRequest& request) {
  const uint16_t capabilities =
      request.node.EndPort(request.arrival_port).info.Get(PortInfo::kCapabilityMask2);
  if ((capabilities & PortInfo::kHasPortInfoExtended) == 0) return MadStatus::kBadAttribute;
  const std::optional<PortNumber> number = request.NamedPort(request.modifier);
  if (!number) return MadStatus::kBadValue;
  // Error correction is not modelled. Except in a snapshot, a capability mask of zero says so.
  return request.Answer(request.node.ReadBlock({PortInfoExtended::kId, *number}));
}

MadStatus ServeMlnxExtPortInfo(const SmaRequest& request) {
  const std::optional<PortNumber> number = request.NamedPort(request.modifier);
  if (!number) return MadStatus::kBadValue;
  if (request.is_set) {
    PortData& port = request.node.ports[*number];
    const uint8_t wanted =
        MlnxExtPortInfo::FromBytes(request.data).Get(MlnxExtPortInfo::kLinkSpeedEnabled);
    port.fdr10_enabled = port.fdr10_supported && (wanted & MlnxExtPortInfo::kFdr10) != 0;
  }
  return request.Answer(request.node.MellanoxInfoOf(*number).bytes);
}

}  // namespace madrigal::internal
