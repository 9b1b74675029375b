// What each of a client's requests does. Whatever changes anything checks the client's access, here
// or in the object that it asks.

#include <sys/socket.h>

#include "madrigal/al/internal/role_object.h"
#include "madrigal/al/trace/internal/failure.h"
#include "madrigal/al/trace/trace.h"
#include "madrigal/ca/remote/read_only.h"
#include "madrigal/ca/server/client_agent.h"
#include "madrigal/ca/server/client_cm.h"
#include "madrigal/ca/server/connection.h"
#include "madrigal/ca/server/held_registration.h"
#include "madrigal/ca/server/manager_file.h"
#include "madrigal/ca/server/server.h"
#include "madrigal/ca/sim/data/host_address.h"

namespace madrigal::daemon {
namespace {

using namespace internal;
using remote::Nothing;

absl::StatusOr<Nothing> Done(const absl::Status& status) {
  if (!status.ok()) return status;
  return Nothing();
}

}  // namespace

absl::Status Connection::CheckFullAccess(std::string_view what) const {
  return read_only() ? remote::ReadOnlyError(what) : absl::OkStatus();
}

auto Connection::Do(const remote::Hello& request) -> Result<remote::Hello> {
  if (request.version == 0)
    return absl::InvalidArgumentError("there is no version 0 of the protocol");
  ASSIGN_OR_RETURN(const NodeContext context, server_.AttachTo(request.from));
  al_ = context.al;
  from_ = request.from;
  node_ = context.attachment.node;
  features_ = request.features & remote::kKnownFeatures;
  too_late_.Cancel();
  return remote::Hello::Answer{std::min(request.version, remote::kProtocolVersion),
                               read_only(),
                               server_.simulation().ok(),
                               context.attachment.port,
                               features_,
                               server_.made_up()};
}

auto Connection::Do(const remote::ListCas& /*request*/) -> Result<remote::ListCas> {
  return al_.ListCas();
}

auto Connection::Do(const remote::QueryCa& request) -> Result<remote::QueryCa> {
  ASSIGN_OR_RETURN(const Ca ca, server_.OpenCa(al_, request.name));
  ASSIGN_OR_RETURN(const CaAttributes attributes, ca.Query());
  return ToV1(attributes);
}

auto Connection::Do(const remote::OpenCa& request) -> Result<remote::OpenCa> {
  RETURN_IF_ERROR(objects_.CheckRoomFor(request.id));
  ASSIGN_OR_RETURN(const Ca ca, server_.OpenCa(al_, request.name));
  ASSIGN_OR_RETURN(const CaAttributes attributes, ca.Query());
  auto& client =
      Object::Make<ClientObject>(ObjectOf<CaObject>(ca), request.id, Name(), *outbox_, quota_);
  objects_.Add(request.id, client, HandleTo<Handle>(client));
  return remote::OpenCa::Answer{client.ca().device().attributes_go_stale(), ToV1(attributes)};
}

auto Connection::Do(const remote::OpenAgent& request) -> Result<remote::OpenAgent> {
  RETURN_IF_ERROR(objects_.CheckRoomFor(request.id));
  ASSIGN_OR_RETURN(ClientObject* const client, objects_.Find<ClientObject>(request.ca));
  ASSIGN_OR_RETURN(auto opened, ClientAgent::Open(*client, request));
  ClientAgent& agent = *opened.first;
  objects_.Add(request.id, agent, std::move(opened.second));
  const Limits& limits = server_.policy().limits;
  const size_t in_flight_max = std::min({limits.requests_in_flight, limits.requests_pending,
                                         agent.capabilities().requests_in_flight_max});
  return remote::OpenAgent::Answer{agent.qp_number(), agent.capabilities().change_reports,
                                   static_cast<uint32_t>(in_flight_max),
                                   agent.capabilities().carrier_port};
}

auto Connection::Do(const remote::RegisterMethods& request) -> Result<remote::RegisterMethods> {
  ASSIGN_OR_RETURN(ClientAgent* const agent, objects_.Find<ClientAgent>(request.agent));
  return Done(agent->AddRegistration(FromV1(request.registration)));
}

auto Connection::Do(const remote::UnregisterMethods& request) -> Result<remote::UnregisterMethods> {
  ASSIGN_OR_RETURN(ClientAgent* const agent, objects_.Find<ClientAgent>(request.agent));
  agent->RemoveRegistration(FromV1(request.registration));
  return Nothing();
}

auto Connection::Do(const remote::Send& request) -> Result<remote::Send> {
  const absl::StatusOr<ClientAgent*> agent = objects_.Find<ClientAgent>(request.agent);
  const absl::Status status = agent.ok() ? (*agent)->Accept(request) : agent.status();
  if (!status.ok() && request.tid_low != 0)
    outbox_->Tell(remote::SendDone{request.agent, request.tid_low, remote::EncodeStatus(status)});
  return Done(status);
}

auto Connection::Do(const remote::Cancel& request) -> Result<remote::Cancel> {
  if (!Includes(features_, remote::Feature::kCancel))
    return absl::UnimplementedError("this client's Hello did not ask for Cancel");
  ASSIGN_OR_RETURN(ClientAgent* const agent, objects_.Find<ClientAgent>(request.agent));
  agent->CancelRequests(request.tid_low);
  return Nothing();
}

auto Connection::Do(const remote::SetAttached& request) -> Result<remote::SetAttached> {
  ASSIGN_OR_RETURN(ClientAgent* const agent, objects_.Find<ClientAgent>(request.agent));
  return Done(agent->SetAttached(request.group, request.lid, request.attached));
}

auto Connection::Do(const remote::Register& request) -> Result<remote::Register> {
  RETURN_IF_ERROR(objects_.CheckRoomFor(request.id));
  ASSIGN_OR_RETURN(ClientObject* const client, objects_.Find<ClientObject>(request.ca));
  ASSIGN_OR_RETURN(const Handle registration, HeldRegistration::Create(*client, request));
  objects_.Add(request.id, ObjectOf<Object>(registration), registration);
  return Nothing();
}

auto Connection::Do(const remote::OpenManagerFile& request) -> Result<remote::OpenManagerFile> {
  RETURN_IF_ERROR(objects_.CheckRoomFor(request.id));
  ASSIGN_OR_RETURN(ClientObject* const client, objects_.Find<ClientObject>(request.ca));
  const auto log = [this](const std::string& text) { server_.Log(Name() + " " + text); };
  ASSIGN_OR_RETURN(const Handle file, ManagerFile::Create(*client, request.port, log));
  file_to_pass_ = Descriptor(dup(ObjectOf<ManagerFile>(file).descriptor()));
  if (!file_to_pass_.valid()) return SystemError(errno, "the daemon cannot open another file");
  objects_.Add(request.id, ObjectOf<Object>(file), file);
  return Nothing();
}

auto Connection::Do(const remote::TakeRole& request) -> Result<remote::TakeRole> {
  if (!Includes(features_, remote::Feature::kRole))
    return absl::UnimplementedError("this client's Hello did not ask for TakeRole");
  RETURN_IF_ERROR(CheckFullAccess("being a subnet manager"));
  RETURN_IF_ERROR(objects_.CheckRoomFor(request.id));
  ASSIGN_OR_RETURN(ClientObject* const client, objects_.Find<ClientObject>(request.ca));
  ASSIGN_OR_RETURN(RoleObject* const role, RoleObject::Create(*client, client->ca(), request.port));
  objects_.Add(request.id, *role, HandleTo<Handle>(*role));
  return Nothing();
}

auto Connection::Do(const remote::OpenDeliveries& /*request*/) -> Result<remote::OpenDeliveries> {
  if (outbox_->diverted()) return absl::AlreadyExistsError("this connection has its second socket");
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return SystemError(errno, "the daemon cannot open another socket");
  Descriptor theirs(ends[1]);
  ASSIGN_OR_RETURN(auto deliveries, remote::Stream::Open(server_.loop(), Descriptor(ends[0]),
                                                         [this] { OnDeliveriesReady(); }));
  outbox_->DivertMads(std::move(deliveries));
  file_to_pass_ = std::move(theirs);
  return Nothing();
}

auto Connection::Do(const remote::OpenRings& /*request*/) -> Result<remote::OpenRings> {
  if (stream_->uses_rings() || outbox_->mad_stream().uses_rings())
    return absl::AlreadyExistsError("this connection has its rings");
  Descriptor file;
  rings_to_use_ = remote::SharedRings::Create(file);
  if (rings_to_use_ == nullptr) return SystemError(errno, "the daemon cannot share memory");
  file_to_pass_ = std::move(file);
  return Nothing();
}

auto Connection::Do(const remote::Close& request) -> Result<remote::Close> {
  objects_.Close(request.id);
  return Nothing();
}

auto Connection::Do(const remote::ChangeFabric& request) -> Result<remote::ChangeFabric> {
  RETURN_IF_ERROR(CheckFullAccess("changing the fabric"));
  ASSIGN_OR_RETURN(const Simulation simulation, server_.simulation());
  return Done(FabricAccess::TargetOf(simulation).Apply(FromMessage(request)));
}

auto Connection::Do(const remote::QueryFaults& /*request*/) -> Result<remote::QueryFaults> {
  ASSIGN_OR_RETURN(const Simulation simulation, server_.simulation());
  ASSIGN_OR_RETURN(const SimFaults faults, simulation.QueryFaults());
  return ToV1(faults);
}

auto Connection::Do(const remote::QueryStatus& /*request*/) -> Result<remote::QueryStatus> {
  return server_.Status();
}

auto Connection::Do(const remote::ListClients& /*request*/) -> Result<remote::ListClients> {
  return server_.ListClients();
}

auto Connection::Do(const remote::DumpTree& /*request*/) -> Result<remote::DumpTree> {
  RETURN_IF_ERROR(CheckFullAccess("listing the daemon's objects"));
  return server_.DumpTree();
}

auto Connection::Do(const remote::SelectTrace& request) -> Result<remote::SelectTrace> {
  RETURN_IF_ERROR(CheckFullAccess("switching the trace"));
  if (const absl::Status failure = trace::RecordingFailure();
      !failure.ok() && !request.selection.empty())
    return WithContext("the trace has stopped", failure);
  return Done(trace::Select(request.selection));
}

absl::Status Connection::CheckMonitor() const {
  if (!Includes(features_, remote::Feature::kMonitor))
    return absl::UnimplementedError("this client's Hello did not ask for the monitor");
  if (server_.monitor() == nullptr)
    return absl::FailedPreconditionError("this madrigald was started without --monitor");
  return absl::OkStatus();
}

auto Connection::Do(const remote::QueryLinks& request) -> Result<remote::QueryLinks> {
  RETURN_IF_ERROR(CheckMonitor());
  if (request.hosts.size() > remote::QueryLinks::kHostsBytesMax)
    return Error(Code::kInvalidArgument, "a list of hosts may have {} bytes",
                 remote::QueryLinks::kHostsBytesMax);
  return server_.monitor()->Ask(request);
}

auto Connection::Do(const remote::QueryEvents& request) -> Result<remote::QueryEvents> {
  RETURN_IF_ERROR(CheckMonitor());
  return server_.monitor()->Ask(request);
}

absl::Status Connection::CheckHasAdapter() const {
  return adapter_ != nullptr ? absl::OkStatus()
                             : absl::FailedPreconditionError("this connection has no adapter");
}

auto Connection::Do(const remote::OpenVerbs& /*request*/) -> Result<remote::OpenVerbs> {
  if (!Includes(features_, remote::Feature::kVerbs))
    return absl::UnimplementedError("this client's Hello did not ask for verbs");
  RETURN_IF_ERROR(CheckFullAccess("using queue pairs"));
  if (adapter_ != nullptr) return absl::AlreadyExistsError("this connection has its adapter");
  ASSIGN_OR_RETURN(const Server::Host host, server_.FindHost(from_));
  auto adapter = std::make_unique<ClientAdapter>(server_.relay(), server_.LimitsOf(credentials_),
                                                 std::bind_front(&Connection::CutOff, this));
  ASSIGN_OR_RETURN(file_to_pass_, adapter->Open(*host.nodes, host.port.node));
  adapter_ = std::move(adapter);
  return Nothing();
}

auto Connection::Do(const remote::OpenDoorbell& /*request*/) -> Result<remote::OpenDoorbell> {
  RETURN_IF_ERROR(CheckHasAdapter());
  ASSIGN_OR_RETURN(file_to_pass_, adapter_->OpenDoorbell());
  return Nothing();
}

auto Connection::Do(const remote::QueryAddress& request) -> Result<remote::QueryAddress> {
  ASSIGN_OR_RETURN(const Server::Host host,
                   server_.FindHost(request.node.empty() ? from_ : request.node));
  ASSIGN_OR_RETURN(std::string address,
                   HostAddressOf(host.nodes->subnet(), host.port, request.port));
  return remote::QueryAddress::Answer{std::move(address)};
}

auto Connection::Do(const remote::OpenCm& request) -> Result<remote::OpenCm> {
  if (!Includes(features_, remote::Feature::kCm))
    return absl::UnimplementedError("this client's Hello did not ask for the connection manager");
  RETURN_IF_ERROR(CheckFullAccess("making connections"));
  RETURN_IF_ERROR(server_.FindHost(from_).status());
  RETURN_IF_ERROR(objects_.CheckRoomFor(request.id));
  ASSIGN_OR_RETURN(ClientObject* const client, objects_.Find<ClientObject>(request.ca));
  ASSIGN_OR_RETURN(const Handle cm,
                   ClientCm::Create(*client, request.id, node_, server_.LimitsOf(credentials_)));
  objects_.Add(request.id, ObjectOf<Object>(cm), cm);
  return Nothing();
}

auto Connection::Do(const remote::BindCmId& request) -> Result<remote::BindCmId> {
  ASSIGN_OR_RETURN(ClientCm* const cm, objects_.Find<ClientCm>(request.cm));
  return cm->Bind(request);
}

auto Connection::Do(const remote::StepCmId& request) -> Result<remote::StepCmId> {
  ASSIGN_OR_RETURN(ClientCm* const cm, objects_.Find<ClientCm>(request.cm));
  return Done(cm->Do(request));
}

}  // namespace madrigal::daemon
