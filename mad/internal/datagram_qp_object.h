// The object behind DatagramQp.
#pragma once

#include <map>

#include "madrigal/al/internal/tree.h"
#include "madrigal/mad/datagram_qp.h"

namespace madrigal::internal {

class DatagramQpObject : public QpObject {
 public:
  using QpObject::QpObject;

  DatagramChannel& channel() const { return static_cast<DatagramChannel&>(shared().channel()); }

  // Counted, since several memberships may name one QP and one group.
  absl::Status Attach(const Gid& group, Lid lid);
  void Detach(const Gid& group, Lid lid);
  size_t group_count() const { return attachments_.size(); }

 private:
  // An adapter refuses to destroy a QP that is still attached.
  void OnDestroying() override;

  std::map<std::pair<Gid, Lid>, int> attachments_;
};

}  // namespace madrigal::internal
