// Which of a host's IDs are bound to which service, by the rules of Linux's RDMA CM.
#pragma once

#include <map>

#include "madrigal/mad/cm/provider/cm.h"

namespace madrigal::internal {

class CmEnd;

struct PortBinding : CmBind {
  CmEnd* owner = nullptr;
  PortNumber port = 0;  // The adapter's. 0 for a wildcard.
};

class PortTable {
 public:
  // Gives the binding a port if it has none. Returns an error number. The table keeps a pointer.
  int Add(PortBinding& binding);
  // An error number unless the binding, which is in the table, may begin to listen.
  int CheckListening(const PortBinding& binding) const;
  void Remove(const PortBinding& binding);

  bool HasListener(uint64_t service, bool is_datagram) const;
  bool IsOnlyBound(uint64_t service) const {
    return bindings_.contains(service) && !HasListener(service, /*is_datagram=*/false);
  }
  // For a request that has come to `port`. `target` has no family unless the request has a
  // CmIpHeader. Null if no listener takes it.
  CmEnd* FindListener(const CmAddress& target, PortNumber port, bool is_datagram) const;

 private:
  // 0 if there is none.
  uint16_t ChoosePort(PortSpace space);
  void NoteUse(const CmAddress& address, bool is_used);
  int FindConflict(const PortBinding& binding, bool is_exclusive) const;
  auto BindingsOf(uint64_t service) const;

  std::multimap<uint64_t, const PortBinding*> bindings_;
  // Which of the ports that may be chosen are in use, for each port space.
  std::map<PortSpace, std::vector<bool>> in_use_;
  size_t next_choice_ = 0;
};

}  // namespace madrigal::internal
