// What the readers of the topology formats share: cables whose ends are listed separately, and what
// to do with a line that is none of theirs.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include "madrigal/smi/subnet/formats/gap_line.h"
#include "madrigal/smi/subnet/map/builder.h"

namespace madrigal::internal {

// One end's account of a cable.
struct CableEnd {
  PortRef near;
  std::string_view far_id;  // Points into the file's text.
  uint64_t far_port = 0;
  Guid far_guid{};  // 0 if not given, like the LID.
  Lid far_lid{};
  std::optional<LinkRate> rate;
};

class ParserState {
 public:
  explicit ParserState(std::string_view file_name) : file_name_(file_name) {}

  // Calls `read` with each line. It returns whether the line was of its format.
  absl::Status ReadLines(std::string_view text,
                         absl::FunctionRef<absl::StatusOr<bool>(std::string_view)> read);

  SubnetMapBuilder& topology() { return topology_; }
  std::optional<NodeIndex> Find(std::string_view id) const;
  // `id` is what cables call the node, and points into the file's text.
  absl::StatusOr<NodeIndex> AddNode(std::string_view id, SubnetNode node, uint64_t port_count);
  absl::Status AddCableEnd(const CableEnd& end);
  absl::Status AddGap(GapLine gap);
  // The first call counts. The GUID is a port's, or else a node's.
  void SetOrigin(Guid guid) { origin_ = origin_.value_or(guid); }
  void Warn(std::string_view text);

  absl::StatusOr<SubnetMapBuilder> Finish() &&;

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
  SubnetMapBuilder topology_;
  int line_ = 0;
  absl::flat_hash_map<std::string_view, NodeIndex> by_id_;
  std::vector<int> node_lines_;
  std::vector<Listed> ends_;
  std::vector<std::pair<GapLine, int /*line*/>> gaps_;
  std::optional<Guid> origin_;
};

// A LID as a file gives it, which may be far out of range.
inline Lid LidFromFile(uint64_t number) {
  return Lid{static_cast<uint16_t>(std::min<uint64_t>(number, 0xFFFF))};
}

}  // namespace madrigal::internal
