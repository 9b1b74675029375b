#pragma once

#include <pthread.h>

namespace madrigal::remote {

// Programs such as OpenSM stop their threads with pthread_cancel(). Only the wait for a MAD or an
// event may be cut short like that, so every other call to a daemon begins with one of these.
class NoCancel {
 public:
  NoCancel() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &earlier_); }
  NoCancel(const NoCancel&) = delete;
  NoCancel& operator=(const NoCancel&) = delete;
  ~NoCancel() { pthread_setcancelstate(earlier_, nullptr); }

 private:
  int earlier_ = 0;
};

}  // namespace madrigal::remote
