// Logs that have a JSON object on each line.
#pragma once

#include <map>
#include <string>

namespace madrigal::replay {

// The object's members that are strings, numbers or arrays of bytes, which is how the journal
// writes a text with control characters. None if the text is no object.
std::map<std::string, std::string> MembersOfJson(std::string_view text);

}  // namespace madrigal::replay
