#include "madrigal/al/internal/role_object.h"

namespace madrigal::internal {

absl::StatusOr<RoleObject*> RoleObject::Create(Object& parent, CaObject& ca, PortNumber port) {
  ASSIGN_OR_RETURN(std::unique_ptr<ManagerRole> role,
                   parent.CallProvider([&] { return ca.device().TakeManagerRole(port); }));
  return &Make<RoleObject>(parent, ca.al().provider(), port, std::move(role));
}

RoleObject::RoleObject(Object& parent, Provider& provider, PortNumber port,
                       std::unique_ptr<ManagerRole> role)
    : Object("SubnetManagerRole", parent),
      provider_(provider),
      port_(port),
      role_(std::move(role)) {}

std::string RoleObject::Details() const { return fmt::format("port {}", port_); }

void RoleObject::OnDestroying() {
  role_.reset();
  // Another process must be able to take the role as soon as this object is gone.
  provider_.CatchUp([this] {
    has_let_go_ = true;
    FinishIfReady();
  });
}

}  // namespace madrigal::internal
