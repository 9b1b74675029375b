// The library's connection to the daemon. When it breaks it is made again, and with it everything
// that the daemon held for the client.
//
// It is used with the loop's lock held, and never waits with it. Only Connect() and Call() wait,
// and they let go of the lock. Whichever thread holds the lock reads the stream: the loop's driver,
// or a caller that waits. A waiting caller handles the greeting and the replies that need no task,
// and leaves all other frames for the driver, in order.
#pragma once

#include <deque>
#include <set>

#include "madrigal/al/base/status.h"
#include "madrigal/ca/encoding/conversions.h"
#include "madrigal/ca/protocol/client.h"
#include "madrigal/ca/remote/stream.h"

namespace madrigal::remote {

class DaemonLink {
 public:
  // Where the result of a call that does not wait is given.
  enum class Handling : uint8_t {
    kInTask,  // In the order of all frames.
    kAtOnce,  // By whichever thread reads the reply. The handler must call no listener.
  };

  // Something that the daemon holds for this client.
  class Resource {
   public:
    explicit Resource(DaemonLink& link);
    Resource(const Resource&) = delete;
    Resource& operator=(const Resource&) = delete;
    virtual ~Resource();

    DaemonLink& link() const { return link_; }
    ObjectId id() const { return id_; }

   protected:
    // Call once the daemon has made it. OnLost() and Restore() are called only from then on.
    void NoteOpened() { is_open_ = true; }
    // Has Restore() called again in a while.
    void RetryLater(const absl::Status& cause);

    // A call that does not wait. Its result goes to `done`, unless the connection or this
    // resource ends first. The link must be connected.
    template <typename Request, typename Done>
    void Start(const Request& request, Done done, Handling handling = Handling::kInTask) {
      link_.Track(link_.client_.AppendCall(link_.unsent_, request),
                  {.owner = id_,
                   .handling = handling,
                   .done = [this, done = std::move(done)](ByteView reply) mutable {
                     auto result = link_.Interpret<Request>(reply);
                     if (link_.connected()) done(std::move(result));
                   }});
    }

   private:
    friend class DaemonLink;

    // These two may be called from inside any call on the link, so they must neither wait nor call
    // a listener. Restore() starts the calls that make the resource in the daemon again.
    virtual void OnLost(const absl::Status& cause) = 0;
    virtual void Restore() = 0;
    virtual void OnFrame(const Frame& /*frame*/) {}
    // cancelled_in_flight() has gone down.
    virtual void OnSlotsFreed() {}

    DaemonLink& link_;
    const ObjectId id_;
    bool is_open_ = false;
  };

  static absl::StatusOr<std::unique_ptr<DaemonLink>> Connect(internal::EventLoop& loop,
                                                             std::string socket, std::string from);
  DaemonLink(internal::EventLoop& loop, std::string socket, std::string from)
      : loop_(loop), socket_(std::move(socket)), from_(std::move(from)) {}

  internal::EventLoop& loop() const { return loop_; }
  const std::string& socket() const { return socket_; }
  const std::string& from() const { return from_; }
  // While the link greets a daemon again, these two still describe the one before.
  const Hello::Answer& welcome() const { return client_.welcome(); }
  bool HasAgreedOn(Feature feature) const { return client_.HasAgreedOn(feature); }
  // False during the greeting, when only the daemon can tell.
  bool is_known_to_be_read_only() const { return phase_ == Phase::kUp && welcome().read_only; }
  // True during the greeting too. Messages then wait in the link until it is over.
  bool connected() const { return stream_ != nullptr; }

  // Begins to connect again if that is needed and due.
  absl::Status Check();

  // Waits for the reply without the lock, so the caller must be inside Object::CallProvider() or
  // keep the link alive by other means. It succeeds only if the connection has lasted until it
  // returns.
  template <typename Request>
  absl::StatusOr<typename Request::Answer> Call(const Request& request) {
    RETURN_IF_ERROR(Check());
    std::optional<std::vector<uint8_t>> reply;
    Track(client_.AppendCall(unsent_, request), {.reply = &reply});
    RETURN_IF_ERROR(WaitUntil([&reply] { return reply.has_value(); }));
    return Interpret<Request>(*reply);
  }

