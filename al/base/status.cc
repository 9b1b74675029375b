#include "madrigal/al/base/status.h"

#include <system_error>

namespace madrigal::internal {

absl::Status FormatError(Code code, fmt::string_view format, fmt::format_args arguments) {
  return {code, fmt::vformat(format, arguments)};
}

absl::Status SystemError(int error_number, std::string_view what) {
  const Code code = error_number == 0 ? Code::kUnknown : absl::ErrnoToStatusCode(error_number);
  return Error(code, "{}: {}", what, std::generic_category().message(error_number));
}

absl::Status WithContext(std::string_view context, const absl::Status& status) {
  if (status.ok()) return status;
  absl::Status wrapped = Error(status.code(), "{}: {}", context, Message(status));
  status.ForEachPayload(
      [&](absl::string_view name, const absl::Cord& value) { wrapped.SetPayload(name, value); });
  return wrapped;
}

std::string Message(const absl::Status& status) { return std::string(status.message()); }

}  // namespace madrigal::internal
