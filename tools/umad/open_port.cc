#include "madrigal/tools/umad/open_port.h"

#include <fcntl.h>
#include <sys/socket.h>

#include "madrigal/mad/wire/rmpp.h"
#include "madrigal/tools/umad/buffer.h"
#include "madrigal/tools/umad/choice.h"

namespace madrigal::umad {
namespace {

constexpr remote::ObjectId kCa = 1;
constexpr remote::ObjectId kFirstAgent = 2;
constexpr uint8_t kClassVersionEnd = 0x83;  // The size of the kernel's table.

bool Refuse(int error_number) {
  errno = error_number;
  return false;
}

// Class 0 registers nothing, but can send.
bool IsValid(const umad_reg_attr& attributes) {
  const ManagementClass management_class{attributes.mgmt_class};
  if (attributes.rmpp_version > 1) return false;
  if (attributes.mgmt_class == 0) return true;
  return (attributes.mgmt_class <= 0x4F || IsSmpClass(management_class)) &&
         attributes.mgmt_class_version < kClassVersionEnd &&
         (attributes.rmpp_version == 0 || HasRmpp(management_class)) &&
         (!HasOui(management_class) || (attributes.oui != 0 && attributes.oui <= 0xFF'FFFF));
}

}  // namespace

std::shared_ptr<OpenPort> OpenPort::Open(const char* ca_name, int port_number) {
  std::unique_ptr<Session> session = Session::Open();
  if (session == nullptr) return nullptr;
  const std::optional<Choice> choice = Choose(*session, ca_name, port_number);
  internal::Descriptor deliveries;
  if (!choice || !session->Call(remote::OpenDeliveries(), &deliveries) ||
      !session->Call(remote::OpenCa{kCa, choice->adapter.name}))
    return nullptr;
  if (fcntl(deliveries.get(), F_SETFL, O_NONBLOCK) != 0) return nullptr;
  return std::make_shared<OpenPort>(std::move(session), choice->port.number, std::move(deliveries));
}

// By a call, so that the methods are free when umad_close_port() returns. As with the kernel, a
// forked child that closes its copy leaves the parent's open.
OpenPort::~OpenPort() {
  if (getpid() == opener_ && !session_->HasEnded()) session_->Call(remote::Close{kCa});
}

bool OpenPort::Register(const umad_reg_attr& attributes, uint32_t& agent) {
  if (!IsValid(attributes)) return Refuse(EINVAL);
  const std::lock_guard lock(agents_mutex_);
  if (agents_.all()) return Refuse(ENOMEM);
  uint32_t free = 0;
  while (agents_[free]) ++free;
  const ManagementClass management_class{attributes.mgmt_class};
  const remote::OpenAgent request{
      kFirstAgent + free, kCa, port_, IsSmpClass(management_class) ? QpType::kSmi : QpType::kGsi,
      attributes.rmpp_version != 0 && (attributes.flags & UMAD_USER_RMPP) == 0};
  if (!session_->Call(request)) return Refuse(errno == EIO ? EPIPE : errno);
  const internal::Claim claim{attributes.mgmt_class, attributes.mgmt_class_version,
                              HasOui(management_class) ? attributes.oui : 0,
                              std::bitset<128>(attributes.method_mask[1]) << 64 |
                                  std::bitset<128>(attributes.method_mask[0])};
  if (attributes.mgmt_class != 0 && claim.methods.any() &&
      !session_->Call(remote::AddClaim{request.id, claim})) {
    const int cause = errno;
    session_->Call(remote::Close{request.id});
    return Refuse(cause);
  }
  agents_.set(free);
  agent = free;
  return true;
}

bool OpenPort::Unregister(uint32_t agent) {
  const std::lock_guard lock(agents_mutex_);
  if (agent >= agents_.size() || !agents_[agent]) return Refuse(EINVAL);
  agents_.reset(agent);
  return session_->Call(remote::Close{kFirstAgent + agent}).has_value();
}

bool OpenPort::Send(const ib_user_mad& header, ByteView mad) {
  // The daemon would hang up on a frame that is too long.
  const size_t size_max =
      session_->welcome().read_only ? remote::kReadOnlySendBytesMax : remote::kSendBytesMax;
  if (header.agent_id >= UMAD_CA_MAX_AGENTS || mad.size() > size_max) return Refuse(EINVAL);
  const remote::Send send{.agent = kFirstAgent + header.agent_id,
                          .to = ReadAddress(header.addr),
                          .p_key_index = header.addr.pkey_index,
                          .timeout = std::chrono::milliseconds(header.timeout_ms),
                          .retries = header.retries,
                          .mad = mad};
  return session_->Call(send) || Refuse(errno == EPIPE ? EIO : errno);
}

bool OpenPort::ReadAllButLastByte() {
  std::array<uint8_t, remote::FrameHeader::kSize> bytes{};
  const ssize_t count = recv(descriptor(), bytes.data(), bytes.size(), MSG_DONTWAIT);
  if (count < 0 && errno == EAGAIN) return false;
  if (count <= 0 || !ReadExactly(descriptor(), ByteSpan(bytes).subspan(static_cast<size_t>(count))))
    return Refuse(EIO);
  const remote::FrameHeader header = *remote::Decode<remote::FrameHeader>(bytes);
  head_bytes_.resize(header.size);
  if (header.size == 0 || !ReadExactly(descriptor(), ByteSpan(head_bytes_).first(header.size - 1)))
    return Refuse(EIO);
  head_ = header;
  return true;
}

bool OpenPort::Receive(ib_user_mad& header, int& length) {
  const std::lock_guard lock(receive_mutex_);
  if (!head_ && !ReadAllButLastByte()) return false;
  const std::optional<remote::Received> delivery = remote::Decode<remote::Received>(head_bytes_);
  if (!delivery) return Refuse(EIO);
  const ByteView mad = delivery->mad;
  const auto room = static_cast<size_t>(std::max(length, 0));
  if (room < std::min(mad.size(), kMadSize)) return Refuse(EINVAL);
  const bool fits = mad.size() <= room;
  header = {.agent_id = delivery->agent - kFirstAgent,
            .status = head_->type == remote::Type::kExpired ? ETIMEDOUT : 0U,
            .length = static_cast<uint32_t>(sizeof(header) + mad.size()),
            .addr = WriteAddress(delivery->peer, delivery->p_key_index)};
  if (fits) head_.reset();
  if (fits && !ReadExactly(descriptor(), ByteSpan(head_bytes_).last(1))) return Refuse(EIO);
  std::memcpy(&header + 1, mad.data(), fits ? mad.size() : kMadSize);
  length = static_cast<int>(mad.size());
  return fits || Refuse(ENOSPC);
}

}  // namespace madrigal::umad
