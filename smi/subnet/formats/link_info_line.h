// One port in the output of iblinkinfo. By default a port is under its node's heading, and only an
// adapter's has a GUID. With -l both ends have GUIDs and descriptions:
//
//   [GUID] ["description"] LID PORT[  ] ==( 4X 10.0 Gbps Active/ LinkUp)==>
//       [GUID] LID PORT[  ] "description" ( Could be 14.0625 Gbps)
#pragma once

#include "madrigal/smi/subnet/formats/parser_state.h"

namespace madrigal::internal {

struct LinkInfoEnd {
  std::optional<Guid> guid;
  std::optional<std::string_view> description;
  uint64_t lid = 0;
  uint64_t port = 0;
};

struct LinkInfoLine {
  LinkInfoEnd near;
  std::optional<LinkInfoEnd> far;
  PortState state = PortState::kDown;
  std::optional<PhysicalState> physical_state;
  std::optional<LinkRate> rate;
  std::optional<LinkRate> best_rate;
};

bool IsLinkInfoLine(std::string_view line);
// The result points into `line`.
absl::StatusOr<LinkInfoLine> ParseLinkInfoLine(std::string_view line, ParserState& parser);

}  // namespace madrigal::internal
