// The root of what one client has opened on one adapter. It is the client's protection domain.
#pragma once

#include "madrigal/al/internal/tree.h"
#include "madrigal/ca/server/client_quota.h"
#include "madrigal/ca/server/outbox.h"

namespace madrigal::daemon {

class ClientObject : public internal::PdObject, private internal::CaObserver {
 public:
  // Neither the outbox nor the quota is used once destroying has begun.
  ClientObject(internal::CaObject& ca, remote::ObjectId id, std::string name, Outbox& outbox,
               ClientQuota& quota);

  Outbox& outbox() const { return outbox_; }
  ClientQuota& quota() const { return quota_; }
  // Empty if the port's table cannot be read.
  std::span<const uint16_t> PKeysOf(PortNumber port, bool reread);

 private:
  void OnCaEvent(internal::DeviceEvent event, PortNumber port) override;
  std::string Details() const override { return name_; }
  void OnDestroying() override;

  const remote::ObjectId id_;
  const std::string name_;
  Outbox& outbox_;
  ClientQuota& quota_;
  std::map<PortNumber, std::vector<uint16_t>> p_keys_;
  Instant p_keys_cleared_;
};

}  // namespace madrigal::daemon
