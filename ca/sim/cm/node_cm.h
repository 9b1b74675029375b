// The connection manager of one host of the embedded fabric, which all the host's programs share.
//
// It has an AL of its own, so that it can still disconnect for a program that has gone. It ends
// when it has neither a user nor a connection, since a program may want the class for itself.
#pragma once

#include "madrigal/ca/sim/cm/port_table.h"
#include "madrigal/ca/sim/data/host_address.h"
#include "madrigal/ca/sim/node/nodes.h"
#include "madrigal/mad/cm/service/cm_service.h"

namespace madrigal::internal {

class NodeCm final : public CmService {
 public:
  struct Home {
    Nodes& nodes;
    NodeIndex node;
    const HostAddresses& addresses;
    Dice& dice;
    std::function<void()> on_gone;  // Nothing here is used after that.
  };

  NodeCm(CaObject& ca, Home home);

  void AddUser() { ++user_count_; }
  void RemoveUser();

  PortTable& port_table() { return port_table_; }
  // The ID's news goes to `end` until Abandon().
  void Adopt(CommunicationId id, CmEnd& end) { ends_[id] = &end; }
  void Abandon(CommunicationId id);
  uint32_t NewPsn() const { return static_cast<uint32_t>(home_.dice.Below(1U << 24)); }

  // Null unless it is one of this host's.
  const PortData* port(PortNumber number) const;
  // The first that is Active, or else the first.
  PortNumber DefaultPort() const;
  // 0 unless the address is one of this host's.
  PortNumber PortWith(const CmAddress& address) const;
  CmAddress AddressOf(PortNumber port, CmAddress::Family family) const;
  // Stands in for IPoIB's address resolution.
  std::optional<Gid> GidWith(const CmAddress& address) const;

 private:
  bool Listens(uint64_t service, bool is_datagram) const override {
    return port_table_.HasListener(service, is_datagram);
  }
  bool IsOnlyBound(uint64_t service) const override { return port_table_.IsOnlyBound(service); }
  Mtu MtuOf(PortNumber number) const override;
  void OnNews(const CmNews& news) override;
  void OnRequest(const CmNews& news);
  void OnSettled() override;
  void OnDestroying() override;

  const Home home_;
  size_t user_count_ = 0;
  PortTable port_table_;
  std::unordered_map<CommunicationId, CmEnd*> ends_;
};

}  // namespace madrigal::internal
