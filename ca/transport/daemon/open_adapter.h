// What a fork and an exit have to do for each adapter that is open on a daemon.
#pragma once

#include "madrigal/ca/transport/adapter.h"

namespace madrigal::transport {

// While this exists, a forked child closes its copy of the socket, or the daemon would keep a dead
// parent's QPs. And exit() lets the adapter acknowledge what it has taken.
class OpenAdapter : public internal::ListNode<OpenAdapter> {
 public:
  OpenAdapter(Adapter& adapter, int socket);
  ~OpenAdapter();

 private:
  static void OnForked();
  static void OnExit();

  Adapter& adapter_;
  const int socket_;
};

}  // namespace madrigal::transport
