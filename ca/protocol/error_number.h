#pragma once

#include <cerrno>

#include "madrigal/ca/protocol/protocol.h"

namespace madrigal::remote {

// What the kernel would answer in place of a daemon's refusal.
inline int ErrorNumberOf(EncodedStatus::Code code) {
  using Code = EncodedStatus::Code;
  switch (code) {
    case Code::kPermissionDenied:
      return EACCES;
    case Code::kResourceExhausted:
      return ENOMEM;
    case Code::kNotFound:
      return ENODEV;
    case Code::kInvalidArgument:
    case Code::kAlreadyExists:
      return EINVAL;
    default:
      return EIO;
  }
}

}  // namespace madrigal::remote
