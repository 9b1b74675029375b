#include "madrigal/ca/fabric.h"

#include "madrigal/al/base/text.h"
#include "madrigal/al/trace/internal/point.h"
#include "madrigal/ca/internal/fabric_access.h"
#include "madrigal/ca/protocol/socket_path.h"
#include "madrigal/ca/protocol/verbs.h"
#include "madrigal/ca/rdma/rdma_provider.h"
#include "madrigal/ca/recording/recorder.h"
#include "madrigal/ca/recording/replay_provider.h"
#include "madrigal/ca/remote/daemon_control.h"
#include "madrigal/ca/remote/remote_provider.h"
#include "madrigal/ca/sim/changes.h"
#include "madrigal/ca/sim/data/host_address.h"
#include "madrigal/ca/sim/manager/sm/partitions_file.h"
#include "madrigal/ca/sim/model/fat_tree.h"
#include "madrigal/smi/internal/fresh_source.h"
#include "madrigal/smi/subnet/formats/topology_file.h"

namespace madrigal {

using namespace internal;

namespace {

// A generated fabric stands for no real one, so it lacks nothing.
absl::StatusOr<Snapshot> GenerateFatTree(uint64_t radix, uint64_t levels) {
  ASSIGN_OR_RETURN(SubnetMapBuilder tree, MakeFatTree(radix, levels));
  return Snapshot{.topology = std::move(tree), .held = FabricPart::kAll};
}

absl::StatusOr<Snapshot> LoadFileOfFabric(const std::string& file, const FabricOptions& options) {
  if (!options.load) return LoadSavedFabric(file);
  ASSIGN_OR_RETURN(SubnetSnapshot snapshot, options.load(file));
  return std::move(SnapshotAccess::StateOf(snapshot));
}

absl::StatusOr<Snapshot> SavedFabricNamed(std::string_view name, const FabricOptions& options) {
  if (name == "demo") return GenerateFatTree(4, 2);
  const auto [kind, source] = SplitOnce(name, ':');
  if (kind != "sim" || source.empty()) {
    return Error(Code::kInvalidArgument,
                 "no fabric is called {}; use rdma, demo, sim:FILE, sim:fat-tree:RADIX:LEVELS, "
                 "daemon[:SOCKET] or replay:FILE",
                 Quoted(name));
  }
  const auto [generator, shape] = SplitOnce(source, ':');
  if (generator != "fat-tree") return LoadFileOfFabric(std::string(source), options);
  const auto [radix, levels] = SplitOnce(shape, ':');
  absl::StatusOr<Snapshot> tree =
      GenerateFatTree(ParseNumber(radix).value_or(0), ParseNumber(levels).value_or(0));
  if (!tree.ok()) return WithContext(Quoted(name), tree.status());
  return tree;
}

absl::Status OnlyWhenEmbedded(std::string_view what) {
  return Error(Code::kInvalidArgument,
               "{} needs an embedded fabric (demo or sim:...), not real adapters", what);
}

absl::Status CheckNothingIsSimulated(const FabricOptions& options, bool is_daemon) {
  const bool has_faults = options.faults != SimFaults();
  if (!has_faults && options.start_manager && options.partitions_file.empty())
    return absl::OkStatus();
  const std::string_view what = !options.start_manager ? "leaving out the manager"
                                : has_faults           ? "simulated loss or delay"
                                                       : "a file of partitions";
  if (!is_daemon) return OnlyWhenEmbedded(what);
  return Error(Code::kInvalidArgument,
               "{} is up to the daemon, not its client; see 'madrigal ctl --help'", what);
}

absl::StatusOr<EmbeddedFabric::Options> EmbeddedOptionsOf(const FabricOptions& options) {
  EmbeddedFabric::Options result{
      options.faults, options.seed, options.start_manager, {}, options.node_names};
  if (options.partitions_file.empty()) return result;
  if (!options.start_manager) {
    return absl::InvalidArgumentError(
        "a file of partitions is for the built-in manager; give it to the one that you run "
        "instead");
  }
  ASSIGN_OR_RETURN(result.partitions, LoadPartitions(options.partitions_file));
  return result;
}

}  // namespace

// With no `embedded`, `socket` or `recording` it is the machine's adapters.
struct Fabric::State {
  std::string name;
  Loop loop;
  std::shared_ptr<EmbeddedFabric> embedded;
  std::optional<std::string> socket;
  std::shared_ptr<recording::Recording> recording;
  std::vector<std::string> warnings;
  FabricParts made_up = 0;

