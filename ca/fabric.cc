#include "madrigal/ca/fabric.h"

#include "madrigal/al/internal/text.h"
#include "madrigal/al/trace/point.h"
#include "madrigal/ca/rdma/rdma_provider.h"
#include "madrigal/ca/sim/embedded_fabric.h"
#include "madrigal/smi/internal/fresh_source.h"
#include "madrigal/smi/subnet/fat_tree.h"
#include "madrigal/smi/subnet/topology_file.h"

namespace madrigal {

using namespace internal;

namespace {

absl::StatusOr<Topology> TopologyNamed(std::string_view name) {
  if (name == "demo") return MakeFatTree(4, 2);
  const auto [kind, source] = SplitOnce(name, ':');
  if (kind != "sim" || source.empty()) {
    return Error(Code::kInvalidArgument,
                 "no fabric is called {}; use rdma, demo, sim:FILE or sim:fat-tree:RADIX:LEVELS",
                 Quoted(name));
  }
  const auto [generator, shape] = SplitOnce(source, ':');
  if (generator != "fat-tree") return LoadTopology(std::string(source));
  const auto [radix, levels] = SplitOnce(shape, ':');
  absl::StatusOr<Topology> tree =
      MakeFatTree(ParseNumber(radix).value_or(0), ParseNumber(levels).value_or(0));
  if (!tree.ok()) return WithContext(Quoted(name), tree.status());
  return tree;
}

bool HasFaults(const SimFaults& faults) {
  return faults.loss_percent != 0 || faults.duplicate_percent != 0 || faults.reorder_percent != 0 ||
         faults.delay_per_hop != Duration::zero();
}

absl::Status OnlyWhenEmbedded(std::string_view what) {
  return Error(Code::kInvalidArgument,
               "{} needs an embedded fabric (demo or sim:...), not real adapters", what);
}

}  // namespace

struct Fabric::State {
  Loop loop;
  std::shared_ptr<EmbeddedFabric> embedded;  // Null for the machine's adapters.
  std::vector<std::string> warnings;
};

absl::StatusOr<Fabric> Fabric::Open(std::string_view name, const FabricOptions& options) {
  TRACE_CALL(kCa);
  if (const char* variable = std::getenv("MADRIGAL_FABRIC"); name.empty() && variable != nullptr)
    name = variable;
  if (name.empty() || name == "rdma") {
    if (HasFaults(options.faults)) return OnlyWhenEmbedded("simulated loss or delay");
    ASSIGN_OR_RETURN(const Loop loop, Loop::Create({.own_thread = options.own_thread}));
    return Fabric(std::make_shared<State>(State{loop}));
  }
  ASSIGN_OR_RETURN(Topology topology, TopologyNamed(name));
  ASSIGN_OR_RETURN(const Loop loop, Loop::Create({options.own_thread, !options.real_time}));
  ASSIGN_OR_RETURN(const auto embedded,
                   EmbeddedFabric::Create(loop, std::move(topology), options.faults, options.seed));
  return Fabric(std::make_shared<State>(State{loop, embedded, embedded->warnings()}));
}

const Loop& Fabric::loop() const { return state_->loop; }

const std::vector<std::string>& Fabric::warnings() const { return state_->warnings; }

absl::StatusOr<Simulation> Fabric::simulation() const {
  if (state_->embedded == nullptr) return OnlyWhenEmbedded("changing the fabric");
  return Simulation(state_->embedded);
}

absl::StatusOr<Al> Fabric::OpenAl(std::string_view from) const {
  EventLoop& event_loop = HandleAccess::LoopOf(loop());
  if (event_loop.forked()) return EventLoop::ForkedError();
  if (state_->embedded != nullptr) {
    ASSIGN_OR_RETURN(const PortRef place, state_->embedded->FindPlace(from));
    return state_->embedded->OpenAl(place.node);
  }
  if (!from.empty()) return OnlyWhenEmbedded("choosing the node to sit on");
  return AlObject::Open(loop(), MakeRdmaProvider(event_loop), SmiServices());
}

absl::StatusOr<Port> Fabric::OpenPort(const PortChoice& choice, std::string_view from) const {
  ASSIGN_OR_RETURN(const Al al, OpenAl(from));
  PortChoice completed = choice;
  if (state_->embedded != nullptr && !choice.port)
    completed.port = state_->embedded->FindPlace(from)->port;
  return Port::Open(al, completed);
}

}  // namespace madrigal
