// A client's connection to the daemon. When it breaks it is made again, and with it everything that
// the daemon held for the client. Used with the loop's lock held.
#pragma once

#include <deque>
#include <set>

#include "madrigal/al/base/status.h"
#include "madrigal/ca/remote/stream.h"

namespace madrigal::remote {

class DaemonLink {
 public:
  // Something that the daemon holds for this client.
  class Resource {
   public:
    explicit Resource(DaemonLink& link);
    Resource(const Resource&) = delete;
    Resource& operator=(const Resource&) = delete;
    virtual ~Resource();

    DaemonLink& link() const { return link_; }
    ObjectId id() const { return id_; }

    // Makes it in the daemon. After a break, this is called again until it succeeds.
    virtual absl::Status Establish() = 0;
    // May be called from inside any call on the link, so it must only take note.
    virtual void OnLost(const absl::Status& cause) = 0;
    virtual void OnFrame(const Frame& frame) = 0;

   private:
    DaemonLink& link_;
    const ObjectId id_;
  };

  static absl::StatusOr<std::unique_ptr<DaemonLink>> Connect(internal::EventLoop& loop,
                                                             std::string socket, std::string from);
  DaemonLink(internal::EventLoop& loop, std::string socket, std::string from)
      : loop_(loop), socket_(std::move(socket)), from_(std::move(from)) {}

  internal::EventLoop& loop() const { return loop_; }
  const Hello::Answer& welcome() const { return welcome_; }
  bool connected() const { return stream_ != nullptr; }

  // Connects again if that is needed and due.
  absl::Status Check();

  // Blocks for the reply, as a call into a driver would.
  template <typename Request>
  absl::StatusOr<typename Request::Answer> Call(const Request& request,
                                                internal::Descriptor* file = nullptr) {
    RETURN_IF_ERROR(Check());
    if (++last_call_ == 0) ++last_call_;
    stream_->Put(request, last_call_);
    ASSIGN_OR_RETURN(const ByteView bytes, AwaitReply(file));
    auto reply = Decode<Reply<typename Request::Answer>>(bytes);
    if (reply && reply->answer) return *std::move(reply->answer);
    if (reply && reply->outcome.code != absl::StatusCode::kOk) return ToStatus(reply->outcome);
    return Break(absl::DataLossError("its reply makes no sense"));
  }

  // Waits for nothing. The message is lost along with a broken connection.
  template <typename Message>
  void Tell(const Message& message) {
    if (connected()) stream_->Put(message);
  }
  size_t queued_bytes() const { return connected() ? stream_->queued_bytes() : 0; }

 private:
  absl::Status Open();
  void Restore();
  absl::Status Break(const absl::Status& cause);
  absl::Status SwitchToRings();
  absl::StatusOr<ByteView> AwaitReply(internal::Descriptor* file);
  void OnReady();
  absl::StatusOr<std::optional<Frame>> TakeFrame();

  internal::EventLoop& loop_;
  const std::string socket_;
  const std::string from_;
  std::unique_ptr<Stream> stream_;
  Hello::Answer welcome_;
  absl::Status failure_;  // Why there is no stream.
  Instant next_attempt_;
  bool greeting_ = false;
  uint32_t last_call_ = 0;
  ObjectId last_id_ = 0;
  std::map<ObjectId, Resource*> resources_;  // Parents before their children.
  std::set<ObjectId> lost_;
  bool restoring_ = false;
  // What came while a call waited for its reply.
  std::deque<std::pair<Type, std::vector<uint8_t>>> postponed_;
  // A copy of the frame that is being handled, since handling it may make a call.
  std::vector<uint8_t> current_;
  internal::Task retry_{[this] { Restore(); }, internal::Task::Kind::kBackground};
};

}  // namespace madrigal::remote