  // Waits for nothing. The message is lost along with a broken connection.
  template <typename Message>
  void Tell(const Message& message) {
    if (phase_ == Phase::kUp) {
      stream_->Put(message);
    } else if (connected()) {
      AppendFrame(unsent_, message);
    }
  }
  size_t queued_bytes() const { return connected() ? stream_->queued_bytes() + unsent_.size() : 0; }

  // Cancelled requests that a daemon without Feature::kCancel still holds. They are counted here
  // because all of a client's channels share one window in the daemon.
  size_t cancelled_in_flight() const { return cancelled_in_flight_; }
  void NoteCancelledInFlight() { ++cancelled_in_flight_; }
  void FreeSlots(size_t count);

 private:
  enum class Phase : uint8_t { kDown, kAwaitingWelcome, kAwaitingRings, kUp };

  // A Call() has `reply`, and a Resource::Start() has the others.
  struct PendingCall {
    std::optional<std::vector<uint8_t>>* reply = nullptr;
    ObjectId owner = 0;
    Handling handling = Handling::kInTask;
    absl::AnyInvocable<void(ByteView)> done;
  };

  struct PostponedFrame {
    Type type;
    uint32_t call;
    std::vector<uint8_t> message;
  };

  // A thread in WaitUntil(). Another thread may take the input that it sleeps for.
  struct Sleeper : internal::ListNode<Sleeper> {
    internal::Descriptor alarm;
  };

  template <typename Request>
  absl::StatusOr<typename Request::Answer> Interpret(ByteView message) {
    auto reply = DecodeReply<Request>(message);
    if (!reply) return Break(absl::DataLossError("its reply makes no sense"));
    if (!reply->answer) return ToStatus(reply->outcome);
    return *std::move(reply->answer);
  }

  // In daemon_link.cc: making, losing and restoring the connection.
  absl::Status Open(internal::Descriptor socket, int error_number);
  void ContinueGreeting(ByteView reply);
  void Restore();
  absl::Status Break(const absl::Status& cause);
  void Disconnect(absl::Status failure);
  void AnnounceFreedSlots();

  // In daemon_calls.cc: calls, and reading.
  void Track(uint32_t call, PendingCall pending);
  absl::Status WaitUntil(absl::FunctionRef<bool()> done);
  void Sleep(Sleeper& sleeper, Instant deadline);
  void WakeSleepers();
  void NoteProgress();
  void OnSilence();
  void OnReady();
  void ReadAndPostpone();
  std::optional<Frame> NextFrame(bool& may_fill);
  bool TakeAwaitedReply(const Frame& frame);
  void Dispatch(const Frame& frame);

  internal::EventLoop& loop_;
  const std::string socket_;
  const std::string from_;
  Client client_;
  std::unique_ptr<Stream> stream_;
  Phase phase_ = Phase::kDown;
  uint64_t disconnections_ = 0;
  absl::Status failure_;  // Why the latest connection ended, or could not be made.
  Instant next_attempt_;
  uint32_t greeting_call_ = 0;
  internal::Descriptor rings_file_;
  std::vector<uint8_t> unsent_;  // Frames that wait for the end of the greeting.

  ObjectId last_id_ = 0;
  std::map<ObjectId, Resource*> resources_;  // Parents before their children.
  std::set<ObjectId> lost_;
  size_t cancelled_in_flight_ = 0;

  std::map<uint32_t, PendingCall> calls_;
  internal::List<Sleeper> sleepers_;
  std::deque<PostponedFrame> postponed_;
  // A copy of the frame that is being handled, since its handler may read the stream.
  std::vector<uint8_t> current_;

  internal::Task retry_{[this] { Restore(); }, internal::Task::Kind::kBackground};
  internal::Task silence_{[this] { OnSilence(); }, internal::Task::Kind::kBackground};
  internal::Task slots_freed_{[this] { AnnounceFreedSlots(); }};
};

}  // namespace madrigal::remote
