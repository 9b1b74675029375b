#include "madrigal/tools/cli/ibportstate/port_request.h"

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/tools/cli/stock/stock_session.h"

namespace madrigal::cli {

using namespace internal;

namespace {

constexpr PortAction kPortActions[] = {{"query"},
                                       {"enable", {}, PhysicalState::kPolling},
                                       {"on", {}, PhysicalState::kPolling},
                                       {"reset", {}, PhysicalState::kPolling},
                                       {"disable", {}, PhysicalState::kDisabled},
                                       {"off", {}, PhysicalState::kDisabled},
                                       {"down", PortState::kDown},
                                       {"arm", PortState::kArmed},
                                       {"active", PortState::kActive}};

struct PortSetting {
  std::string_view name;
  std::optional<uint64_t> PortRequest::* value;
  uint64_t least;
  uint64_t most;
  std::optional<uint64_t> besides{};  // One more value, beyond that range.
};

constexpr PortSetting kPortSettings[] = {{"speed", &PortRequest::speed, 0, 15},
                                         {"espeed", &PortRequest::extended_speed, 0, 31},
                                         {"fdr10", &PortRequest::fdr10, 0, 1},
                                         {"width", &PortRequest::width, 0, 31, 255},
                                         {"vls", &PortRequest::vls, 1, 5},
                                         {"mtu", &PortRequest::mtu, 1, 5},
                                         {"lid", &PortRequest::lid, 1, Raw(kLastUnicastLid)},
                                         {"smlid", &PortRequest::sm_lid, 1, Raw(kLastUnicastLid)},
                                         {"lmc", &PortRequest::lmc, 0, 7},
                                         {"mkey", &PortRequest::m_key, 0, UINT64_MAX},
                                         {"mkeylease", &PortRequest::m_key_lease, 0, UINT16_MAX},
                                         {"mkeyprot", &PortRequest::m_key_protection, 0, 3}};

absl::StatusOr<uint64_t> NumberFor(const PortSetting& what, const std::string& text) {
  const std::optional<uint64_t> number = ParseCNumber(text);
  if (!number) {
    return UsageError(
        fmt::format("{} needs a number, not {}; nothing is changed", what.name, Quoted(text)));
  }
  if ((*number >= what.least && *number <= what.most) || number == what.besides) return *number;
  return Error(Code::kInvalidArgument, "{} needs a number from {} to {}{}, not {}", what.name,
               what.least, what.most, what.besides ? fmt::format(" or {}", *what.besides) : "",
               Quoted(text));
}

// Takes a setting and its value off the front of `words`.
absl::Status TakeSetting(std::span<const std::string>& words, PortRequest& request) {
  const auto* setting = std::ranges::find(kPortSettings, words[0], &PortSetting::name);
  if (setting == std::end(kPortSettings)) {
    return Error(Code::kInvalidArgument, "there is no operation {}; --help lists them",
                 Quoted(words[0]));
  }
  if (words.size() < 2) return Error(Code::kInvalidArgument, "{} needs a value", setting->name);
  if (request.*setting->value)
    return Error(Code::kInvalidArgument, "{} is given twice; nothing is changed", setting->name);
  ASSIGN_OR_RETURN(request.*setting->value, setting->value == &PortRequest::m_key
                                                ? ReadKey(words[1], "New M_Key: ")
                                                : NumberFor(*setting, words[1]));
  words = words.subspan(2);
  return absl::OkStatus();
}

template <typename Value>
void SetIfGiven(PortInfo& info, const Field<PortInfo, Value>& field,
                std::optional<uint64_t> value) {
  if (value) info.Set(field, static_cast<Value>(*value));
}

// A port may refuse a Set that holds no valid LID, so the stock tool sends an unlikely one.
void FillInLid(PortInfo& info, const Field<PortInfo, Lid>& field) {
  if (info.Get(field) == Lid{0} || info.Get(field) == kPermissiveLid) info.Set(field, Lid{0x1234});
}

}  // namespace

absl::StatusOr<PortRequest> PortRequest::Parse(std::span<const std::string> operands) {
  PortRequest request;
  ASSIGN_OR_RETURN(const uint64_t port, NumberFor({"PORT", nullptr, 0, UINT8_MAX}, operands[0]));
  request.port = static_cast<PortNumber>(port);
  bool has_action = false;
  for (std::span<const std::string> words = operands.subspan(1); !words.empty();) {
    const auto* action = std::ranges::find(kPortActions, words[0], &PortAction::name);
    if (action == std::end(kPortActions)) {
      RETURN_IF_ERROR(TakeSetting(words, request));
      continue;
    }
    if (std::exchange(has_action, true)) {
      return Error(Code::kInvalidArgument, "{} and {} cannot be done at once; give one of them",
                   request.action.name, action->name);
    }
    request.action = *action;
    words = words.subspan(1);
  }
  return request;
}

bool PortRequest::has_settings() const {
  return std::ranges::any_of(kPortSettings, [&](const PortSetting& setting) {
    return (this->*setting.value).has_value();
  });
}

PortInfo PortRequest::AppliedTo(PortInfo info) const {
  info.Set(PortInfo::kState, action.state).Set(PortInfo::kPhysicalState, action.physical_state);
  // IBA 14.2.5.6. In the enabled widths and speeds too, 0 changes nothing.
  SetIfGiven(info, PortInfo::kLinkWidthEnabled, width.value_or(0));
  SetIfGiven(info, PortInfo::kLinkSpeedEnabled, speed.value_or(0));
  SetIfGiven(info, PortInfo::kLinkSpeedExtEnabled, extended_speed.value_or(0));
  info.Set(PortInfo::kLinkSpeedExt2Enabled, 0);
  FillInLid(info, PortInfo::kLid);
  FillInLid(info, PortInfo::kSmLid);
  SetIfGiven(info, PortInfo::kOperationalVls, vls);
  SetIfGiven(info, PortInfo::kNeighborMtu, mtu);
  SetIfGiven(info, PortInfo::kLid, lid);
  SetIfGiven(info, PortInfo::kSmLid, sm_lid);
  SetIfGiven(info, PortInfo::kLmc, lmc);
  SetIfGiven(info, PortInfo::kMKey, m_key);
  SetIfGiven(info, PortInfo::kMKeyLeasePeriod, m_key_lease);
  SetIfGiven(info, PortInfo::kMKeyProtectBits, m_key_protection);
  return info;
}

}  // namespace madrigal::cli
