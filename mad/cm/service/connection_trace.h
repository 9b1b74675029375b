// Tells a trace how one connection fares, as the program at this end sees it.
#pragma once

#include "madrigal/al/base/status.h"
#include "madrigal/al/trace/internal/point.h"

namespace madrigal::internal {

struct ConnectionTrace {
  void NoteUp() {
    is_up = true;
    TRACE_STORED(kConnectionUp, node, peer_node, peer);
  }

  // Only the first end counts. An attempt that is given up with no error is not worth a record.
  void NoteEnd(const absl::Status& cause) {
    if (std::exchange(has_ended, true)) return;
    if (is_up) {
      TRACE_STORED(kConnectionDown, node, peer_node, peer, cause.raw_code(), Message(cause));
    } else if (!cause.ok() && !absl::IsCancelled(cause)) {
      TRACE_STORED(kConnectFailed, node, peer_node, peer, cause.raw_code(), Message(cause));
    }
  }

  Guid node{};
  Guid peer_node{};
  std::string peer{};
  bool is_up = false;
  bool has_ended = false;
};

}  // namespace madrigal::internal
