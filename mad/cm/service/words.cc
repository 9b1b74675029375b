#include "madrigal/mad/cm/service/words.h"

#include <absl/strings/cord.h>
#include <absl/strings/escaping.h>

#include "madrigal/al/base/status.h"
#include "madrigal/mad/wire/internal/describe.h"

namespace madrigal::internal {
namespace {

constexpr char kRejectDataPayload[] = "madrigal/reject_data";

absl::Status RejectionIn(const CmEvent& event) {
  const auto reason = static_cast<RejectReason>(event.status);
  if (reason == RejectReason::kInvalidServiceId) return absl::NotFoundError("nobody listens there");
  if (reason == RejectReason::kTimeout)
    return absl::DeadlineExceededError("the peer has given up waiting");
  const std::string data(event.private_data.begin(), event.private_data.end());
  const std::string unpadded = data.substr(0, data.find_last_not_of('\0') + 1);
  absl::Status status =
      unpadded.empty() ? Error(Code::kAborted, "rejected: {}", DescribeRejectReason(reason))
                       : Error(Code::kAborted, "rejected with \"{}\": {}",
                               absl::Utf8SafeCHexEscape(unpadded), DescribeRejectReason(reason));
  status.SetPayload(kRejectDataPayload, absl::Cord(unpadded));
  return status;
}

std::string CauseIn(const CmEvent& event) {
  return event.cause.empty() ? std::generic_category().message(-event.status) : event.cause;
}

}  // namespace

std::string HostText(const CmAddress& address) {
  const std::optional<uint32_t> ip = address.ipv4();
  if (!ip) return ToString(address.host);
  return fmt::format("{}.{}.{}.{}", *ip >> 24, *ip >> 16 & 0xFF, *ip >> 8 & 0xFF, *ip & 0xFF);
}

absl::Status FailureIn(const CmEvent& event) {
  using enum CmEvent::Kind;
  switch (event.kind) {
    case kAddressError:
    case kRouteError:
      return Error(Code::kUnavailable, "no path: {}", CauseIn(event));
    case kUnreachable:
      return absl::DeadlineExceededError("no answer");
    case kRejected:
      return RejectionIn(event);
    case kConnectError:
    case kDeviceRemoval:
      return absl::UnavailableError(CauseIn(event));
    default:
      return absl::OkStatus();
  }
}

std::optional<std::vector<uint8_t>> RejectDataIn(const absl::Status& failure) {
  const auto payload = failure.GetPayload(kRejectDataPayload);
  if (!payload) return std::nullopt;
  std::string data(*payload);
  data.resize(CmRej::kPrivateData.width / 8);
  return std::vector<uint8_t>(data.begin(), data.end());
}

}  // namespace madrigal::internal
