#include "madrigal/ca/sim/data/embedded_adapter.h"

#include <sched.h>

#include "madrigal/al/base/status.h"
#include "madrigal/ca/protocol/error_number.h"
#include "madrigal/ca/sim/data/adapter_end.h"
#include "madrigal/ca/transport/adapter.h"

namespace madrigal::internal {
namespace {

class EmbeddedAdapter final : private transport::FabricLink, private AdapterHost {
 public:
  explicit EmbeddedAdapter(EventLoop& loop) : loop_(loop) {}

  absl::Status Open(Nodes& nodes, NodeIndex node, VerbsListener& listener) {
    Descriptor file;
    ASSIGN_OR_RETURN(end_, AdapterEnd::Open(nodes, node, *this, file));
    adapter_ = transport::Adapter::Open(*this, listener, std::move(file));
    return adapter_ != nullptr ? absl::OkStatus()
                               : SystemError(errno, "cannot map an adapter's rings");
  }

  Verbs& verbs() const { return *adapter_; }

 private:
  size_t qps_max() const override { return size_t{1} << 20; }
  size_t queued_bytes_max() const override { return size_t{128} << 20; }
  void OnPublished(bool sleeps) override {
    if (sleeps) loop_.Post(progress_);
  }

  Instant Now() const override { return loop_.now(); }
  void RingFabric() override { carry_.Ring(); }
  void OnIdlePolling() override { sched_yield(); }
  int Call(const remote::QueryVerbs& request, remote::VerbsAttributes& answer) override {
    return Ask(request, answer);
  }
  int Call(const remote::AddQp& request, remote::AddQp::Answer& answer) override {
    return Ask(request, answer);
  }
  int Call(const remote::BindQp& request, remote::BindQp::Answer& answer) override {
    return Ask(request, answer);
  }
  int Call(const remote::AttachQp& request, remote::Nothing& answer) override {
    return Ask(request, answer);
  }
  std::string TakeRefusal() override { return std::exchange(refusal_, {}); }

  template <typename Request>
  int Ask(const Request& request, typename Request::Answer& answer) {
    absl::StatusOr<typename Request::Answer> result = end_->Do(request);
    if (!result.ok()) {
      refusal_ = Message(result.status());
      return remote::ErrorNumberOf(
          static_cast<remote::EncodedStatus::Code>(result.status().code()));
    }
    answer = *std::move(result);
    return 0;
  }

  void Carry() {
    end_->rings().AskToBeRung();
    if (end_->TakeTurn()) carry_.Ring();
  }

  void Progress() {
    const Instant due = adapter_->PrepareToSleep();
    if (due == Instant::min()) {
      loop_.Post(progress_);
    } else if (due != Instant::max()) {
      loop_.ScheduleAt(progress_, due);
    }
  }

  EventLoop& loop_;
  std::string refusal_;
  Bell carry_{loop_, [this] { Carry(); }};
  Task progress_{[this] { Progress(); }};
  std::unique_ptr<AdapterEnd> end_;
  std::unique_ptr<transport::Adapter> adapter_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<Verbs>> OpenEmbeddedAdapter(Nodes& nodes, NodeIndex node,
                                                           VerbsListener& listener) {
  const auto adapter = std::make_shared<EmbeddedAdapter>(nodes.loop());
  RETURN_IF_ERROR(adapter->Open(nodes, node, listener));
  return std::shared_ptr<Verbs>(adapter, &adapter->verbs());
}

}  // namespace madrigal::internal
