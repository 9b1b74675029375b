#include "madrigal/tools/dropin/umad/open_port.h"

#include "madrigal/al/al.h"
#include "madrigal/mad/wire/rmpp.h"
#include "madrigal/tools/dropin/umad/buffer.h"
#include "madrigal/tools/dropin/umad/choice.h"

namespace madrigal::umad {
namespace {

using remote::RingTransport;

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

std::unique_ptr<RingTransport> OpenRingTransport(DaemonSession& session) {
  internal::Descriptor socket;
  internal::Descriptor file;
  if (!session.Call(remote::OpenDeliveries(), &socket) || !session.Call(remote::OpenRings(), &file))
    return nullptr;
  return RingTransport::Open(std::move(socket), file);
}

}  // namespace

std::shared_ptr<OpenPort> OpenPort::Open(const char* ca_name, int port_number) {
  std::unique_ptr<DaemonSession> session = DaemonSession::Open();
  if (session == nullptr) return nullptr;
  const std::optional<Choice> choice = Choose(*session, ca_name, port_number);
  std::unique_ptr<RingTransport> rings = choice ? OpenRingTransport(*session) : nullptr;
  if (!choice || rings == nullptr || !session->Call(remote::OpenCa{kCa, choice->adapter.name}))
    return nullptr;
  return std::make_shared<OpenPort>(std::move(session), choice->port.number, std::move(rings));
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
  const std::optional<remote::OpenAgent::Answer> opened = session_->Call(request);
  if (!opened) return Refuse(errno == EIO ? EPIPE : errno);
  const v1::MethodRegistration registration{attributes.mgmt_class, attributes.mgmt_class_version,
                                            HasOui(management_class) ? attributes.oui : 0,
                                            std::bitset<128>(attributes.method_mask[1]) << 64 |
                                                std::bitset<128>(attributes.method_mask[0])};
  if (attributes.mgmt_class != 0 && registration.methods.any() &&
      !session_->Call(remote::RegisterMethods{request.id, registration})) {
    const int cause = errno;
    session_->Call(remote::Close{request.id});
    return Refuse(cause);
  }
  agents_.set(free);
  prechecks_[free] =
      SendPrecheck(request.type, port_, session_->welcome().read_only ? 0 : opened->in_flight_max);
  agent = free;
  return true;
}

bool OpenPort::Unregister(uint32_t agent) {
  const std::lock_guard lock(agents_mutex_);
  if (agent >= agents_.size() || !agents_[agent]) return Refuse(EINVAL);
  agents_.reset(agent);
  prechecks_[agent] = {};
  return session_->Call(remote::Close{kFirstAgent + agent}).has_value();
}

bool OpenPort::Send(const ib_user_mad& header, ByteView mad) {
  // The daemon would hang up on a frame that is too long.
  const size_t size_max =
      session_->welcome().read_only ? remote::kReadOnlySendBytesMax : remote::kSendBytesMax;
  if (header.agent_id >= UMAD_CA_MAX_AGENTS || mad.size() > size_max) return Refuse(EINVAL);
  v1::Address to = ReadAddress(header.addr);
  to.q_key = kGsiQKey;  // The kernel ignores the caller's.
  const remote::Send send{.agent = kFirstAgent + header.agent_id,
                          .to = to,
                          .p_key_index = header.addr.pkey_index,
                          .timeout = std::chrono::milliseconds(header.timeout_ms),
                          .retries = header.retries,
                          .mad = mad};
  std::unique_lock lock(agents_mutex_);
  const bool is_sure = prechecks_[header.agent_id].Note(send);
  lock.unlock();
  if ((is_sure && rings_->Post(send)) || session_->Call(send)) return true;
  const int cause = errno == EPIPE ? EIO : errno;
  if (IsRequest(send) && send.timeout > Duration::zero()) NoteEnd(header.agent_id);
  return Refuse(cause);
}

void OpenPort::NoteEnd(uint32_t agent) {
  const std::scoped_lock lock(agents_mutex_);
  if (agent < prechecks_.size()) prechecks_[agent].NoteEnd();
}

bool OpenPort::Receive(ib_user_mad& header, int& length, bool may_spin) {
  int cause = 0;
  const auto take = [&](const RingTransport::Delivery& delivery) {
    const remote::Received& received = delivery.received;
    const ByteView mad = received.mad;
    const auto room = static_cast<size_t>(std::max(length, 0));
    if (mad.size() > room) cause = room < kMadSize ? EINVAL : ENOSPC;
    if (cause == EINVAL) return false;
    const bool has_expired = delivery.type == remote::Type::kExpired;
    header = {.agent_id = received.agent - kFirstAgent,
              .status = has_expired ? ETIMEDOUT : 0U,
              .length = static_cast<uint32_t>(sizeof(header) + mad.size()),
              .addr = WriteAddress(received.peer, received.p_key_index)};
    std::memcpy(&header + 1, mad.data(), cause == 0 ? mad.size() : kMadSize);
    length = static_cast<int>(mad.size());
    if (cause == 0 && EndsRequest(mad, has_expired)) NoteEnd(header.agent_id);
    return cause == 0;
  };
  return rings_->WithDelivery(may_spin, take) && (cause == 0 || Refuse(cause));
}

}  // namespace madrigal::umad
