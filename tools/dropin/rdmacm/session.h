// A process's one connection to the daemon, and the thread that reads it.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>

#include <infiniband/verbs.h>

#include "madrigal/al/base/descriptor.h"
#include "madrigal/ca/protocol/client.h"
#include "madrigal/ca/protocol/cm.h"
#include "madrigal/ca/protocol/no_cancel.h"

namespace madrigal::rdmacm {

struct Id;

// What most calls of librdmacm return.
inline int Fail(int error_number) { return error_number == 0 ? 0 : (errno = error_number, -1); }

void Complain(const std::string& text);

// Its objects may be used until the process ends, so it is never freed.
class Session {
 public:
  // Guards what the reading thread shares with the program's. A thread cannot be cancelled with it.
  class Lock : remote::NoCancel, public std::unique_lock<std::mutex> {
   public:
    explicit Lock(Session& session) : unique_lock(session.mutex_) {}
  };

  // A new one follows a fork() or the daemon's loss. On failure null, with errno ENODEV.
  static Session* Current();

  // A forked child must leave it to its parent, and not even take the lock.
  bool is_inherited() const;
  // For an ID that is bound to none. 0 leaves the choice to the daemon.
  PortNumber ChoosePort() const;
  ibv_context* verbs() const { return verbs_; }
  const ibv_device_attr& limits() const { return limits_; }
  // For IDs whose program gives none.
  ibv_pd* pd() const { return pd_; }

  // The rest needs the lock.

  bool has_ended() const { return has_ended_; }
  // Returns an error number.
  template <typename Request>
  int Call(Lock& lock, const Request& request, typename Request::Answer& answer) {
    std::vector<uint8_t> frame;
    const std::vector<uint8_t> message = Exchange(lock, client_.AppendCall(frame, request), frame);
    auto reply = remote::DecodeReply<Request>(message);
    if (!reply || !reply->answer)
      return Refusal(reply ? reply->outcome : std::optional<v1::EncodedStatus>());
    answer = *std::move(reply->answer);
    return 0;
  }
  template <typename Message>
  int Tell(const Message& message) {
    std::vector<uint8_t> frame;
    remote::AppendFrame(frame, message);
    return Send(frame);
  }

  void Add(Id& id, std::optional<internal::CmId> number = {});
  void Remove(Id& id);
  // For the news of a multicast group.
  remote::ObjectId AddRegistration(Id& id);
  void CloseRegistration(remote::ObjectId registration);

  std::condition_variable& progress() { return progress_; }

  static constexpr remote::ObjectId kCa = 1;
  static constexpr remote::ObjectId kCm = 2;

 private:
  explicit Session(internal::Descriptor socket);
  static Session* Open();
  bool Greet();
  bool OpenAdapter();
  int Send(ByteView frames);
  // Empty if the connection ends first.
  std::vector<uint8_t> Exchange(Lock& lock, uint32_t call, const std::vector<uint8_t>& frame);
  static int Refusal(const std::optional<v1::EncodedStatus>& status);

  void Read();
  void OnFrame(const remote::Frame& frame);
  void OnCmEvent(internal::CmEvent event);
  void End();

  const internal::Descriptor socket_;
  const pid_t process_;
  PortNumber home_port_ = 0;
  bool keeps_to_home_port_ = false;
  ibv_context* verbs_ = nullptr;
  ibv_device_attr limits_{};
  ibv_pd* pd_ = nullptr;

  std::mutex mutex_;
  std::condition_variable progress_;  // A reply has come, or an event has been acknowledged.
  std::atomic<bool> has_ended_ = false;
  remote::Client client_;
  std::map<uint32_t, std::vector<uint8_t>> replies_;
  std::map<internal::CmId, Id*> ids_;
  internal::CmId last_id_ = 0;
  std::map<remote::ObjectId, Id*> registrations_;
  remote::ObjectId last_object_ = kCm;
};

}  // namespace madrigal::rdmacm
