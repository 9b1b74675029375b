#include "madrigal/smi/subnet/formats/gap_line.h"

#include "madrigal/al/base/scanner.h"
#include "madrigal/al/base/status.h"

namespace madrigal::internal {
namespace {

constexpr std::string_view kMarker = "Incomplete (v";
constexpr uint64_t kVersion = 1;
// Indexed by SubnetGap::Kind.
constexpr std::array<std::string_view, 3> kKindNames{"unknown-neighbor", "missing-attribute",
                                                     "duplicate-guid"};

std::optional<PortNumber> ReadPortNumber(Scanner& scanner) {
  const std::optional<uint64_t> number = ParseNumber(scanner.Enclosed('[', ']').value_or(""));
  if (!number || *number > UINT8_MAX) return std::nullopt;
  return static_cast<PortNumber>(*number);
}

}  // namespace

std::string FormatGapLine(const GapLine& line) {
  const SubnetGap& gap = line.gap;
  const std::string far = gap.kind == SubnetGap::Kind::kDuplicateGuid
                              ? fmt::format("{}[{}] ", ToString(gap.far_guid), gap.far_port)
                              : "";
  return fmt::format("# {}{}): {} \"{}\"[{}] {}\"{}\"\n", kMarker, kVersion,
                     kKindNames[Raw(gap.kind)], line.node_id, gap.port.port, far,
                     CleanDescription(gap.detail));
}

bool IsGapLine(std::string_view line) {
  Scanner scanner(line);
  return scanner.Skip("#") && scanner.Blanks().Skip(kMarker);
}

absl::StatusOr<GapLine> ParseGapLine(std::string_view line) {
  Scanner scanner(SplitOnce(line, '(').second);
  const std::optional<uint64_t> version = scanner.Skip("v") ? scanner.Number() : std::nullopt;
  if (version > kVersion) {
    return Error(Code::kUnimplemented,
                 "a newer Madrigal wrote this line, in version {}; this one reads up to {}",
                 version.value_or(0), kVersion);
  }
  scanner.Skip("):");
  const auto* kind = std::ranges::find(kKindNames, scanner.Word());
  const std::optional<std::string_view> id = scanner.Enclosed('"', '"');
  const std::optional<PortNumber> port = ReadPortNumber(scanner);
  const std::optional<uint64_t> far_guid = scanner.Number();
  const std::optional<PortNumber> far_port = far_guid ? ReadPortNumber(scanner) : 0;
  const std::string_view detail = scanner.rest();
  if (!version || kind == kKindNames.end() || !id || !port || !far_port || detail.size() < 2 ||
      detail.front() != '"' || detail.back() != '"') {
    return Error(Code::kInvalidArgument, "expected KIND \"NODE\"[PORT] \"DETAIL\" in {}",
                 Quoted(line));
  }
  return GapLine{*id,
                 {.kind = static_cast<SubnetGap::Kind>(kind - kKindNames.begin()),
                  .port = {.port = *port},
                  .detail = std::string(detail.substr(1, detail.size() - 2)),
                  .far_guid = Guid{far_guid.value_or(0)},
                  .far_port = *far_port}};
}

}  // namespace madrigal::internal
