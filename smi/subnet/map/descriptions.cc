#include "madrigal/smi/subnet/map/descriptions.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "madrigal/al/base/scanner.h"
#include "madrigal/al/base/text.h"

namespace madrigal::internal {

std::optional<ManagedName> ManagedNameIn(std::string_view description) {
  Scanner scanner(Trim(description));
  const std::string_view system = Trim(scanner.Expect("MF0;").Until(":"));
  if (!scanner.ok() || system.empty()) return std::nullopt;
  const auto [model, place] = SplitOnce(scanner.rest(), '/');
  return ManagedName{system, model, place};
}

bool IsFactoryDescription(std::string_view description) {
  static constexpr std::string_view kStarts[] = {"HCA-",   "ConnectX", "QLogic",
                                                 "OpenIB", "mlx4_",    "mlx5_"};
  const std::string_view text = Trim(description);
  if (Has(text, "GUID=")) return false;  // QLogic's switches, with their slots.
  return text.empty() || Has(text, "Mellanox Technologies") ||
         std::ranges::any_of(kStarts,
                             [&](std::string_view start) { return text.starts_with(start); });
}

bool IsHost(const SubnetNode& node) {
  return !node.is_switch() && !Has(node.description, "Aggregation Node");
}

bool IsPlainName(std::string_view name) {
  const auto is_alphanumeric = [](char character) {
    return absl::ascii_isalnum(static_cast<uint8_t>(character));
  };
  return !name.empty() && is_alphanumeric(name[0]) &&
         std::ranges::all_of(name, [&](char character) {
           return is_alphanumeric(character) || character == '-' || character == '_' ||
                  character == '.';
         });
}

SubnetMap MapOfNames(const NameMap& names) {
  SubnetMap map;
  for (const auto& [guid, text] : names) map.nodes.push_back({.guid = guid, .description = text});
  return map;
}

std::string AdapterNameOf(const SubnetNode& node) {
  const std::string description = WithSingleSpaces(node.description);
  return std::string(SplitOnce(description, ' ').second);
}

}  // namespace madrigal::internal

namespace madrigal {

using namespace internal;

void ApplyNames(const NameMap& names, SubnetMap& map) {
  for (SubnetNode& node : map.nodes) {
    if (const auto name = names.find(node.guid); name != names.end())
      node.description = name->second;
  }
}

std::string ShortName(std::string_view description) {
  const std::optional<ManagedName> managed = ManagedNameIn(description);
  if (!managed) return WithSingleSpaces(description);
  if (managed->place.empty() || managed->place == "U1") return WithSingleSpaces(managed->system);
  return WithSingleSpaces(fmt::format("{}/{}", managed->system, managed->place));
}

std::optional<std::string> HostNameOf(const SubnetNode& node) {
  const std::vector<std::string_view> words = Words(node.description);
  if (node.type != NodeType::kCa || words.empty() || !IsPlainName(words[0]) ||
      words[0].starts_with("localhost") || IsFactoryDescription(node.description))
    return std::nullopt;
  return std::string(words[0]);
}

}  // namespace madrigal
