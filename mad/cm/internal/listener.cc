#include "madrigal/mad/cm/internal/request_object.h"
#include "madrigal/mad/cm/service/words.h"

namespace madrigal {

using namespace internal;

namespace {

bool IsWithdrawn(const ConnectRequest& request) {
  return ObjectOf<RequestObject>(request).is_withdrawn();
}

class ListenerObject final : public Object, private CmIdOwner {
 public:
  ListenerObject(CmObject& cm, ListenerOptions options)
      : Object("Listener", cm), cm_(cm), options_(std::move(options)), id_(cm.NewId(*this)) {}

  uint16_t service_port() const { return service_port_; }

  // The provider may wait.
  absl::Status Open(PortNumber number) {
    ASSIGN_OR_RETURN(const PortAttributes port, cm_.ca().QueryPort(number));
    if (!alive()) return DeadError();
    const uint64_t service = ServiceIdOf(PortSpace::kTcp, options_.service_port);
    const CmEvent bound = cm_.cm().Bind(
        id_, {.address = {CmAddress::Family::kGid, port.gid(), service}, .listens = true});
    service_port_ = bound.source.port();
    is_open_ = bound.status == 0;
    if (is_open_) return absl::OkStatus();
    const std::string what = fmt::format("cannot listen on service port {} of {} port {}",
                                         options_.service_port, cm_.ca().name(), number);
    if (!bound.cause.empty()) {
      return Error(bound.status == -ENOMEM ? Code::kResourceExhausted : Code::kUnavailable,
                   "{}: {}", what, bound.cause);
    }
    if (bound.status == -EADDRINUSE || bound.status == -EADDRNOTAVAIL)
      return Error(Code::kAlreadyExists, "{}: it is taken", what);
    return SystemError(-bound.status, what);
  }

  absl::StatusOr<ConnectRequest> Wait(std::optional<Duration> limit) {
    if (options_.on_request)
      return absl::FailedPreconditionError("this listener's requests go to its callback");
    std::optional<Instant> deadline;
    if (limit && *limit < Instant::max() - loop().now()) deadline = loop().now() + *limit;
    const auto has_request = [this] { return !std::ranges::all_of(backlog_, IsWithdrawn); };
    if (!loop().Await([&] { return has_request() || !alive(); }, deadline))
      return absl::DeadlineExceededError("no request has come in time");
    if (!alive()) return DeadError();
    while (IsWithdrawn(backlog_.front())) backlog_.pop_front();
    ConnectRequest request = std::move(backlog_.front());
    backlog_.pop_front();
    return request;
  }

 private:
  void OnEvent(const CmEvent& event) override {
    if (event.kind != CmEvent::Kind::kConnectRequest) {
      if (const absl::Status failure = FailureIn(event); !failure.ok()) BeginDestroy(failure);
      return;
    }
    auto& object = Make<RequestObject>(cm_, event);
    ConnectRequest request = HandleTo<ConnectRequest>(object);
    if (backlog_.size() >= options_.backlog_max) std::erase_if(backlog_, IsWithdrawn);
    if (options_.on_request) {
      loop().CallUser([&] { options_.on_request(std::move(request)); });
    } else if (backlog_.size() < options_.backlog_max) {
      backlog_.push_back(std::move(request));
    } else {
      object.Reject(RejectReason::kNoResources, {}).IgnoreError();
    }
  }

  std::string Details() const override { return fmt::format("service port {}", service_port()); }

  void OnDestroying() override {
    cm_.Destroy(id_);
    backlog_.clear();
  }

  void OnDestroyed() override {
    const absl::Status cause = CancelledError();
    const bool is_lost = is_open_ && !absl::IsCancelled(cause);
    loop().CallUser([&] {
      if (is_lost && options_.on_lost) options_.on_lost(cause);
      options_.on_lost = nullptr;
      options_.on_request = nullptr;
    });
  }

  CmObject& cm_;
  ListenerOptions options_;
  CmId id_;
  bool is_open_ = false;
  std::atomic<uint16_t> service_port_ = 0;
  std::deque<ConnectRequest> backlog_;
};

}  // namespace

absl::StatusOr<Listener> Listener::Create(const Ca& ca, PortNumber port, ListenerOptions options) {
  TRACE_CALL(kMad);
  return Enter<CaObject>(ca, [&](CaObject& parent) -> absl::StatusOr<Listener> {
    ASSIGN_OR_RETURN(const Handle cm, CmObject::Of(parent));
    auto& listener = Object::Make<ListenerObject>(ObjectOf<CmObject>(cm), std::move(options));
    return HandleOrDestroy<Listener>(listener,
                                     listener.CallProvider([&] { return listener.Open(port); }));
  });
}

uint16_t Listener::service_port() const {
  const absl::StatusOr<ListenerObject*> listener = CheckedObjectOf<ListenerObject>(*this);
  return listener.ok() ? (*listener)->service_port() : 0;
}

absl::StatusOr<ConnectRequest> Listener::WaitForRequest(std::optional<Duration> limit) const {
  TRACE_CALL(kMad);
  ASSIGN_OR_RETURN(ListenerObject* const checked, CheckedObjectOf<ListenerObject>(*this));
  const Ref<ListenerObject> listener(checked);
  const EventLoop::Guard guard(listener->loop());
  RETURN_IF_ERROR(guard.MayBlock());
  if (!listener->alive()) return listener->DeadError();
  return listener->Wait(limit);
}

}  // namespace madrigal
