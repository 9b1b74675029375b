// Stands in for a port's issm device.
//
// A subnet manager opens that by name, not through libibumad. So the client is given a file in
// memory, which it names through /proc, and the daemon watches it being opened and closed.
#pragma once

#include "madrigal/ca/server/client_object.h"

namespace madrigal::daemon {

class ManagerFile : public internal::Object {
 public:
  using Log = std::function<void(const std::string&)>;

  static absl::StatusOr<Handle> Create(ClientObject& client, PortNumber port, Log log);
  ManagerFile(ClientObject& client, PortNumber port, Log log)
      : Object("ManagerFile", client), ca_(client.ca()), port_(port), log_(std::move(log)) {}

  int descriptor() const { return file_.get(); }

 private:
  absl::Status Watch();
  void OnChange();
  void TakeRole();
  std::string Details() const override;
  void OnDestroying() override;

  internal::CaObject& ca_;
  const PortNumber port_;
  const Log log_;
  internal::Descriptor file_;
  internal::Descriptor changes_;
  bool has_waited_ = false;
  std::unique_ptr<internal::ManagerRole> role_;
  internal::Task on_change_{[this] { OnChange(); }};
  internal::Task retry_{[this] { TakeRole(); }};
};

}  // namespace madrigal::daemon
