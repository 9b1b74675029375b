#include "madrigal/smi/subnet/map/descriptions.h"

#include <cstring>

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "madrigal/al/base/scanner.h"
#include "madrigal/al/base/text.h"

namespace madrigal::internal {
namespace {

std::string WithSingleSpaces(std::string_view text) {
  std::string result;
  for (const std::string_view word : Words(text)) {
    if (!result.empty()) result += ' ';
    result += word;
  }
  return result;
}

}  // namespace

std::optional<ManagedName> ManagedNameIn(std::string_view description) {
  Scanner scanner(Trim(description));
  const std::string_view system = Trim(scanner.Expect("MF0;").Until(":"));
  if (!scanner.ok() || system.empty()) return std::nullopt;
  const auto [model, place] = SplitOnce(scanner.rest(), '/');
  return ManagedName{system, model, place};
}

std::string Shortened(std::string_view description) {
  const std::optional<ManagedName> managed = ManagedNameIn(description);
  if (!managed) return WithSingleSpaces(description);
  if (managed->place.empty() || managed->place == "U1") return WithSingleSpaces(managed->system);
  return WithSingleSpaces(fmt::format("{}/{}", managed->system, managed->place));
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

std::optional<std::string> HostNameOf(const SubnetNode& node) {
  const std::vector<std::string_view> words = Words(node.description);
  if (node.type != NodeType::kCa || words.empty() || !IsPlainName(words[0]) ||
      words[0].starts_with("localhost") || IsFactoryDescription(node.description))
    return std::nullopt;
  return std::string(words[0]);
}

std::string AdapterNameOf(const SubnetNode& node) {
  const std::string description = WithSingleSpaces(node.description);
  return std::string(SplitOnce(description, ' ').second);
}

std::string Folded(std::string_view name) { return absl::AsciiStrToLower(WithSingleSpaces(name)); }

bool IsBeforeByName(std::string_view one, std::string_view other) {
  // A GUID's digits are one number.
  if (one.starts_with("0x") || other.starts_with("0x"))
    return std::pair(one.starts_with("0x"), one) < std::pair(other.starts_with("0x"), other);
  return strverscmp(std::string(one).c_str(), std::string(other).c_str()) < 0;
}

}  // namespace madrigal::internal
