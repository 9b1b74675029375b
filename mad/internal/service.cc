#include "madrigal/mad/internal/service.h"

#include "madrigal/al/trace/internal/point.h"
#include "madrigal/mad/wire/internal/rules.h"

namespace madrigal::internal {
namespace {

// A longer wait is a mistake, and sums of these cannot overflow the clock.
constexpr Duration kTimeoutMax = std::chrono::hours(24);
// With its segments' headers, a message must fit in a 32-bit PayloadLength.
constexpr size_t kMessageBytesMax = size_t{1} << 31;

absl::Status CheckOptions(const MadServiceOptions& options, QpType qp_type) {
  const ManagementClass management_class = options.management_class;
  if (!IsSmpClass(management_class) &&
      (Raw(management_class) == 0 || Raw(management_class) > 0x4F)) {
    return Error(Code::kInvalidArgument, "{:#04x} is not a management class",
                 Raw(management_class));
  }
  if (IsSmpClass(management_class) != (qp_type == QpType::kSmi)) {
    return absl::InvalidArgumentError("the SMP classes, and only they, run on QP0");
  }
  if (HasOui(management_class) != (options.oui != 0) || options.oui > 0xFF'FFFF) {
    return absl::InvalidArgumentError("classes 0x30 to 0x4f, and only they, need a 24-bit OUI");
  }
  if (options.methods.empty() == static_cast<bool>(options.on_request)) {
    return absl::InvalidArgumentError("a responder needs both methods and on_request");
  }
  for (const Method method : options.methods) {
    if ((Raw(method) & kResponseBit) != 0) {
      return Error(Code::kInvalidArgument, "method {:#04x} is a response, not a request",
                   Raw(method));
    }
  }
  if (std::min(options.rmpp.ack_timeout, options.rmpp.idle_timeout) <= Duration::zero() ||
      std::max(options.rmpp.ack_timeout, options.rmpp.idle_timeout) > kTimeoutMax ||
      options.rmpp.message_bytes_max > kMessageBytesMax) {
    return absl::InvalidArgumentError(
        "RMPP timeouts must be above 0 and at most a day, and a message at most 2 GiB");
  }
  if (options.in_flight_max == size_t{0}) return absl::InvalidArgumentError("in_flight_max is 0");
  return absl::OkStatus();
}

// Two keep an agent busy, and leave room in its queue for another program's requests.
size_t UsualTargetWindow(ManagementClass management_class) {
  const bool agent_is_firmware = IsSmpClass(management_class) ||
                                 management_class == ManagementClass::kPerformance ||
                                 management_class == ManagementClass::kCongestionControl;
  return agent_is_firmware ? 2 : 0;
}

MadServiceOptions WithDefaults(MadServiceOptions options, const Capabilities& provider) {
  const ManagementClass management_class = options.management_class;
  options.class_version = options.class_version.value_or(UsualClassVersion(management_class));
  options.in_flight_max = options.in_flight_max.value_or(IsSmpClass(management_class) ? 16 : 256);
  options.in_flight_per_target_max = options.in_flight_per_target_max.value_or(
      provider.predates_target_windows ? 0 : UsualTargetWindow(management_class));
  return options;
}

}  // namespace

absl::Status ServiceObject::CheckArguments(QpObject& qp, const PoolKey& key,
                                           const MadServiceOptions& options) {
  RETURN_IF_ERROR(CheckOptions(options, qp.shared().type()));
  ASSIGN_OR_RETURN(const PoolKeyObject* key_object, Resolve<PoolKeyObject>(key, qp));
  if (&key_object->pd() != &qp.pd()) {
    return absl::InvalidArgumentError("the pool key belongs to another protection domain");
  }
  return absl::OkStatus();
}

absl::Status CheckSendOptions(const SendOptions& options) {
  if (options.timeout <= Duration::zero() || options.retries < 0 ||
      std::max(options.timeout, options.timeout_max) > kTimeoutMax) {
    return absl::InvalidArgumentError(
        "a timeout must be above 0 and at most a day, and retries at least 0");
  }
  return absl::OkStatus();
}

absl::StatusOr<MadService> ServiceObject::Create(QpObject& qp, const PoolKey& key,
                                                 MadServiceOptions options, Caller caller) {
  TRACE_CALL(kMad);
  RETURN_IF_ERROR(CheckArguments(qp, key, options));
  auto& service = Make<ServiceObject>(qp, key, std::move(options), caller);
  // Taken now, since `on_request` can run, and copy and drop a handle, while the provider waits.
  MadService handle = HandleTo<MadService>(service);
  if (absl::Status status = service.CallProvider([&] { return service.RegisterAllMethods(); });
      !status.ok()) {
    service.BeginDestroy();
    return status;
  }
  return handle;
}

ServiceObject::ServiceObject(QpObject& qp, PoolKey key, MadServiceOptions options, Caller caller)
    : Object("MadService", qp),
      provider_(qp.pd().ca().al().provider()),
      dispatcher_(&Dispatcher::Of(qp.shared())),
      key_(std::move(key)),
      options_(WithDefaults(std::move(options), dispatcher_->capabilities())),
      handler_caller_(caller),
      targets_(*options_.in_flight_per_target_max) {}

absl::Status ServiceObject::RegisterAllMethods() {
  if (options_.methods.empty()) return absl::OkStatus();
  MethodRegistration registration{Raw(options_.management_class), *options_.class_version,
                                  options_.oui};
  for (const Method method : options_.methods) registration.methods.set(Raw(method));
  if (IsSmpClass(options_.management_class)) {
    registration.management_class = Raw(ManagementClass::kSubnetLidRouted);
    RETURN_IF_ERROR(dispatcher_->RegisterMethods(*this, registration));
    if (!alive()) return DeadError();
    registration.management_class = Raw(ManagementClass::kSubnetDirected);
  }
  return dispatcher_->RegisterMethods(*this, registration);
}

absl::StatusOr<Mad> ServiceObject::NewMad(Method method, AttributeId attribute,
                                          uint32_t modifier) const {
  if (!alive()) return DeadError();
  absl::StatusOr<Mad> mad = ObjectOf<PoolKeyObject>(key_).TakeZeroed();
  if (!mad.ok()) return mad;
  mad->Set(Header::kBaseVersion, kBaseVersion)
      .Set(Header::kClass, options_.management_class)
      .Set(Header::kClassVersion, *options_.class_version)
      .Set(Header::kMethod, method)
      .Set(Header::kAttribute, attribute)
      .Set(Header::kModifier, modifier);
  if (options_.oui != 0) mad->Set(VendorHeader::kOui, options_.oui);
  return mad;
}

absl::StatusOr<SendId> ServiceObject::Request(Mad request, const Destination& to,
                                              const SendOptions& options,
                                              MadService::ResponseCallback&& done, Caller caller) {
  TRACE_CALL(kMad);
  if (!done) return absl::InvalidArgumentError("a request needs a callback");
  RETURN_IF_ERROR(CheckSendOptions(options));
  if (request && IsResponse(MadAccess::FirstPacket(request))) {
    return absl::InvalidArgumentError(
        "a response cannot be sent as a request; use Reply() or Send()");
  }
  ASSIGN_OR_RETURN(Transaction* const transaction,
                   Admit(std::move(request), to, options, {std::move(done), nullptr, caller}));
  if (targets_.Enter(*transaction)) StartOrQueue(*transaction);
  return transaction->id();
}

void ServiceObject::StartOrQueue(Transaction& request) {
  if (queued_.empty() && in_flight_count_ < *options_.in_flight_max &&
      dispatcher_->may_start_request()) {
    request.Start();
  } else {
    queued_.PushBack(request);
    AskForTurnIfReady();
  }
}

absl::StatusOr<SendId> ServiceObject::Send(Mad mad, const Destination& to,
                                           MadService::SendCallback done, Caller caller) {
  TRACE_CALL(kMad);
  ASSIGN_OR_RETURN(Transaction* const transaction,
                   Admit(std::move(mad), to, {}, {nullptr, std::move(done), caller}));
  if (options_.hold_back_repeats) open_requests_.NoteSent(transaction->packet(), transaction->to());
  transaction->Start();
  return transaction->id();
}

absl::StatusOr<SendId> ServiceObject::Reply(Mad request, MadStatus status,
                                            MadService::SendCallback done, Caller caller) {
  RETURN_IF_ERROR(CheckSendable(request));
  MakeResponse(MadAccess::FirstPacket(request), status);
  const Destination requester = request.source();
  return Send(std::move(request), requester, std::move(done), caller);
}

absl::Status ServiceObject::CheckSendable(const Mad& mad) const {
  if (!alive()) return DeadError();
  if (!mad) return absl::InvalidArgumentError("the MAD is empty");
  const ManagementClass management_class = mad.Get(Header::kClass);
  if (management_class != options_.management_class &&
      !(IsSmpClass(management_class) && IsSmpClass(options_.management_class))) {
    return Error(Code::kInvalidArgument,
                 "a MAD of class {:#04x} was given to a service of class {:#04x}",
                 Raw(management_class), Raw(options_.management_class));
  }
  const size_t size = mad.bytes().size();
  if (!IsRmpp(MadAccess::FirstPacket(mad))) {
    if (size > kMadSize)
      return Error(Code::kInvalidArgument,
                   "{} bytes do not fit in one MAD of {}, and it does not go by RMPP", size,
                   kMadSize);
  } else if (size < DataOffset(management_class)) {
    return Error(Code::kInvalidArgument, "{} bytes is less than the {} of the class's headers",
                 size, DataOffset(management_class));
  } else if (size > options_.rmpp.message_bytes_max) {
    return Error(
        Code::kInvalidArgument,
        "{} bytes, of which {} are headers, is more than rmpp.message_bytes_max, which is {}", size,
        DataOffset(management_class), options_.rmpp.message_bytes_max);
  }
  return absl::OkStatus();
}

absl::Status ServiceObject::CheckAdmissible(const Mad& mad) const {
  RETURN_IF_ERROR(CheckSendable(mad));
  if (pending_count_ < options_.pending_max) return absl::OkStatus();
  return Error(Code::kResourceExhausted, "{} has {} sends pending, which is its pending_max",
               Name(), pending_count_);
}

absl::StatusOr<Transaction*> ServiceObject::Admit(Mad mad, const Destination& to,
                                                  const SendOptions& options,
                                                  Completion&& completion) {
  RETURN_IF_ERROR(CheckAdmissible(mad));
  AvObject* av = nullptr;
  if (const Av* handle = std::get_if<Av>(&to)) {
    ASSIGN_OR_RETURN(av, Resolve<AvObject>(*handle, *this));
  }
  Transaction& transaction =
      free_.empty() ? transactions_.emplace_back(*this, static_cast<uint32_t>(transactions_.size()))
                    : free_.PopFront();
  ++pending_count_;
  transaction.Prepare(std::move(mad), av != nullptr ? av->address() : std::get<Address>(to), av,
                      options, std::move(completion));
  return &transaction;
}

absl::Status ServiceObject::Cancel(SendId id) {
  TRACE_CALL(kMad);
  const auto index = static_cast<uint32_t>(Raw(id));
  if (index >= transactions_.size() || transactions_[index].id() != id ||
      !transactions_[index].undecided()) {
    return absl::NotFoundError("that send has already ended");
  }
  transactions_[index].Fail(absl::CancelledError("cancelled"));
  return absl::OkStatus();
}

MadCounters ServiceObject::AllCounters() const {
  MadCounters all = counters_;
  all.unmatched_responses = dispatcher_->counters().unmatched_responses;
  all.unclaimed_requests = dispatcher_->counters().unclaimed_requests;
  all.malformed = dispatcher_->counters().malformed;
  all.broken_transfers = dispatcher_->counters().broken_transfers;
  return all;
}

void ServiceObject::NoteRequestStarted() {
  ++in_flight_count_;
  dispatcher_->NoteRequestStarted();
}

void ServiceObject::NoteRequestEnded() {
  --in_flight_count_;
  dispatcher_->NoteRequestEnded();
  AskForTurnIfReady();
}

void ServiceObject::LeaveWindow(TargetWindows::Window& window) {
  if (Transaction* const next = targets_.Leave(window)) {
    queued_.PushBack(*next);
    AskForTurnIfReady();
  }
}

void ServiceObject::Recycle(Transaction& transaction) {
  free_.PushFront(transaction);
  --pending_count_;
  --decided_count_;
  FinishIfReady();
}

void ServiceObject::AskForTurnIfReady() {
  if (alive() && !queued_.empty() && in_flight_count_ < *options_.in_flight_max) {
    dispatcher_->AskForTurn(*this);
  }
}

void ServiceObject::OnTurn() {
  if (!queued_.empty() && in_flight_count_ < *options_.in_flight_max) queued_.PopFront().Start();
  AskForTurnIfReady();
}

void ServiceObject::OnRequest(const Incoming& request) {
  if (options_.hold_back_repeats && open_requests_.Has(request.packet, request.from))
    return OnRepeatHeldBack();
  absl::StatusOr<Mad> mad = ObjectOf<PoolKeyObject>(key_).TakeZeroed();
  if (!mad.ok() || backlog_.size() >= options_.backlog_max) {
    TRACE_STORED(kRequestDropped, Read(request.packet, Header::kTid), backlog_.size());
    ++counters_.requests_dropped;
    return;
  }
  ++counters_.requests_received;
  request.MoveInto(*mad);
  if (options_.hold_back_repeats) open_requests_.Add(*mad);
  backlog_.push_back(*std::move(mad));
  if (!handle_request_.pending()) loop().Post(handle_request_);
}

void ServiceObject::HandleNextRequest() {
  TRACE_CALL(kMad);
  Mad request = std::move(backlog_.front());
  backlog_.pop_front();
  if (!backlog_.empty()) loop().Post(handle_request_);
  HandleAccess::Lend<MadService>(*this, [&](const MadService& service) {
    loop().CallBack(handler_caller_, [&] { options_.on_request(service, std::move(request)); });
  });
}

std::string ServiceObject::Details() const {
  return fmt::format("class {:#04x}, {} pending", Raw(options_.management_class), pending_count_);
}

void ServiceObject::OnDestroying() {
  dispatcher_->RemoveClient(*this);
  handle_request_.Cancel();
  backlog_.clear();
  const absl::Status cause = CancelledError();
  for (Transaction& transaction : transactions_) {
    if (transaction.undecided()) transaction.Fail(cause);
  }
  if (options_.methods.empty()) return;
  // Another process must be able to take the methods as soon as this service is gone.
  unregistering_ = true;
  provider_.CatchUp([this] {
    unregistering_ = false;
    FinishIfReady();
  });
}

void ServiceObject::OnDestroyed() {
  transactions_.clear();
  dispatcher_ = {};
  key_ = {};
  loop().CallBack(handler_caller_, [this] { options_.on_request = nullptr; });
}

}  // namespace madrigal::internal
