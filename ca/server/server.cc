#include "madrigal/ca/server/server.h"

#include <sys/socket.h>

#include "madrigal/al/base/text.h"
#include "madrigal/al/base/version.h"
#include "madrigal/al/internal/tree.h"
#include "madrigal/al/trace/internal/failure.h"
#include "madrigal/al/trace/internal/point.h"
#include "madrigal/ca/port/choose_port.h"
#include "madrigal/ca/sim/embedded_fabric.h"

namespace madrigal::daemon {
namespace {

using namespace internal;

constexpr Duration kAcceptPause = std::chrono::milliseconds(100);
// Clients decide what there is to log, and must not be able to fill a disk.
constexpr Duration kLogWindow = std::chrono::seconds(10);
constexpr int kLogLinesPerWindow = 50;

void Add(const remote::Traffic& part, remote::Traffic& sum) {
  sum.sent += part.sent;
  sum.received += part.received;
  sum.timeouts += part.timeouts;
  sum.refused += part.refused;
  sum.dropped += part.dropped;
}

void TurnAway(const Descriptor& socket, const absl::Status& cause) {
  std::vector<uint8_t> frame;
  remote::AppendFrame(frame, remote::Reply<remote::Nothing>{remote::EncodeStatus(cause)});
  send(socket.get(), frame.data(), frame.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> Server::Create(const Fabric& fabric, Options options) {
  NodeContext home;
  ASSIGN_OR_RETURN(home.al, fabric.OpenAl(options.from));
  ASSIGN_OR_RETURN(home.attachment, FabricAccess::FindAttachment(fabric, options.from));
  return std::make_unique<Server>(fabric, std::move(options), std::move(home));
}

Server::Server(const Fabric& fabric, Options options, NodeContext home)
    : fabric_(fabric),
      options_(std::move(options)),
      simulation_(fabric_.OpenSimulation()),
      home_(std::move(home)),
      started_(fabric_.loop().now()) {}

Server::~Server() {
  const EventLoop::Guard guard(loop());
  loop().Unwatch(listener_);
  accept_.Cancel();
  resume_.Cancel();
  connections_.clear();
  relay_.Stop();
}

absl::Status Server::Listen(int socket) {
  const EventLoop::Guard guard(loop());
  listener_ = socket;
  return loop().Watch(listener_, accept_);
}

void Server::Accept() {
  Descriptor socket(accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC));
  if (socket.valid()) {
    absl::StatusOr<Credentials> client = options_.identify(socket.get());
    if (client.ok()) {
      Adopt(std::move(socket), *std::move(client));
    } else {
      TurnAway(socket, client.status());
    }
  } else if (errno != EAGAIN && errno != EINTR && errno != ECONNABORTED) {
    // Out of descriptors, most likely. The socket stays readable, so watching it would spin.
    Log(Message(SystemError(errno, "cannot accept a client")));
    loop().Unwatch(listener_);
    loop().Schedule(resume_, kAcceptPause);
  }
}

void Server::Adopt(Descriptor socket, Credentials client) {
  if (!CheckRoomFor(client).ok()) ForgetAbandoned();
  if (const absl::Status room = CheckRoomFor(client); !room.ok()) {
    Log(fmt::format("pid {} (uid {}) is turned away: {}", client.pid, client.uid, Message(room)));
    return TurnAway(socket, room);
  }
  const uint64_t number = ++last_connection_;
  TRACE_STORED(kClientCame, number, client.pid, client.uid);
  auto connection = Connection::Open(*this, number, std::move(socket), std::move(client));
  if (!connection.ok()) return Log(Message(connection.status()));
  connections_[number] = *std::move(connection);
}

// The loop may hear of a new client before it hears that the one before has gone.
void Server::ForgetAbandoned() {
  for (auto next = connections_.begin(); next != connections_.end();) {
    const auto& [number, connection] = *next++;
    if (connection->FinishIfAbandoned()) Forget(number);
  }
}

// Users who may only read cannot take every connection, and no such user can take all of their
// share.
absl::Status Server::CheckRoomFor(const Credentials& client) const {
  const size_t limit = policy().limits.clients;
  size_t readers = 0;
  size_t own = 0;
  for (const auto& [number, connection] : connections_) {
    if (connection->read_only()) ++readers;
    if (connection->credentials().uid == client.uid) ++own;
  }
  if (connections_.size() >= limit)
    return Error(Code::kResourceExhausted, "the daemon has {} clients, which is its limits.clients",
                 limit);
  if (policy().GivesFullAccess(client) || (4 * readers < 3 * limit && 2 * own < limit))
    return absl::OkStatus();
  return Error(Code::kResourceExhausted,
               "of the daemon's {} clients, users who may only read can have three quarters, and "
               "each of them half",
               limit);
}

void Server::SetPolicy(const Policy& policy) {
  const EventLoop::Guard guard(loop());
  options_.policy = policy;
  reader_limits_ = policy.limits.ForReader();
  for (const auto& [number, connection] : connections_) {
    if (connection->read_only() == policy.GivesFullAccess(connection->credentials()))
      connection->CutOff(absl::PermissionDeniedError("its access has changed"));
  }
}

absl::StatusOr<NodeContext> Server::AttachTo(const std::string& from) {
  if (from.empty()) return home_;
  ASSIGN_OR_RETURN(const Attachment attachment, FabricAccess::FindAttachment(fabric_, from));
  if (attachment.node == home_.attachment.node) return NodeContext{home_.al, attachment};
  if (const auto guest = guests_.find(attachment.node);
      guest != guests_.end() && guest->second->alive())
    return NodeContext{HandleTo<Al>(*guest->second), attachment};
  ASSIGN_OR_RETURN(const Al al, fabric_.OpenAl(from));
  guests_[attachment.node] = Ref(&ObjectOf<Object>(al));
  return NodeContext{al, attachment};
}

absl::StatusOr<Server::Host> Server::FindHost(const std::string& from) const {
  const EmbeddedFabric* const embedded = FabricAccess::EmbeddedOf(fabric_);
  if (embedded == nullptr)
    return absl::FailedPreconditionError("that needs a daemon that serves an embedded fabric");
  ASSIGN_OR_RETURN(const PortRef port,
                   embedded->FindAttachment(from.empty() ? options_.from : from));
  return Host{&embedded->nodes(), port};
}

// A provider may make a path of the name, so only one that it has listed reaches it.
absl::StatusOr<Ca> Server::OpenCa(const Al& al, const std::string& name) const {
  ASSIGN_OR_RETURN(const std::vector<std::string> names, al.ListCas());
  if (std::ranges::find(names, name) != names.end()) return al.OpenCa(name);
  // All clients share one object for an adapter, under whichever name they ask for it.
  if (const std::optional<std::string> listed =
          simulation_.ok() ? ListedNameOf(al, name) : std::nullopt)
    return al.OpenCa(*listed);
  return Error(Code::kNotFound, "no adapter is called {}", Quoted(name));
}

void Server::Forget(uint64_t connection) {
  TRACE_STORED(kClientWent, connection);
  const remote::ListClients::Client client = connections_.at(connection)->Describe();
  Add(client.traffic, past_traffic_);
  connections_.erase(connection);
  if (const auto guest = guests_.find(client.node);
      guest != guests_.end() && !guest->second->alive())
    guests_.erase(guest);
}

void Server::Log(const std::string& line) {
  if (loop().now() >= log_window_end_) {
    log_window_end_ = loop().now() + kLogWindow;
    lines_in_log_window_ = 0;
  }
  if (!options_.log || lines_in_log_window_ > kLogLinesPerWindow) return;
  options_.log(lines_in_log_window_++ < kLogLinesPerWindow
                   ? line
                   : "more lines about clients are left out for a few seconds");
}

void Server::SetMonitor(remote::MonitorSource* monitor) {
  const EventLoop::Guard guard(loop());
  monitor_ = monitor;
}

Server::Load Server::QueryLoad() const {
  const EventLoop::Guard guard(loop());
  Load load{static_cast<uint32_t>(connections_.size()), past_traffic_};
  for (const auto& [number, connection] : connections_)
    Add(connection->Describe().traffic, load.traffic);
  return load;
}

remote::QueryStatus::Answer Server::Status() const {
  const Load load = QueryLoad();
  remote::QueryStatus::Answer status{
      .version = kVersion,
      .pid = static_cast<uint32_t>(getpid()),
      .fabric = fabric_.name(),
      .uptime_seconds = static_cast<uint64_t>((loop().now() - started_) / std::chrono::seconds(1)),
      .clients = load.clients,
      .traffic = load.traffic,
      .trace_failure = Message(trace::RecordingFailure()),
      .log_lines_dropped = options_.count_dropped_lines ? options_.count_dropped_lines() : 0};
  for (const std::string& name : home().ListCas().value_or(std::vector<std::string>())) {
    const absl::StatusOr<CaAttributes> adapter = home().OpenCa(name).value_or(Ca()).Query();
    if (adapter.ok()) status.adapters.push_back(ToV1(*adapter));
  }
  if (options_.list_registrations) status.registrations = options_.list_registrations();
  return status;
}

remote::ListClients::Answer Server::ListClients() const {
  remote::ListClients::Answer clients;
  clients.reserve(connections_.size());
  for (const auto& [number, connection] : connections_) clients.push_back(connection->Describe());
  return clients;
}

std::string Server::DumpTree() const {
  std::string text = ObjectOf<Object>(home()).Dump();
  for (const auto& [node, al] : guests_)
    text += fmt::format("On node {}:\n{}", ToString(node), al->Dump(1));
  return text;
}

}  // namespace madrigal::daemon
