// Holds a provider's ManagerRole for as long as it lives.
#pragma once

#include "madrigal/al/internal/tree.h"

namespace madrigal::internal {

class RoleObject : public Object {
 public:
  // `parent` is `ca` or a descendant of it.
  static absl::StatusOr<RoleObject*> Create(Object& parent, CaObject& ca, PortNumber port);
  RoleObject(Object& parent, Provider& provider, PortNumber port,
             std::unique_ptr<ManagerRole> role);

 private:
  std::string Details() const override;
  void OnDestroying() override;
  bool busy() const override { return !has_let_go_; }

  Provider& provider_;
  const PortNumber port_;
  std::unique_ptr<ManagerRole> role_;
  bool has_let_go_ = false;
};

}  // namespace madrigal::internal
