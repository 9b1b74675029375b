#include "madrigal/smi/manager/manager.h"

#include "madrigal/mad/internal/service.h"

namespace madrigal::internal {

absl::StatusOr<std::vector<std::string>> Manager::Start(ManagerSeat seat) {
  seat_ = std::move(seat);
  MadServiceOptions options{.management_class = ManagementClass::kSubnetLidRouted,
                            .methods = {Method::kGet},
                            .on_request = std::bind_front(&Manager::OnSmp, this)};
  ASSIGN_OR_RETURN(ServiceObject* const service,
                   ServiceObject::Create(ObjectOf<QpObject>(seat_.smi), seat_.key,
                                         std::move(options), Caller::kLibrary));
  smp_service_ = HandleTo<MadService>(*service);
  return sweeper_.Warnings(sweeper_.Sweep(seat_.home));
}

// The node's agent takes every other attribute.
void Manager::OnSmp(const MadService& service, Mad request) {
  request.Put(SmInfo()
                  .Set(SmInfo::kGuid, subnet_.port(seat_.home).guid)
                  .Set(SmInfo::kActivityCount, ++activity_count_)
                  .Set(SmInfo::kState, SmState::kMaster));
  service.Reply(std::move(request)).IgnoreError();
}

}  // namespace madrigal::internal
