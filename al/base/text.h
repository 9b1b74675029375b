// Small helpers for std::string_view, which Debian's Abseil does not accept.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace madrigal::internal {

std::string_view Trim(std::string_view text);
std::vector<std::string_view> Split(std::string_view text, char separator);
// The text before and after the first separator. Without one, all of it is before.
std::pair<std::string_view, std::string_view> SplitOnce(std::string_view text, char separator);
// The runs of text between spaces and tabs.
std::vector<std::string_view> Words(std::string_view text);
std::string Join(const std::vector<std::string>& parts, std::string_view separator);
bool EqualsIgnoringCase(std::string_view left, std::string_view right);

// The whole of `text` as a number: hexadecimal after "0x", otherwise in `base`.
std::optional<uint64_t> ParseNumber(std::string_view text, int base = 10);

// `text` with every byte outside printable ASCII written as \xNN, so that it is safe on a terminal
// and stays on one line.
std::string Escaped(std::string_view text);

// Escaped() text, made safe between the tags of HTML or XML and inside their quotes.
std::string Html(std::string_view text);

// A JSON string in ASCII, with its quotes. Bytes that are not UTF-8 become U+FFFD.
std::string JsonString(std::string_view text);

// "Label:.......value\n" as infiniband-diags prints it, with the value in column 34.
std::string DottedLine(std::string_view label, std::string_view value);
inline constexpr std::string_view kHiddenKey = "<not displayed>";

// A space for each byte that is not printable ASCII, which is how infiniband-diags shows names.
std::string CleanDescription(std::string description);

// A piece of users' input for an error message: escaped, quoted, and cut if it is long.
std::string Quoted(std::string_view text);

// "1 try", "3 tries".
std::string Counted(uint64_t count, std::string_view one, std::string_view several);

// "40 s", "12 min" or "3 h".
std::string Roughly(std::chrono::nanoseconds duration);

std::string WithSingleSpaces(std::string_view text);
// The form in which names are compared: in lower case, with single spaces.
std::string Folded(std::string_view name);
// The order in which people sort names, with "leaf2" before "leaf10".
bool IsBeforeByName(std::string_view one, std::string_view other);

}  // namespace madrigal::internal
