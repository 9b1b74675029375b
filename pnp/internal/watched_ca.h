// One adapter as the poller last saw it.
#pragma once

#include <map>

#include "madrigal/al/internal/tree.h"
#include "madrigal/pnp/internal/differences.h"

namespace madrigal::internal {

class WatchedCa : private CaObserver {
 public:
  // Keeps the CA open, so as to hear its events. Calls `on_news` for each.
  WatchedCa(CaObject& ca, absl::AnyInvocable<void()> on_news);

  CaObject& ca() const { return ObjectOf<CaObject>(ca_); }
  // Empty until the first read has succeeded.
  const std::optional<CaAttributes>& snapshot() const { return snapshot_; }
  bool removed() const { return removed_; }
  bool reading() const { return reading_; }

  // Calls `done` when the read has ended, at once or later.
  void StartRead(absl::AnyInvocable<void() &&> done);
  // If the application has destroyed the CA, carries on with the same adapter opened anew.
  void ReopenIfClosed(AlObject& al);
  // Makes the read's result the snapshot, and appends what has changed.
  void TakeChanges(std::vector<PnpEvent>& events);

 private:
  void Watch(CaObject& ca);
  void OnCaEvent(DeviceEvent event, PortNumber port) override;

  Ca ca_;
  absl::AnyInvocable<void()> on_news_;
  std::unique_ptr<SnapshotSource> fresh_source_;
  std::optional<CaAttributes> snapshot_;
  absl::StatusOr<CaAttributes> latest_read_;
  // News that comes during a read is for the next one, which is sure to see what followed it.
  std::map<PortNumber, PortNews> news_;
  std::map<PortNumber, PortNews> news_before_read_;
  bool reading_ = false;
  bool removed_ = false;
};

}  // namespace madrigal::internal
