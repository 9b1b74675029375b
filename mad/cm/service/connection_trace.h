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
      const std::string place =
          service_port != 0 ? fmt::format("{} port {}", peer, service_port) : peer;
      TRACE_STORED(kConnectFailed, node, peer_node, place, cause.raw_code(), Message(cause));
    }
  }

  Guid node{};
  Guid peer_node{};
  std::string peer{};
  uint16_t service_port = 0;  // The peer's, if this end connects.
  bool is_up = false;
  bool has_ended = false;
};

}  // namespace madrigal::internal
