#include "madrigal/al/base/status.h"
#include "madrigal/smi/subnet/formats/snapshot_writer.h"
#include "madrigal/smi/subnet/formats/topology_file.h"
#include "madrigal/smi/subnet/snapshot.h"
#include "madrigal/smi/subnet/snapshot/anonymize.h"

namespace madrigal {

using namespace internal;

absl::StatusOr<SubnetSnapshot> SubnetSnapshot::Load(const std::string& path) {
  ASSIGN_OR_RETURN(Snapshot state, LoadSavedFabric(path));
  return SubnetSnapshot(std::move(state));
}

absl::StatusOr<SubnetSnapshot> SubnetSnapshot::Read(const std::string& name, Source source) {
  if (!source) return absl::InvalidArgumentError("the source is empty");
  ASSIGN_OR_RETURN(Snapshot state, ReadSavedFabric(InputFile::Of(name, std::move(source))));
  return SubnetSnapshot(std::move(state));
}

SubnetSnapshot::SubnetSnapshot(Snapshot&& state)
    : state_(std::make_unique<Snapshot>(std::move(state))) {}
SubnetSnapshot::SubnetSnapshot(const SubnetSnapshot& other)
    : state_(std::make_unique<Snapshot>(*other.state_)) {}
SubnetSnapshot::SubnetSnapshot(SubnetSnapshot&& other) noexcept = default;
SubnetSnapshot::~SubnetSnapshot() = default;

SubnetSnapshot& SubnetSnapshot::operator=(SubnetSnapshot other) noexcept {
  state_.swap(other.state_);
  return *this;
}

const SubnetMap& SubnetSnapshot::map() const { return state_->topology.map(); }

FabricParts SubnetSnapshot::parts() const { return state_->held; }

std::vector<std::string> SubnetSnapshot::ListWarnings() const {
  return state_->topology.warnings();
}

std::vector<std::string> SubnetSnapshot::ListUnread() const { return DescribeUnread(*state_); }

void SubnetSnapshot::Anonymize() {
  // It has no state to go with its nodes, but anonymizing goes through both.
  const bool is_plain_topology = !state_->has_state();
  state_->MatchTopology();
  internal::Anonymize(*state_);
  if (is_plain_topology) state_->nodes.clear();
}

absl::Status SubnetSnapshot::Write(absl::FunctionRef<void(ByteView)> write) const {
  // The other forms have no time, and hold things for which a snapshot's file has no place.
  if (state_->taken_at == std::chrono::sys_seconds()) {
    return absl::FailedPreconditionError(
        "only a snapshot can be written as one; serve this file with sim:FILE and take a snapshot "
        "of that, or write its map with FormatSubnetMap()");
  }
  WriteSnapshot(*state_, write);
  return absl::OkStatus();
}

}  // namespace madrigal
