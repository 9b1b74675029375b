#include "madrigal/smi/subnet/formats/topology_file.h"

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/al/base/text_file.h"
#include "madrigal/al/trace/internal/point.h"
#include "madrigal/smi/subnet/formats/net_reader.h"
#include "madrigal/smi/subnet/formats/port_list_reader.h"

namespace madrigal::internal {
namespace {

// The first line that only one of the formats could hold decides.
bool IsPortList(std::string_view text) {
  while (!text.empty()) {
    const auto [line, rest] = SplitOnce(text, '\n');
    if (IsPortListLine(Trim(line))) return true;
    if (IsNodeHeader(Trim(line))) return false;
    text = rest;
  }
  return false;
}

}  // namespace

absl::StatusOr<SubnetMapBuilder> LoadTopology(const std::string& path) {
  ASSIGN_OR_RETURN(const std::string text, ReadTextFile(path, kTopologyBytesMax));
  return ParseTopology(path, text);
}

absl::StatusOr<SubnetMapBuilder> ParseTopology(std::string_view name, std::string_view text) {
  TRACE_CALL(kSmi);
  ParserState builder(name);
  RETURN_IF_ERROR(IsPortList(text) ? ReadPortList(text, builder) : ReadNetFile(text, builder));
  return std::move(builder).Finish();
}

}  // namespace madrigal::internal
