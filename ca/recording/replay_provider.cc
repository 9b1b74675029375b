#include "madrigal/ca/recording/replay_provider.h"

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/ca/recording/replay_channel.h"
#include "madrigal/mad/internal/response_error.h"

namespace madrigal::recording {
namespace {

using namespace internal;

class ReplayDomain : public Domain {
 public:
  ReplayDomain(std::shared_ptr<CueQueue> cues, RecordedCa& recording, Instant began)
      : cues_(std::move(cues)), recording_(recording), began_(began) {}

  absl::StatusOr<std::shared_ptr<MemoryRegistration>> Register(ByteSpan /*memory*/) override {
    return std::make_shared<MemoryRegistration>();
  }
  absl::StatusOr<std::unique_ptr<DatagramChannel>> OpenChannel(PortNumber port, uint32_t /*q_key*/,
                                                               uint16_t /*p_key*/,
                                                               BufferLender /*lender*/) override {
    return OpenReplayChannel(cues_, recording_.qps[{port, QpType::kDatagram}], began_);
  }

 private:
  const std::shared_ptr<CueQueue> cues_;
  RecordedCa& recording_;
  const Instant began_;
};

class ReplayDevice : public Device {
 public:
  ReplayDevice(std::shared_ptr<CueQueue> cues, RecordedCa& recording, Instant began, bool stale,
               DeviceListener& listener)
      : cues_(std::move(cues)),
        recording_(recording),
        began_(began),
        stale_(stale),
        listener_(listener) {
    while (next_change_ < recording_.changes.size() &&
           began_ + recording_.changes[next_change_].delay < loop_.now())
      ++next_change_;
    ScheduleChange();
  }

  // It tells nothing that was learned only after a change that has not come yet.
  absl::StatusOr<CaAttributes> Query() override {
    if (recording_.queries.empty()) return NotRecorded("what this adapter is like");
    const bool change_comes = next_change_ < recording_.changes.size();
    const CaQueried& query = recording_.queries.Next(
        change_comes ? recording_.changes[next_change_].queries_before : SIZE_MAX);
    RETURN_IF_ERROR(ToStatus(query.outcome));
    return FromV1(query.attributes);
  }

  bool attributes_go_stale() const override { return stale_; }
  absl::StatusOr<std::unique_ptr<Domain>> AllocateDomain() override {
    return std::make_unique<ReplayDomain>(cues_, recording_, began_);
  }
  absl::StatusOr<std::unique_ptr<Channel>> OpenChannel(PortNumber port, QpType type) override {
    return OpenReplayChannel(cues_, recording_.qps[{port, type}], began_);
  }
  // What the recording received does not depend on it.
  absl::StatusOr<std::unique_ptr<ManagerRole>> TakeManagerRole(PortNumber /*port*/) override {
    return std::make_unique<ManagerRole>();
  }

 private:
  void ScheduleChange() {
    if (next_change_ < recording_.changes.size())
      loop_.ScheduleAt(change_, began_ + recording_.changes[next_change_].delay);
  }

  // Changes that no query came between were seen together, and must be again.
  void Change() {
    const size_t queries_before = recording_.changes[next_change_].queries_before;
    recording_.queries.SkipTo(queries_before);
    for (; next_change_ < recording_.changes.size() &&
           recording_.changes[next_change_].queries_before == queries_before;
         ++next_change_)
      listener_.OnDeviceEvent(recording_.changes[next_change_].note.event,
                              recording_.changes[next_change_].note.port);
    ScheduleChange();
  }

  const std::shared_ptr<CueQueue> cues_;
  EventLoop& loop_ = cues_->loop();
  RecordedCa& recording_;
  const Instant began_;
  const bool stale_;
  DeviceListener& listener_;
  size_t next_change_ = 0;
  Task change_{[this] { Change(); }};
};

class ReplayProvider : public Provider {
 public:
  ReplayProvider(EventLoop& loop, std::shared_ptr<Recording> recording,
                 RecordedAttachment& attachment)
      : recording_(std::move(recording)), cues_(recording_->cues.lock()), attachment_(attachment) {
    if (cues_ == nullptr) recording_->cues = cues_ = std::make_shared<CueQueue>(loop);
    attachment_.began = attachment_.began.value_or(loop.now());
  }

  absl::StatusOr<std::vector<std::string>> ListDevices() override {
    if (attachment_.listings.empty()) return NotRecorded("the list of adapters");
    const CasListed& listing = attachment_.listings.Next();
    RETURN_IF_ERROR(ToStatus(listing.outcome));
    return listing.names;
  }

  absl::StatusOr<std::unique_ptr<Device>> OpenDevice(const std::string& name,
                                                     DeviceListener& listener) override {
    RecordedCa& ca = attachment_.cas[name];
    if (ca.openings.empty()) return NotRecorded("adapter " + Quoted(name));
    const CaOpened& opening = ca.openings.Next();
    RETURN_IF_ERROR(ToStatus(opening.outcome));
    return std::make_unique<ReplayDevice>(cues_, ca, *attachment_.began,
                                          opening.attributes_go_stale, listener);
  }

 private:
  const std::shared_ptr<Recording> recording_;
  std::shared_ptr<CueQueue> cues_;
  RecordedAttachment& attachment_;
};

}  // namespace

std::unique_ptr<Provider> MakeReplayProvider(EventLoop& loop, std::shared_ptr<Recording> recording,
                                             RecordedAttachment& attachment) {
  return std::make_unique<ReplayProvider>(loop, std::move(recording), attachment);
}

}  // namespace madrigal::recording
