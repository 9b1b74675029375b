#include "madrigal/tools/replay/text/json_line.h"

#include <nlohmann/json.hpp>

namespace madrigal::replay {

std::map<std::string, std::string> MembersOfJson(std::string_view text) {
  const auto object = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
  std::map<std::string, std::string> members;
  if (!object.is_object()) return members;
  for (const auto& [key, value] : object.items()) {
    if (value.is_string()) members[key] = value.get<std::string>();
    if (value.is_number_unsigned()) members[key] = std::to_string(value.get<uint64_t>());
    if (!value.is_array()) continue;
    std::string& bytes = members[key];
    for (const auto& byte : value) {
      if (byte.is_number_unsigned()) bytes += static_cast<char>(byte.get<uint8_t>());
    }
  }
  return members;
}

}  // namespace madrigal::replay
