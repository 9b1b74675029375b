#include "madrigal/ca/server/client_object.h"

#include "madrigal/mad/wire/internal/p_key_index.h"

namespace madrigal::daemon {

using namespace internal;

ClientObject::ClientObject(CaObject& ca, remote::ObjectId id, std::string name, Outbox& outbox,
                           ClientQuota& quota)
    : PdObject(ca, "Client"), id_(id), name_(std::move(name)), outbox_(outbox), quota_(quota) {
  ca.AddObserver(*this);
}

std::span<const uint16_t> ClientObject::PKeysOf(PortNumber port, bool reread) {
  if (loop().now() - p_keys_cleared_ > kPKeyTableLifetime) {
    p_keys_.clear();
    p_keys_cleared_ = loop().now();
  }
  if (reread || !p_keys_.contains(port))
    p_keys_[port] = ca().QueryPort(port).value_or(PortAttributes()).p_keys;
  return p_keys_[port];
}

void ClientObject::OnCaEvent(DeviceEvent event, PortNumber port) {
  p_keys_.clear();
  if (event != DeviceEvent::kRemoved) outbox_.Tell(remote::CaEvent{id_, event, port});
}

// An adapter can also be found missing by a poll, with no event.
void ClientObject::OnDestroying() {
  CaObserver::Unlink();
  if (ca().alive()) return;
  outbox_.Tell(remote::CaEvent{id_, DeviceEvent::kRemoved});
  outbox_.EndDeliveries();
}

}  // namespace madrigal::daemon