  // Each comes with the port that `from` names, if it names one.
  template <typename T>
  using Attached = absl::StatusOr<std::pair<T, std::optional<PortNumber>>>;
  Attached<std::unique_ptr<Provider>> OpenProvider(std::string_view from) const;
  Attached<Al> OpenAl(std::string_view from) const;
};

std::string internal::CompleteFabricName(std::string_view name) {
  if (const char* variable = std::getenv("MADRIGAL_FABRIC"); name.empty() && variable != nullptr)
    name = variable;
  return std::string(name.empty() ? "rdma" : name);
}

absl::StatusOr<Fabric> Fabric::Open(std::string_view given_name, const FabricOptions& options) {
  TRACE_CALL(kCa);
  const std::string name = CompleteFabricName(given_name);
  if (const std::optional<std::string> socket = remote::SocketNamedBy(name);
      socket || name == "rdma") {
    RETURN_IF_ERROR(CheckNothingIsSimulated(options, socket.has_value()));
    ASSIGN_OR_RETURN(const Loop loop, LoopAccess::Create({.own_thread = options.own_thread}));
    State state{.name = name, .loop = loop, .socket = socket};
    if (socket) {
      ASSIGN_OR_RETURN(const auto control, remote::DaemonControl::Connect(loop, *socket));
      state.made_up = control->made_up();
    }
    return Fabric(std::make_shared<State>(std::move(state)));
  }
  ASSIGN_OR_RETURN(const Loop loop, LoopAccess::Create({options.own_thread, !options.real_time}));
  // The recording has its faults in it, so the options that caused them may be given again.
  if (const auto [kind, path] = SplitOnce(name, ':'); kind == "replay" && !path.empty()) {
    ASSIGN_OR_RETURN(const auto recording, recording::Recording::Load(std::string(path)));
    return Fabric(std::make_shared<State>(State{
        .name = name, .loop = loop, .recording = recording, .warnings = recording->warnings}));
  }
  ASSIGN_OR_RETURN(EmbeddedFabric::Options embedded_options, EmbeddedOptionsOf(options));
  ASSIGN_OR_RETURN(Snapshot saved, SavedFabricNamed(name, options));
  ASSIGN_OR_RETURN(const auto embedded,
                   EmbeddedFabric::Create(loop, std::move(saved), std::move(embedded_options)));
  return Fabric(std::make_shared<State>(State{.name = name,
                                              .loop = loop,
                                              .embedded = embedded,
                                              .warnings = embedded->warnings(),
                                              .made_up = embedded->made_up()}));
}

const std::string& Fabric::name() const { return state_->name; }

FabricParts Fabric::made_up() const { return state_->made_up; }

const Loop& Fabric::loop() const { return state_->loop; }

const std::vector<std::string>& Fabric::warnings() const { return state_->warnings; }

absl::StatusOr<Simulation> Fabric::OpenSimulation() const {
  if (state_->embedded != nullptr) return Simulation(MakeLocalTarget(state_->embedded));
  if (state_->socket) {
    ASSIGN_OR_RETURN(auto control, remote::DaemonControl::Connect(loop(), *state_->socket));
    if (control->serves_embedded_fabric()) return Simulation(std::move(control));
  }
  return OnlyWhenEmbedded("changing the fabric");
}

auto Fabric::State::OpenProvider(std::string_view from) const
    -> Attached<std::unique_ptr<Provider>> {
  EventLoop& event_loop = HandleAccess::LoopOf(loop);
  if (embedded != nullptr) {
    ASSIGN_OR_RETURN(const PortRef attachment, embedded->FindAttachment(from));
    return std::pair(embedded->OpenProvider(attachment.node), std::optional(attachment.port));
  }
  if (socket) {
    ASSIGN_OR_RETURN(auto link, remote::DaemonLink::Connect(event_loop, *socket,
                                                            remote::CompleteAttachmentName(from)));
    const std::optional<PortNumber> port = link->welcome().port;
    return std::pair(remote::MakeRemoteProvider(std::move(link)), port);
  }
  if (recording != nullptr) {
    ASSIGN_OR_RETURN(recording::RecordedAttachment* const attachment, recording->Find(from));
    return std::pair(recording::MakeReplayProvider(event_loop, recording, *attachment),
                     attachment->port);
  }
  if (!from.empty()) return OnlyWhenEmbedded("choosing the node to sit on");
  return std::pair(MakeRdmaProvider(event_loop), std::optional<PortNumber>());
}

auto Fabric::State::OpenAl(std::string_view from) const -> Attached<Al> {
  EventLoop& event_loop = HandleAccess::LoopOf(loop);
  if (event_loop.forked()) return EventLoop::ForkedError();
  const EventLoop::Guard guard(event_loop);
  ASSIGN_OR_RETURN(auto opened, OpenProvider(from));
  auto& [provider, port] = opened;
  return std::pair(
      AlObject::Open(loop, recording::WithRecorder(std::move(provider), from, port), SmiServices()),
      port);
}

absl::StatusOr<Al> Fabric::OpenAl(std::string_view from) const {
  ASSIGN_OR_RETURN(auto opened, state_->OpenAl(from));
  return std::move(opened.first);
}

absl::StatusOr<Port> Fabric::OpenPort(const PortChoice& choice, std::string_view from) const {
  ASSIGN_OR_RETURN(const auto opened, state_->OpenAl(from));
  PortChoice seated = choice;
  if (!seated.port) seated.port = opened.second;
  return Port::Open(opened.first, seated);
}

EmbeddedFabric* FabricAccess::EmbeddedOf(const Fabric& fabric) {
  return fabric.state_->embedded.get();
}

std::optional<std::string> FabricAccess::FindHostAddress(const Fabric& fabric,
                                                         std::string_view from, PortNumber number) {
  if (const EmbeddedFabric* const embedded = EmbeddedOf(fabric)) {
    const absl::StatusOr<PortRef> port = embedded->FindAttachment(from);
    const EventLoop::Guard guard(embedded->event_loop());
    return port.ok() ? HostAddressOf(embedded->nodes().subnet(), *port, number).value_or("") : "";
  }
  if (!fabric.state_->socket) return std::nullopt;
  const auto daemon =
      remote::DaemonControl::Connect(fabric.loop(), *fabric.state_->socket).value_or(nullptr);
  if (daemon == nullptr || !daemon->serves_embedded_fabric() ||
      !daemon->HasAgreedOn(remote::Feature::kVerbs)) {
    return std::nullopt;
  }
  const auto answer =
      daemon->Call(remote::QueryAddress{remote::CompleteAttachmentName(from), number});
  return answer.ok() ? answer->address : "";
}

absl::StatusOr<Attachment> FabricAccess::FindAttachment(const Fabric& fabric,
                                                        std::string_view from) {
  const EmbeddedFabric* const embedded = EmbeddedOf(fabric);
  if (embedded == nullptr) {
    if (!from.empty() && fabric.state_->recording == nullptr)
      return OnlyWhenEmbedded("choosing the node to sit on");
    return Attachment();
  }
  ASSIGN_OR_RETURN(const PortRef attachment, embedded->FindAttachment(from));
  return Attachment{embedded->nodes().subnet().topology().nodes()[attachment.node].guid,
                    attachment.port};
}

}  // namespace madrigal
