#pragma once

#include <infiniband/verbs.h>

#include "madrigal/al/verbs.h"

namespace madrigal::internal {

inline unsigned RemoteAccessFlagsOf(const MemoryAccess& access) {
  return (access.remote_read ? unsigned{IBV_ACCESS_REMOTE_READ} : 0) |
         (access.remote_write ? unsigned{IBV_ACCESS_REMOTE_WRITE} : 0) |
         (access.remote_atomic ? unsigned{IBV_ACCESS_REMOTE_ATOMIC} : 0);
}

}  // namespace madrigal::internal
