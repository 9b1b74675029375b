// What the operands of ibportstate ask for, and the PortInfo that does it.
#pragma once

#include <optional>
#include <span>

#include <absl/status/statusor.h>

#include "madrigal/mad/wire/port_info.h"

namespace madrigal::cli {

struct PortAction {
  std::string_view name = "query";
  // In a Set, 0 leaves a state as it is.
  PortState state{};
  PhysicalState physical_state{};
};

struct PortRequest {
  // From the port number and the words after it. It prompts for an M_Key that is not a number.
  static absl::StatusOr<PortRequest> Parse(std::span<const std::string> operands);

  bool has_settings() const;
  bool has_key_settings() const { return m_key || m_key_lease || m_key_protection; }
  bool changes() const { return action.name != "query" || has_settings(); }
  bool disables() const { return action.physical_state == PhysicalState::kDisabled; }

  // What to send to a port that now has `info`.
  PortInfo AppliedTo(PortInfo info) const;

  PortNumber port = 0;
  PortAction action;
  std::optional<uint64_t> speed, extended_speed, fdr10, width, vls, mtu, lid, sm_lid, lmc;
  std::optional<uint64_t> m_key, m_key_lease, m_key_protection;
};

}  // namespace madrigal::cli
