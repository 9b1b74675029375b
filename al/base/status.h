// Making and passing on errors.
#pragma once

#include <string_view>
#include <utility>

#include <absl/status/status.h>
#include <absl/status/statusor.h>
#include <fmt/format.h>

#define RETURN_IF_ERROR(expression)                           \
  do {                                                        \
    if (absl::Status failure = (expression); !failure.ok()) { \
      return failure;                                         \
    }                                                         \
  } while (false)

#define MADRIGAL_PASTE_NOW(left, right) left##right
#define MADRIGAL_PASTE(left, right) MADRIGAL_PASTE_NOW(left, right)

// NOLINTBEGIN(bugprone-macro-parentheses): the target may be a declaration.
#define ASSIGN_OR_RETURN(target, ...)                             \
  auto MADRIGAL_PASTE(result_, __LINE__) = (__VA_ARGS__);         \
  if (!MADRIGAL_PASTE(result_, __LINE__).ok()) {                  \
    return std::move(MADRIGAL_PASTE(result_, __LINE__)).status(); \
  }                                                               \
  target = *std::move(MADRIGAL_PASTE(result_, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)

namespace madrigal::internal {

using Code = absl::StatusCode;

absl::Status FormatError(Code code, fmt::string_view format, fmt::format_args arguments);

template <typename... Arguments>
[[gnu::cold]] absl::Status Error(Code code, fmt::format_string<Arguments...> format,
                                 Arguments&&... arguments) {
#if FMT_VERSION >= 100000
  return FormatError(code, format.get(), fmt::make_format_args(arguments...));
#else
  return FormatError(code, format, fmt::make_format_args(arguments...));
#endif
}

// "WHAT: Permission denied", with the code that fits `error_number`.
absl::Status SystemError(int error_number, std::string_view what);

// "CONTEXT: the old message", keeping the code and the payloads.
absl::Status WithContext(std::string_view context, const absl::Status& status);

std::string Message(const absl::Status& status);

}  // namespace madrigal::internal
