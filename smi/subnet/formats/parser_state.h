// What the readers of the topology formats share: cables whose ends are listed separately, and what
// to do with a line that is none of theirs.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include "madrigal/smi/subnet/formats/gap_line.h"
#include "madrigal/smi/subnet/map/snapshot.h"

namespace madrigal::internal {

inline constexpr std::string_view kFormatsThatAreRead =
    "expected a snapshot, the output of ibnetdiscover (with or without -p) or of iblinkinfo (with "
    "or without -l), ibdiagnet's .db_csv, .lst, .net_dump or .ibnetdiscover, OpenSM's "
    "opensm-subnet.lst, or an ibsim net file";

// One end's account of a cable.
struct CableEnd {
  PortRef near;
  std::string far_id;
  uint64_t far_port = 0;
  Guid far_guid{};  // 0 if not given, like the LID.
  Lid far_lid{};
  std::optional<LinkRate> rate;
};

struct MentionedPort {
  NodeType type;
  Guid guid;  // The port's, which stands in for the node's.
  std::string_view description;
  uint64_t number;
  uint64_t lid;
};

class ParserState {
 public:
  explicit ParserState(std::string_view file_name) : file_name_(file_name) {}

  // Calls `read` with each line. It returns whether the line was of its format.
  absl::Status ReadLines(std::string_view text,
                         absl::FunctionRef<absl::StatusOr<bool>(std::string_view)> read);

  SubnetMapBuilder& topology() { return topology_; }
  // For what a file holds beyond its topology. The first call makes it a file with state.
  Snapshot& snapshot() { return snapshot_; }
  NodeSnapshot& StateOfNode(NodeIndex index);
  PortSnapshot& StateOfPort(PortRef ref) { return StateOfNode(ref.node).ports[ref.port]; }
  std::optional<NodeIndex> Find(std::string_view id) const;
  // `id` is what cables call the node.
  absl::StatusOr<NodeIndex> AddNode(std::string_view id, SubnetNode node, uint64_t port_count);
  // For a listing that repeats its nodes: defines the node at its first mention, with as many ports
  // as the highest that is mentioned, and gives the end port its GUID and LID.
  absl::StatusOr<PortRef> Mention(std::string_view id, const MentionedPort& port);
  absl::Status AddCableEnd(const CableEnd& end);
  // For a listing of ports. A far end that has no line of its own is in the near end's state.
  absl::Status AddListedCable(PortRef near, PortRef far, std::optional<LinkRate> rate);
  void AddUnlistedNeighbor(PortRef near, std::optional<LinkRate> rate);
  absl::Status AddGap(GapLine gap);
  // The first call counts. The GUID is a port's, or else a node's.
  void SetOrigin(Guid guid) { origin_ = origin_.value_or(guid); }
  void Warn(std::string_view text);

  // For a reader that adds no node until after the last line.
  void DefineNodesLate() { defines_nodes_late_ = true; }
  int line() const { return line_; }
  // For what is worked out after the last line, but belongs to an earlier one.
  absl::Status AtLine(int line, absl::FunctionRef<absl::Status()> work);

  absl::StatusOr<Snapshot> Finish() &&;

 private:
  struct Listed {
    CableEnd end;
    int line;
  };

  absl::Status Connect(const CableEnd& end);
  absl::Status CheckFree(PortRef port, PortRef wanted_peer);
  void PlaceGaps();
  std::string Place() const;

  const std::string_view file_name_;
  Snapshot snapshot_;
  SubnetMapBuilder& topology_ = snapshot_.topology;
  int line_ = 0;
  bool has_begun_ = false;
  bool defines_nodes_late_ = false;
  absl::flat_hash_map<std::string, NodeIndex> by_id_;
  std::vector<int> node_lines_;
  std::vector<Listed> ends_;
  std::vector<std::pair<GapLine, int /*line*/>> gaps_;
  std::optional<Guid> origin_;
};

// No adapter or router has more, so a higher port is a switch's.
inline constexpr uint64_t kAdapterPortsMax = 4;

absl::Status TooManyListedPorts();

// A LID as a file gives it, which may be far out of range.
inline Lid LidFromFile(uint64_t number) {
  return Lid{static_cast<uint16_t>(std::min<uint64_t>(number, 0xFFFF))};
}

}  // namespace madrigal::internal
