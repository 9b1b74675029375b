// A blocking connection to the daemon that MADRIGAL_FABRIC names. It has no thread and no loop: the
// daemon does all that the kernel would.
#pragma once

#include <pthread.h>

#include <mutex>

#include "madrigal/al/base/descriptor.h"
#include "madrigal/ca/protocol/protocol.h"

namespace madrigal::umad {

// OpenSM stops its threads with pthread_cancel(). Only the wait for a MAD may be cut short like
// that, so everything else begins with one of these.
class NoCancel {
 public:
  NoCancel() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &earlier_); }
  NoCancel(const NoCancel&) = delete;
  NoCancel& operator=(const NoCancel&) = delete;
  ~NoCancel() { pthread_setcancelstate(earlier_, nullptr); }

 private:
  int earlier_ = 0;
};

// Sets errno, and returns it negated.
inline int Failure(int error_number) {
  errno = error_number;
  return -error_number;
}

// Waits as long as a daemon may take. False if the socket ends first.
bool ReadExactly(int socket, ByteSpan bytes, internal::Descriptor* file = nullptr);

class DaemonSession {
 public:
  // Null, with the cause on standard error and in errno, if there is no daemon.
  static std::unique_ptr<DaemonSession> Open();
  explicit DaemonSession(internal::Descriptor socket) : socket_(std::move(socket)) {}

  const remote::Hello::Answer& welcome() const { return welcome_; }

  bool HasEnded() const;

  // Any thread may call. On failure errno is what the kernel would set, or EPIPE if the daemon has
  // gone. `file` gets the one that comes with the reply.
  template <typename Request>
  std::optional<typename Request::Answer> Call(const Request& request,
                                               internal::Descriptor* file = nullptr) {
    const std::lock_guard lock(mutex_);
    buffer_.clear();
    remote::AppendFrame(buffer_, request, /*call=*/1);
    std::optional<remote::Reply<typename Request::Answer>> reply;
    if (Exchange(file)) reply = remote::Decode<remote::Reply<typename Request::Answer>>(buffer_);
    if (reply && reply->answer) return std::move(reply->answer);
    NoteFailure(Request::kType, reply ? &reply->outcome : nullptr);
    return std::nullopt;
  }

 private:
  // Sends the buffer, and replaces it with the reply.
  bool Exchange(internal::Descriptor* file);
  void NoteFailure(remote::Type request, const remote::EncodedStatus* outcome);

  const internal::Descriptor socket_;
  remote::Hello::Answer welcome_;
  std::mutex mutex_;
  std::vector<uint8_t> buffer_;
  std::string last_complaint_;
};

}  // namespace madrigal::umad
