#include "madrigal/mad/internal/response_error.h"

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/mad/wire/internal/describe.h"
#include "madrigal/mad/wire/internal/rules.h"

namespace madrigal::internal {
namespace {

constexpr std::string_view kNotRecorded = "is not in the recording";
constexpr absl::string_view kStatusPayload = "madrigal/mad_status";
constexpr absl::string_view kNeverRequestedPayload = "madrigal/never_requested";

Code CodeFor(ManagementClass management_class, MadStatus status) {
  const MadStatus common{static_cast<uint8_t>(Raw(status))};
  if (common == MadStatus::kBadValue) return Code::kInvalidArgument;
  if (common == MadStatus::kBadVersion || common == MadStatus::kBadMethod ||
      common == MadStatus::kBadAttribute) {
    return Code::kUnimplemented;
  }
  if (common != MadStatus::kOk) return Code::kUnavailable;
  if (management_class != ManagementClass::kSubnetAdministration) return Code::kUnknown;
  switch (status) {
    case MadStatus::kSaNoResources:
      return Code::kResourceExhausted;
    case MadStatus::kSaNoRecords:
      return Code::kNotFound;
    case MadStatus::kSaDenied:
      return Code::kPermissionDenied;
    default:
      return Code::kInvalidArgument;
  }
}

}  // namespace

absl::Status ResponseError(ByteView request, const Address& to, MadStatus status) {
  absl::Status error = Error(CodeFor(ClassOf(request), status), "{} answered {} with {}",
                             DescribeTarget(request, to), DescribeOperation(request),
                             DescribeStatus(ClassOf(request), status));
  error.SetPayload(kStatusPayload, absl::Cord(absl::string_view(std::to_string(Raw(status)))));
  return error;
}

std::optional<MadStatus> StatusCarriedBy(const absl::Status& error) {
  const auto payload = error.GetPayload(kStatusPayload);
  if (!payload) return std::nullopt;
  return static_cast<MadStatus>(ParseNumber(std::string(*payload)).value_or(0));
}

bool CameFromTheFabric(const absl::Status& error) {
  return absl::IsDeadlineExceeded(error) || absl::IsDataLoss(error) || absl::IsAborted(error) ||
         StatusCarriedBy(error).has_value();
}

absl::Status NotRecorded(std::string_view what) {
  return Error(Code::kFailedPrecondition, "{} {}", what, kNotRecorded);
}

bool IsNotRecorded(const absl::Status& error) {
  return absl::IsFailedPrecondition(error) && Message(error).ends_with(kNotRecorded);
}

absl::Status NeverRequested() {
  absl::Status error = NotRecorded("this request");
  error.SetPayload(kNeverRequestedPayload, absl::Cord());
  return error;
}

bool WasNeverRequested(const absl::Status& error) {
  return error.GetPayload(kNeverRequestedPayload).has_value();
}

}  // namespace madrigal::internal
