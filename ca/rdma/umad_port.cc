#include "madrigal/ca/rdma/umad_port.h"

#include <fcntl.h>

#include "madrigal/al/base/descriptor.h"
#include "madrigal/al/base/status.h"
#include "madrigal/ca/port/causes.h"
#include "madrigal/mad/wire/internal/rules.h"

namespace madrigal::internal {
namespace {

std::optional<std::string> IssmPathOf(const DevicePort& device) {
  std::array<char, 256> path{};
  if (umad_get_issm_path(device.name.c_str(), device.number, path.data(), path.size()) != 0)
    return std::nullopt;
  return path.data();
}

// The issm path is the only name of the device that libibumad gives out.
std::string DeviceNodeOf(const DevicePort& device) {
  std::string node = IssmPathOf(device).value_or("its umad device");
  const size_t position = node.rfind("issm");
  return position == std::string::npos ? node : node.replace(position, 4, "umad");
}

absl::Status OpenError(const DevicePort& device, const std::string& name, int result,
                       int error_number) {
  if (result == -EOPNOTSUPP) {
    return DiagnosedError(Cause::kNoUmadModule,
                          "cannot open " + name + ": the ib_umad module is not loaded");
  }
  if (result != -EIO) {
    return DiagnosedError(Cause::kBrokenAdapter,
                          "cannot open " + name + ": the kernel gives it no umad device");
  }
  const std::string subject = fmt::format("cannot open {} for {}", DeviceNodeOf(device), name);
  if (error_number == ENOENT)
    return DiagnosedError(Cause::kNoDeviceNode, subject + ": the device node is missing");
  if (error_number == EACCES || error_number == EPERM)
    return DiagnosedError(Cause::kNoPermission, subject + ": permission denied");
  return SystemError(error_number, subject);
}

}  // namespace

absl::StatusOr<std::unique_ptr<UmadPort>> UmadPort::Open(const DevicePort& device) {
  const std::string name = fmt::format("{} port {}", device.name, device.number);
  const int id = umad_open_port(device.name.c_str(), device.number);
  if (id < 0) return OpenError(device, name, id, errno);
  // Or a child that outlives this process would keep its methods registered.
  fcntl(umad_get_fd(id), F_SETFD, FD_CLOEXEC);
  return std::make_unique<UmadPort>(id, name);
}

// The kernel would drop the agents with the descriptor, but ibsim would keep them.
UmadPort::~UmadPort() {
  for (const auto& [management_class, agent] : senders_)
    umad_unregister(id_, static_cast<int>(agent));
  for (const auto& [registration, agent] : responders_)
    umad_unregister(id_, static_cast<int>(agent));
  umad_close_port(id_);
}

absl::Status UmadPort::Send(UmadBuffer& buffer, Duration response_timeout) {
  ASSIGN_OR_RETURN(const uint32_t agent, SenderFor(buffer.mad()));
  const auto timeout_ms =
      static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(response_timeout).count());
  if (umad_send(id_, static_cast<int>(agent), buffer.raw(), kMadSize, timeout_ms, /*retries=*/0) ==
      0) {
    return absl::OkStatus();
  }
  const int error_number = errno;
  const absl::Status error = SystemError(error_number, "the kernel refused to send it on " + name_);
  // On RoCE, ETIMEDOUT means that the peer's MAC address was not found, not that a request timed
  // out.
  return error_number == EINVAL ? error : absl::UnavailableError(error.message());
}

int UmadPort::Receive(UmadBuffer& buffer, int timeout_ms) const {
  int length = kMadSize;
  if (umad_recv(id_, buffer.raw(), &length, timeout_ms) < 0) return errno != 0 ? errno : EIO;
  buffer.received_size = static_cast<size_t>(std::clamp<int>(length, 0, kMadSize));
  return 0;
}

absl::Status UmadPort::RegisterMethods(const MethodRegistration& registration) {
  ASSIGN_OR_RETURN(const uint32_t agent, Register(registration));
  responders_.emplace_back(registration, agent);
  return absl::OkStatus();
}

void UmadPort::UnregisterMethods(const MethodRegistration& registration) {
  std::erase_if(responders_, [&](const auto& responder) {
    if (responder.first == registration) umad_unregister(id_, static_cast<int>(responder.second));
    return responder.first == registration;
  });
}

// RMPP version 0 passes segments through untouched, on old kernels and on ibsim too.
absl::StatusOr<uint32_t> UmadPort::Register(const MethodRegistration& registration) const {
  const std::bitset<128> low_half(UINT64_MAX);
  umad_reg_attr attributes{.mgmt_class = registration.management_class,
                           .mgmt_class_version = registration.class_version,
                           .method_mask = {(registration.methods & low_half).to_ullong(),
                                           (registration.methods >> 64).to_ullong()},
                           .oui = registration.oui};
  uint32_t agent = 0;
  const int error_number = umad_register2(id_, &attributes, &agent);
  if (error_number == 0) return agent;
  const std::string subject =
      fmt::format("cannot register class {:#04x} on {}", registration.management_class, name_);
  if (error_number == EPROTONOSUPPORT && IsSmpClass(ManagementClass{registration.management_class}))
    return DiagnosedError(Cause::kNoQp0, name_ + " has no QP0, so it cannot send SMPs");
  if (error_number == EPROTONOSUPPORT)
    return Error(Code::kFailedPrecondition, "{}: it lacks that queue pair", subject);
  if (error_number == EINVAL && registration.methods.any()) {
    return Error(Code::kAlreadyExists,
                 "{}: the kernel or another program already takes one of these methods", subject);
  }
  return SystemError(error_number, subject);
}

absl::StatusOr<uint32_t> UmadPort::SenderFor(ByteView mad) {
  // Any class will do but the SA's and the CM's, whose requests newer kernels queue with no timer
  // running.
  const ManagementClass management_class =
      shares_sender_ && !IsSmpClass(ClassOf(mad)) ? ManagementClass::kPerformance : ClassOf(mad);
  if (const auto known = senders_.find(management_class); known != senders_.end())
    return known->second;
  const uint32_t oui = HasOui(management_class) ? Read(mad, VendorHeader::kOui) : 0;
  ASSIGN_OR_RETURN(const uint32_t agent,
                   Register({Raw(management_class), UsualClassVersion(management_class), oui}));
  return senders_[management_class] = agent;
}

absl::StatusOr<std::unique_ptr<ManagerRole>> OpenIssm(const DevicePort& device) {
  struct Issm : ManagerRole {
    Descriptor file;
  };
  const std::optional<std::string> path = IssmPathOf(device);
  if (!path)
    return Error(Code::kNotFound, "{} port {} has no issm device", device.name, device.number);
  auto role = std::make_unique<Issm>();
  role->file = Descriptor(open(path->c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (role->file.valid()) return role;
  if (errno == EAGAIN) return absl::AlreadyExistsError("the port has a subnet manager already");
  return SystemError(errno, "cannot open " + *path);
}

}  // namespace madrigal::internal
