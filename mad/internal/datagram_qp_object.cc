#include "madrigal/mad/internal/datagram_qp_object.h"

namespace madrigal::internal {

absl::Status DatagramQpObject::Attach(const Gid& group, Lid lid) {
  if (!alive()) return DeadError();
  if (!attachments_.contains({group, lid}))
    RETURN_IF_ERROR(CallProvider([&] { return channel().Attach(group, lid); }));
  ++attachments_[{group, lid}];
  return absl::OkStatus();
}

void DatagramQpObject::Detach(const Gid& group, Lid lid) {
  const auto entry = attachments_.find({group, lid});
  if (entry == attachments_.end() || --entry->second > 0) return;
  channel().Detach(group, lid);
  attachments_.erase(entry);
}

void DatagramQpObject::OnDestroying() {
  for (const auto& [group, count] : std::exchange(attachments_, {}))
    channel().Detach(group.first, group.second);
}

}  // namespace madrigal::internal
