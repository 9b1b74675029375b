// How a connection reads and answers frames. requests.cc has what each request does.

#include "madrigal/ca/server/connection.h"

#include "madrigal/al/base/text.h"
#include "madrigal/al/trace/internal/point.h"
#include "madrigal/ca/protocol/socket_path.h"
#include "madrigal/ca/server/client_agent.h"
#include "madrigal/ca/server/server.h"

namespace madrigal::daemon {
namespace {

using namespace internal;
using remote::Frame;

constexpr Duration kHelloTimeout = std::chrono::seconds(10);
constexpr int kSendsPerTurn = 64;
constexpr size_t kTurnsForARing = remote::Ring::kCapacity / kMadSize / kSendsPerTurn + 8;
// Room for all of any message but the MAD in a Send.
constexpr size_t kEnvelopeBytesMax = size_t{4} << 10;

// Any other message may cost far more, and so ends the turn.
bool IsCheap(remote::Type type) {
  return type == remote::Type::kSend || type == remote::Type::kCancel ||
         type == remote::Type::kStepCmId;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Connection>> Connection::Open(Server& server, uint64_t number,
                                                             Descriptor socket,
                                                             Credentials client) {
  auto connection = std::make_unique<Connection>(server, number, std::move(client));
  Connection* const self = connection.get();
  ASSIGN_OR_RETURN(self->stream_, remote::Stream::Open(server.loop(), std::move(socket),
                                                       [self] { self->OnReady(); }));
  self->outbox_.emplace(*self->stream_, server.LimitsOf(self->credentials_),
                        !server.policy().GivesFullAccess(self->credentials_),
                        std::bind_front(&Connection::CutOff, self));
  server.loop().Schedule(self->too_late_, kHelloTimeout);
  return connection;
}

Connection::Connection(Server& server, uint64_t number, Credentials client)
    : server_(server),
      number_(number),
      credentials_(std::move(client)),
      quota_(server.loop(), server.LimitsOf(credentials_), server.busy_clients()),
      objects_(server.LimitsOf(credentials_)),
      end_([this] { server_.Forget(number_); }),
      too_late_([this] { CutOff(absl::DeadlineExceededError("it has not said hello")); }) {}

std::string Connection::Name() const {
  return fmt::format("client {} ({}, pid {}, uid {})", number_, Escaped(credentials_.program),
                     credentials_.pid, credentials_.uid);
}

remote::ListClients::Client Connection::Describe() {
  return {number_,
          static_cast<uint32_t>(credentials_.pid),
          credentials_.uid,
          credentials_.program,
          read_only(),
          node_,
          static_cast<uint32_t>(objects_.size() + (adapter_ ? adapter_->end().qp_count() : 0)),
          static_cast<uint32_t>(quota_.pending()),
          outbox_->queued_bytes() + (adapter_ ? adapter_->end().queued_bytes() : 0),
          outbox_->traffic()};
}

void Connection::CutOff(const absl::Status& cause) {
  if (std::exchange(cut_off_, true)) return;
  if (!cause.ok()) server_.Log(fmt::format("{} is cut off: {}", Name(), Message(cause)));
  server_.loop().Post(end_);
}

bool Connection::FinishIfAbandoned() {
  if (!cut_off_ && !remote::HasHungUp(stream_->descriptor())) return false;
  CatchUpOnPosted();
  for (size_t turn = 0; turn < kTurnsForARing && !cut_off_; ++turn) ServeFrames(*stream_);
  return true;
}

void Connection::OnReady() {
  if (!ServeFrames(*stream_) && !cut_off_) stream_->ComeBack();
}

void Connection::OnDeliveriesReady() {
  remote::Stream& stream = outbox_->mad_stream();
  if (!ServeFrames(stream) && !cut_off_) stream.ComeBack();
}

bool Connection::ServeFrames(remote::Stream& stream) {
  const bool is_first = &stream == stream_.get();
  bool filled = false;
  for (int count = 0; count < kSendsPerTurn && !cut_off_; ++count) {
    const bool may_send_long = is_first && al_.alive() && !read_only();
    const absl::StatusOr<std::optional<Frame>> frame =
        stream.Next(kEnvelopeBytesMax +
                    (may_send_long ? remote::kSendBytesMax : remote::kReadOnlySendBytesMax));
    if (!frame.ok()) {
      CutOff(frame.status());
    } else if (const std::optional<Frame>& whole = *frame) {
      if (const absl::Status status = is_first ? Dispatch(*whole) : ServePosted(*whole);
          !status.ok())
        CutOff(status);
      if (!IsCheap(whole->type)) break;
    } else if (std::exchange(filled, true)) {
      return true;
    } else if (const absl::Status status = stream.Fill(); !status.ok()) {
      CutOff(absl::IsUnavailable(status) ? absl::OkStatus() : status);
    }
  }
  return false;
}

void Connection::NoteRefusal(const absl::Status& status) {
  if (!absl::IsPermissionDenied(status) && !absl::IsResourceExhausted(status)) return;
  if (outbox_->traffic().refused++ == 0)
    server_.Log(fmt::format("{} is refused: {}", Name(), Message(status)));
}

void Connection::PassFile() {
  const Descriptor file = std::move(file_to_pass_);
  const bool went = stream_->queued_bytes() > 0 && stream_->FlushWithFile(file.get());
  if (rings_to_use_ == nullptr) return;
  if (!went || outbox_->queued_bytes() > 0)
    return CutOff(absl::InvalidArgumentError("it asked for rings while it had frames to read"));
  outbox_->mad_stream().UseRings(std::move(rings_to_use_));
}

template <typename Request>
absl::Status Connection::Serve(const Frame& frame) {
  Request request{};
  if (!Decoder(frame.message).Take(request))
    return Error(Code::kInvalidArgument, "its message of type {} makes no sense", Raw(frame.type));
  const Result<Request> result = Do(request);
  NoteRefusal(result.status());
  if (frame.call != 0) outbox_->Reply(frame.call, result);
  if (file_to_pass_.valid()) PassFile();
  return absl::OkStatus();
}

template <typename... Requests>
absl::Status Connection::ServeOneOf(const Frame& frame) {
  absl::Status status;
  const bool known =
      ((frame.type == Requests::kType && (status = Serve<Requests>(frame), true)) || ...);
  if (known) return status;
  // A later client may ask for what this version does not have, and carry on without it.
  if (frame.call != 0) {
    outbox_->Reply<remote::Nothing>(
        frame.call,
        Error(Code::kUnimplemented, "this daemon knows no message of type {}", Raw(frame.type)));
  }
  return absl::OkStatus();
}

absl::Status Connection::ServePosted(const Frame& frame) {
  TRACE_CALL(kCa);
  const std::optional<remote::Send> send = remote::Decode<remote::Send>(frame.message);
  if (frame.type != remote::Type::kSend || frame.call != 0 || !send)
    return absl::InvalidArgumentError(
        "it sent something other than a MAD in the rings beside its delivery socket");
  const absl::StatusOr<ClientAgent*> agent = objects_.Find<ClientAgent>(send->agent);
  if (!agent.ok()) return absl::OkStatus();
  const absl::Status status = (*agent)->Accept(*send);
  NoteRefusal(status);
  if (!status.ok()) (*agent)->ReportExpiry(send->mad, FromV1(send->to));
  return absl::OkStatus();
}

// Serves the Sends that the client put in the rings before the current frame. It stops after a
// ring's worth, however fast the client refills the ring.
void Connection::CatchUpOnPosted() {
  if (!outbox_->diverted() || !outbox_->mad_stream().uses_rings()) return;
  for (size_t turn = 0; turn < kTurnsForARing && outbox_->mad_stream().has_unread_input(); ++turn)
    OnDeliveriesReady();
}

absl::Status Connection::Dispatch(const Frame& frame) {
  TRACE_CALL(kCa);
  using namespace remote;
  if (al_.alive()) {
    CatchUpOnPosted();
    return ServeOneOf<Send, Cancel, ListCas, QueryCa, OpenCa, OpenAgent, RegisterMethods,
                      UnregisterMethods, SetAttached, Register, OpenManagerFile, OpenDeliveries,
                      OpenRings, Close, ChangeFabric, QueryFaults, QueryStatus, ListClients,
                      DumpTree, SelectTrace, QueryLinks, QueryEvents, OpenVerbs, OpenDoorbell,
                      QueryVerbs, AddQp, BindQp, AttachQp, QueryAddress, OpenCm, BindCmId, StepCmId,
                      TakeRole>(frame);
  }
  if (frame.type != Type::kHello || Decode<uint32_t>(frame.message) != kMagic)
    return absl::InvalidArgumentError("it does not speak this protocol");
  RETURN_IF_ERROR(Serve<Hello>(frame));
  if (!al_.alive()) CutOff(absl::OkStatus());
  return absl::OkStatus();
}

}  // namespace madrigal::daemon
