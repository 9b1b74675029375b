// The ways in which single nodes fail to answer as they should.
#pragma once

#include <map>

#include "madrigal/ca/sim/model/sim_subnet.h"
#include "madrigal/ca/sim/network/dice.h"
#include "madrigal/ca/sim/node/pma.h"
#include "madrigal/smi/subnet/map/snapshot.h"

namespace madrigal::internal {

class AgentFaults {
 public:
  // What becomes of a MAD that reaches a node. With neither member, the node goes on as usual.
  struct Verdict {
    std::string_view dropped_because;
    std::optional<MadStatus> refusal;
  };

  // A twin withholds what its snapshot could not read, and does not make it up.
  void Restore(const Snapshot& saved, const SimSubnet& subnet);

  void SetSilent(NodeIndex node, bool silent) { nodes_[node].silent = silent; }
  void SetLoss(NodeIndex node, ClassAttribute attribute, double percent) {
    nodes_[node].losses[attribute] = percent;
  }
  void SetQuirk(NodeIndex node, AgentQuirk quirk, bool on) { nodes_[node].quirks.Set(quirk, on); }

  bool IsSilent(NodeIndex node) const;
  AgentQuirks QuirksOf(NodeIndex node) const;
  // `own_port` is what a request means by port 0.
  Verdict Judge(NodeIndex node, PortNumber own_port, ByteView mad, Dice& dice) const;

 private:
  using Request = std::pair<ClassAttribute, std::optional<uint32_t> /*selector*/>;

  struct OfNode {
    bool silent = false;
    AgentQuirks quirks;
    std::map<ClassAttribute, double> losses;
    std::map<Request, std::optional<MadStatus>> unread;
  };

  std::map<NodeIndex, OfNode> nodes_;  // Most have none.
};

}  // namespace madrigal::internal
