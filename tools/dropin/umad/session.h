// A blocking connection to the daemon that MADRIGAL_FABRIC names. It has no thread and no loop: the
// daemon does all that the kernel would.
#pragma once

#include <cerrno>
#include <memory>
#include <mutex>

#include "madrigal/al/ca_attributes.h"
#include "madrigal/ca/protocol/blocking_client.h"
#include "madrigal/ca/protocol/no_cancel.h"

namespace madrigal::umad {

using remote::NoCancel;

// Sets errno, and returns it negated.
inline int Failure(int error_number) {
  errno = error_number;
  return -error_number;
}

class DaemonSession {
 public:
  // Null, with the cause on standard error and in errno, if there is no daemon.
  static std::unique_ptr<DaemonSession> Open();
  explicit DaemonSession(internal::Descriptor socket) : client_(std::move(socket)) {}

  const remote::Hello::Answer& welcome() const { return client_.welcome(); }
  bool HasEnded() const { return client_.HasEnded(); }

  // Any thread may call. On failure errno is what the kernel would set, or EPIPE if the daemon has
  // gone. `file` gets the one that comes with the reply.
  template <typename Request>
  std::optional<typename Request::Answer> Call(const Request& request,
                                               internal::Descriptor* file = nullptr) {
    return AnswerIn<Request>(client_.Call(request, file));
  }
  std::optional<CaAttributes> Call(const remote::QueryCa& request);

 private:
  template <typename Request>
  std::optional<typename Request::Answer> AnswerIn(remote::BlockingClient::Result<Request> reply) {
    if (reply && reply->answer) return std::move(reply->answer);
    NoteFailure(Request::kType, reply ? &reply->outcome : nullptr);
    return std::nullopt;
  }
  void NoteFailure(remote::Type request, const remote::EncodedStatus* outcome);

  remote::BlockingClient client_;
  std::mutex complaint_mutex_;
  std::string last_complaint_;
};

}  // namespace madrigal::umad
