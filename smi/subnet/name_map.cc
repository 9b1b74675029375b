#include "madrigal/smi/subnet/name_map.h"

#include "madrigal/al/internal/scanner.h"
#include "madrigal/al/internal/status.h"
#include "madrigal/al/internal/text_file.h"

namespace madrigal::internal {

absl::StatusOr<NameMap> LoadNameMap(const std::string& path) {
  constexpr size_t kFileBytesMax = size_t{64} << 20;
  ASSIGN_OR_RETURN(const std::string text, ReadTextFile(path, kFileBytesMax));
  NameMap names;
  RETURN_IF_ERROR(ForEachLine(path, text, [&](std::string_view line, int /*number*/) {
    Scanner scanner(line);
    const std::optional<uint64_t> guid = scanner.Number();
    if (!guid) {
      if (line.starts_with('#') || IsPasteDebris(line)) return absl::OkStatus();
      return Error(Code::kInvalidArgument, "expected 0xGUID \"name\" in {}", Quoted(line));
    }
    const std::optional<std::string_view> quoted = scanner.Enclosed('"', '"');
    scanner.Skip("\"");
    const std::string_view name = quoted ? *quoted : Trim(SplitOnce(scanner.rest(), '#').first);
    // As with the stock tools, the first name given to a GUID stands.
    if (!name.empty()) names.emplace(Guid{*guid}, name);
    return absl::OkStatus();
  }));
  return names;
}

}  // namespace madrigal::internal
