#include "madrigal/pnp/internal/watched_ca.h"

#include "madrigal/al/trace/internal/point.h"

namespace madrigal::internal {

WatchedCa::WatchedCa(CaObject& ca, absl::AnyInvocable<void()> on_news)
    : on_news_(std::move(on_news)) {
  Watch(ca);
}

void WatchedCa::ReopenIfClosed(AlObject& al) {
  if (ca().alive() || removed_) return;
  const absl::StatusOr<CaObject*> reopened = al.OpenCa(ca().name());
  if (reopened.ok()) Watch(**reopened);
  removed_ = absl::IsNotFound(reopened.status());
}

void WatchedCa::Watch(CaObject& ca) {
  fresh_source_.reset();
  ca_ = HandleTo<Ca>(ca);
  ca.AddObserver(*this);
  const auto& make_source = ca.al().services().make_fresh_source;
  if (make_source && ca.device().attributes_go_stale()) fresh_source_ = make_source(ca);
}

void WatchedCa::StartRead(absl::AnyInvocable<void() &&> done) {
  reading_ = true;
  for (const auto& [port, news] : std::exchange(news_, {})) {
    news_before_read_[port].went_down |= news.went_down;
    news_before_read_[port].reregister |= news.reregister;
  }
  auto finish = [this, done = std::move(done)](absl::StatusOr<CaAttributes> read) mutable {
    latest_read_ = std::move(read);
    reading_ = false;
    std::move(done)();
  };
  if (!ca().alive()) return finish(ca().DeadError());
  if (fresh_source_ != nullptr) {
    fresh_source_->Read(std::move(finish));
  } else {
    finish(ca().device().Query());
  }
}

void WatchedCa::TakeChanges(std::vector<PnpEvent>& events) {
  // Another adapter may have taken over the name between two polls.
  const bool replaced =
      latest_read_.ok() && snapshot_ && latest_read_->node_guid != snapshot_->node_guid;
  if (absl::IsNotFound(latest_read_.status()) || replaced) removed_ = true;
  if (removed_) {
    ca().Remove();
    if (snapshot_) DescribeRemoval(*snapshot_, events);
    return;
  }
  if (!latest_read_.ok()) {
    TRACE_ERROR(kPnp, "read_failed ca={} cause={}", ca().name(), Message(latest_read_.status()));
    return;
  }
  if (!snapshot_) DescribeArrival(*latest_read_, events);
  for (const PortAttributes& after : latest_read_->ports) {
    const PortAttributes* before = snapshot_ ? snapshot_->FindPort(after.number) : nullptr;
    if (before != nullptr)
      DescribeChange(*latest_read_, *before, after, news_before_read_[after.number], events);
  }
  news_before_read_.clear();
  snapshot_ = *latest_read_;
}

void WatchedCa::OnCaEvent(DeviceEvent event, PortNumber port) {
  if (event == DeviceEvent::kPortDown) news_[port].went_down = true;
  if (event == DeviceEvent::kClientReregister) news_[port].reregister = true;
  if (event == DeviceEvent::kRemoved) removed_ = true;
  on_news_();
}

}  // namespace madrigal::internal
