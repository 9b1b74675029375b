#include "madrigal/ca/server/client_agent.h"

#include "madrigal/al/provider/qp_number.h"
#include "madrigal/al/trace/internal/point.h"
#include "madrigal/ca/protocol/ping.h"
#include "madrigal/ca/remote/read_only.h"

namespace madrigal::daemon {
namespace {

using namespace internal;

// Each registration and each attachment takes something of the kernel's.
constexpr size_t kMethodRegistrationsMax = 256;
constexpr size_t kGroupsMax = 4096;
// Below this, retries would keep the daemon busy.
constexpr Duration kTimeoutMin = std::chrono::milliseconds(1);
constexpr Duration kReaderTimeoutMin = std::chrono::milliseconds(10);
constexpr uint32_t kReaderRetriesMax = 15;
constexpr Duration kLocalTimeout = std::chrono::seconds(1);

bool IsLocalDirectedRequest(const Packet& packet) {
  return IsDirected(packet.bytes) && !IsResponse(packet.bytes) &&
         packet.Get(DirectedHeader::kHopCount) == 0;
}

std::string_view HintForTaken(ManagementClass management_class) {
  if (IsSmpClass(management_class) || management_class == ManagementClass::kSubnetAdministration)
    return "; if that is the built-in manager, start the fabric with --sm none";
  return management_class == remote::kPingClass
             ? "; if that is the daemon, set ping = false in its configuration"
             : "";
}

absl::StatusOr<DatagramQp> OpenDatagramQp(ClientObject& client, const remote::OpenAgent& request) {
  if (client.outbox().read_only()) return remote::ReadOnlyError("a datagram QP");
  ASSIGN_OR_RETURN(const MadPool pool, MadPool::Create(HandleTo<Al>(client.ca().al())));
  ASSIGN_OR_RETURN(const PoolKey key, PoolKey::Create(pool, HandleTo<Pd>(client)));
  return DatagramQp::Create(key, request.port,
                            {.q_key = request.keys.q_key, .p_key = request.keys.p_key});
}

}  // namespace

absl::StatusOr<std::pair<ClientAgent*, Handle>> ClientAgent::Open(
    ClientObject& client, const remote::OpenAgent& request) {
  TRACE_CALL(kCa);
  if (request.type == QpType::kDatagram) {
    ASSIGN_OR_RETURN(const DatagramQp qp, OpenDatagramQp(client, request));
    auto& object = ObjectOf<DatagramQpObject>(qp);
    ClientAgent& agent = Make<ClientAgent>(object.shared(), client, request);
    agent.datagram_qp_ = &object;
    return std::pair<ClientAgent*, Handle>(&agent, qp);
  }
  if (request.type != QpType::kSmi && request.type != QpType::kGsi)
    return absl::InvalidArgumentError("there is no such type of QP");
  ASSIGN_OR_RETURN(std::unique_ptr<Channel> channel,
                   client.ca().OpenSpecialChannel(request.port, request.type));
  auto& qp = Make<SharedQpObject, Object>(client, request.port, request.type, std::move(channel));
  return std::pair(&Make<ClientAgent>(qp, client, request), HandleTo<Handle>(qp));
}

ClientAgent::ClientAgent(SharedQpObject& qp, ClientObject& client, const remote::OpenAgent& request)
    : Dispatcher(qp, "Agent"),
      client_(client),
      request_(request),
      tid_stamp_(capabilities().tid_stamp) {}

uint32_t ClientAgent::qp_number() const {
  return datagram_qp_ != nullptr ? datagram_qp_->channel().number()
                                 : SpecialQpNumber(request_.type);
}

absl::Status ClientAgent::Accept(const remote::Send& send) {
  TRACE_CALL(kCa);
  const Packet first = Packet::FromBytes(send.mad);
  ASSIGN_OR_RETURN(AgentSend::Plan plan, MakePlan(send, first));
  if (client_.outbox().read_only()) RETURN_IF_ERROR(AdmitReader(plan, first));
  const TransferKey key = TransferKey::OfSent(first.bytes, plan.to);
  // The segments and ACKs of a client's own RMPP all have one TID.
  if ((request_.reassembles || !IsRmpp(first.bytes)) && sends_.contains(key))
    return absl::InvalidArgumentError("a send with the same TID and class is still pending");
  if (!plan.by_rmpp && plan.timeout == Duration::zero()) {
    RETURN_IF_ERROR(Send({first.bytes, plan.to}));
    ReportDone(send.tid_low, absl::OkStatus());
  } else {
    const ByteView message = plan.by_rmpp ? send.mad : first.bytes;
    RETURN_IF_ERROR(quota().Admit(message.size()));
    const auto entry = sends_.emplace(std::piecewise_construct, std::tuple(key),
                                      std::forward_as_tuple(*this, message, plan));
    if (absl::Status status = entry->second.Start(); !status.ok()) {
      sends_.erase(entry);
      return status;
    }
  }
  ++client_.outbox().traffic().sent;
  return absl::OkStatus();
}

void ClientAgent::CancelRequests(TidLow tid_low) {
  // By sending and cancelling, a client that may only read must not get past the rate that its
  // shortest timeout allows.
  const bool is_paced = client_.outbox().read_only();
  for (auto entry = FirstSendWith(tid_low); entry != sends_.end() && entry->first.tid == tid_low;) {
    if (!entry->first.ours) {
      ++entry;
    } else if (is_paced && entry->second.has_slots()) {
      (entry++)->second.EndQuietlyAfter(kReaderTimeoutMin);
    } else {
      entry = sends_.erase(entry);
    }
  }
}

absl::StatusOr<AgentSend::Plan> ClientAgent::MakePlan(const remote::Send& send,
                                                      const Packet& first) {
  AgentSend::Plan plan{.to = FromV1(send.to),
                       .tid_low = send.tid_low,
                       .timeout = send.timeout,
                       .retries = send.retries,
                       .by_rmpp = request_.reassembles && IsRmpp(first.bytes)};
  const size_t size_min = plan.by_rmpp ? DataOffset(ClassOf(first.bytes)) : kRmppHeadersSize;
  const size_t size_max = plan.by_rmpp ? rmpp_options_.message_bytes_max : kMadSize;
  if (send.mad.size() < size_min || send.mad.size() > size_max) {
    return Error(Code::kInvalidArgument, "this MAD must have {} to {} bytes, not {}", size_min,
                 size_max, send.mad.size());
  }
  if (send.p_key_index && request_.type != QpType::kSmi) {
    const std::span<const uint16_t> table = client_.PKeysOf(request_.port, /*reread=*/false);
    if (*send.p_key_index >= table.size())
      return Error(Code::kInvalidArgument, "the port has no P_Key at index {}", *send.p_key_index);
    plan.to.p_key = table[*send.p_key_index];
  }
  if (plan.timeout > Duration::zero()) {
    plan.timeout = std::max(plan.timeout, kTimeoutMin);
  } else if (IsLocalDirectedRequest(first)) {
    // The kernel asks the driver directly, so the response comes although nobody waits for it.
    plan.timeout = kLocalTimeout;
    plan.reports_expiry = false;
  }
  const Method method = MethodOf(first.bytes);
  plan.may_bring_a_table =
      request_.reassembles && (HasOui(ClassOf(first.bytes)) || method >= Method::kGetTable);
  return plan;
}

absl::Status ClientAgent::AdmitReader(AgentSend::Plan& plan, const Packet& first) {
  RETURN_IF_ERROR(remote::CheckOnlyReads(request_.type, first.bytes, plan.to));
  if (plan.timeout > Duration::zero()) {
    plan.timeout = std::max(plan.timeout, kReaderTimeoutMin);
    plan.retries = std::min(plan.retries, kReaderRetriesMax);
    return absl::OkStatus();
  }
  // No limit on requests in flight holds such a packet back. Only a client's own RMPP needs any,
  // and about one for each that it receives.
  if (request_.reassembles || !IsRmpp(first.bytes) || reader_credit_ == 0)
    return remote::ReadOnlyError("a request that waits for no response");
  --reader_credit_;
  return absl::OkStatus();
}

absl::Status ClientAgent::AddRegistration(const internal::MethodRegistration& registration) {
  if (client_.outbox().read_only()) return remote::ReadOnlyError("answering requests");
  if (method_registration_count_ == kMethodRegistrationsMax)
    return Error(Code::kResourceExhausted, "a queue pair may have {} responders",
                 kMethodRegistrationsMax);
  const absl::Status status = RegisterMethods(*this, registration);
  if (absl::IsAlreadyExists(status))
    return Error(Code::kAlreadyExists, "{}{}", Message(status),
                 HintForTaken(ManagementClass{registration.management_class}));
  RETURN_IF_ERROR(status);
  ++method_registration_count_;
  return absl::OkStatus();
}

void ClientAgent::RemoveRegistration(const internal::MethodRegistration& registration) {
  if (UnregisterMethods(registration)) --method_registration_count_;
}

absl::Status ClientAgent::SetAttached(const Gid& group, Lid lid, bool attached) {
  if (datagram_qp_ == nullptr)
    return absl::InvalidArgumentError("only a datagram QP can be attached to a group");
  if (!attached) {
    datagram_qp_->Detach(group, lid);
    return absl::OkStatus();
  }
  if (datagram_qp_->group_count() >= kGroupsMax)
    return Error(Code::kResourceExhausted, "a queue pair may be in {} groups", kGroupsMax);
  return datagram_qp_->Attach(group, lid);
}

uint16_t ClientAgent::IndexOf(uint16_t p_key) const {
  // Only libibumad's callers want it.
  if (request_.type == QpType::kSmi || !client_.outbox().diverted()) return 0;
  return IndexOfPKey(std::bind_front(&ClientObject::PKeysOf, &client_, request_.port), p_key)
      .value_or(0);
}

void ClientAgent::Deliver(const Incoming& incoming) {
  if (IsResponse(incoming.packet)) tid_stamp_ = Read(incoming.packet, Header::kTid) >> 32;
  // An ACK for this packet, and some to repeat if the next is lost.
  if (IsRmpp(incoming.packet)) reader_credit_ = std::min(reader_credit_ + 2, kReaderCreditMax);
  const bool reassembled = incoming.reassembled != nullptr;
  client_.outbox().Deliver(
      {request_.id, ToV1(incoming.from), IndexOf(incoming.from.p_key),
       reassembled ? ByteView(*incoming.reassembled) : incoming.packet.first(incoming.size)},
      reassembled);
}

void ClientAgent::ReportExpiry(ByteView mad, const Address& to) {
  Packet packet = Packet::FromBytes(mad);
  if (!IsResponse(packet.bytes))
    packet.Set(Header::kTid, tid_stamp_ << 32 | TidLowOf(packet.bytes));
  client_.outbox().Deliver(remote::Expired{request_.id, ToV1(to), IndexOf(to.p_key),
                                           ByteView(packet.bytes).first(kCommonHeaderSize)});
}

void ClientAgent::ReportDone(TidLow tid_low, const absl::Status& status) {
  if (tid_low != 0)
    client_.outbox().Tell(remote::SendDone{request_.id, tid_low, remote::EncodeStatus(status)});
}

void ClientAgent::Erase(const AgentSend& send) {
  auto entry = sends_.lower_bound(send.key());
  while (&entry->second != &send) ++entry;
  sends_.erase(entry);
}

TidHolder* ClientAgent::FindRequester(ByteView response) {
  const TransferKey key = TransferKey::OfReceived(response, {});
  const auto oldest = sends_.lower_bound(key);
  const bool waits = oldest != sends_.end() && oldest->first == key &&
                     oldest->second.AwaitsResponse(key.management_class);
  return waits ? &oldest->second : nullptr;
}

auto ClientAgent::FirstSendWith(TidLow tid_low) -> Sends::iterator {
  return sends_.lower_bound(TransferKey::OfSent(Packet().Set(Header::kTid, tid_low).bytes, {}));
}

TidHolder* ClientAgent::HolderOf(TidLow tid_low) {
  for (auto entry = FirstSendWith(tid_low); entry != sends_.end() && entry->first.tid == tid_low;
       ++entry) {
    if (entry->second.AwaitsResponse(entry->first.management_class)) return &entry->second;
  }
  return nullptr;
}

void ClientAgent::RouteRmpp(const Incoming& incoming) {
  if (request_.reassembles) return Dispatcher::RouteRmpp(incoming);
  // The first segment of a response ends its request, and the rest arrive unmatched.
  if (IsResponse(incoming.packet) && FindRequester(incoming.packet) == nullptr) {
    Deliver(incoming);
  } else {
    Route(incoming);
  }
}

std::string ClientAgent::Details() const {
  return fmt::format("{} registered, {} pending", method_registration_count_, sends_.size());
}

void ClientAgent::OnDestroying() {
  sends_.clear();
  RemoveClient(*this);
  Dispatcher::OnDestroying();
}

}  // namespace madrigal::daemon
