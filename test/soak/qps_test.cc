// Reliable connections under seeded loss, flaps, stalls, kills and destroys: each work request
// completes once, in order, with the right bytes, and on a healed fabric none is left waiting.

#include <deque>
#include <random>

#include "madrigal/test/soak/seeds.h"
#include "madrigal/test/support/sa_helpers.h"
#include "madrigal/test/support/served_fabric.h"
#include "madrigal/test/verbs/rc_end.h"

namespace madrigal::testing_support {
namespace {

constexpr size_t kDepth = 8;
constexpr size_t kSlotSize = 70'000;  // More than a burst.

struct Tally {
  std::map<WorkStatus, size_t> statuses;
  std::map<WorkKind, size_t> successes;
};

// It posts requests to its peer, and checks each completion against what it has posted.
class QpUser {
 public:
  QpUser(const Port& port, Tally& tally)
      : tally_(tally),
        end_(port,
             {.send_cq = Must(
                  Cq::Create(port.ca(), {.on_completion = std::bind_front(&QpUser::Check, this)})),
              .send_depth = kDepth,
              .receive_depth = kDepth},
             kCounter + 8) {
    FillWithPattern(end_.At(kReadable, kSlotSize), 0);
  }

  const RcEnd& end() const { return end_; }
  bool is_done() const { return std::ranges::none_of(requests_, &Request::signaled); }
  size_t open_receives() const { return posted_receives_ - ended_receives_; }

  void ConnectTo(QpUser& peer, const RcConnectOptions& connection) {
    peer_ = &peer;
    EXPECT_OK(end_.ConnectTo(peer.end_, connection));
  }

  void AllowTimeouts() { may_time_out_ = peer_->may_time_out_ = true; }

  void PostReceive() {
    if (end_.qp
            .PostReceive(posted_receives_,
                         {end_.SgeAt(SlotOf(kReceived, posted_receives_), kSlotSize)})
            .ok())
      ++posted_receives_;
  }

  void Post(WorkKind kind, size_t size, bool signaled) {
    if (requests_.size() == kDepth) return;
    const Request request{posted_, kind, kind == WorkKind::kFetchAdd ? 8 : size,
                          signaled || posted_ % 4 == 0, adds_};
    const ByteSpan local = end_.At(SlotOf(kOwn, posted_), request.size);
    FillWithPattern(local, posted_ + 1);
    const size_t remote = kind == WorkKind::kRead    ? kReadable
                          : kind == WorkKind::kWrite ? SlotOf(kWritten, posted_)
                                                     : kCounter;
    WorkRequest work{.id = posted_,
                     .kind = kind,
                     .remote = peer_->end_.RemoteAt(remote),
                     .swap_or_add = 1,
                     .signaled = request.signaled};
    if (kind == WorkKind::kSend) work.immediate = posted_;
    if (!end_.qp.PostSend(work, {end_.mr.SgeOf(local)}).ok()) return;
    ++posted_;
    adds_ += kind == WorkKind::kFetchAdd ? 1 : 0;
    requests_.push_back(request);
    if (kind == WorkKind::kSend) peer_->on_their_way_.push_back(request);
  }

 private:
  struct Request {
    uint64_t id;
    WorkKind kind;
    size_t size;
    bool signaled;
    uint64_t earlier_adds;
  };

  // The parts of its memory.
  static constexpr size_t kOwn = 0;
  static constexpr size_t kWritten = kDepth * kSlotSize;
  static constexpr size_t kReceived = 2 * kDepth * kSlotSize;
  static constexpr size_t kReadable = 3 * kDepth * kSlotSize;
  static constexpr size_t kCounter = kReadable + kSlotSize;

  static size_t SlotOf(size_t part, uint64_t id) { return part + id % kDepth * kSlotSize; }
  static bool HasPattern(ByteView bytes, size_t start) {
    std::vector<uint8_t> expected(bytes.size());
    FillWithPattern(expected, start);
    return SameBytes(bytes, expected);
  }

  void Check(const WorkCompletion& completion) {
    ++tally_.statuses[completion.status];
    if (completion.ok()) ++tally_.successes[completion.kind];
    if (completion.kind == WorkKind::kReceive) return CheckReceive(completion);
    // Those that are passed over have succeeded, unless their QP was taken away.
    for (; !requests_.empty() && requests_.front().id != completion.id; requests_.pop_front()) {
      EXPECT_FALSE(requests_.front().signaled)
          << "request " << requests_.front().id << " was passed over";
      if (completion.status != WorkStatus::kFlushed) CheckEffect(requests_.front());
    }
    ASSERT_FALSE(requests_.empty()) << testing::PrintToString(completion);
    EXPECT_EQ(completion.kind, requests_.front().kind);
    if (completion.ok()) CheckEffect(requests_.front());
    EXPECT_TRUE(
        completion.status == WorkStatus::kFlushed ||
        (!has_failed_ &&
         (completion.ok() || (may_time_out_ && completion.status == WorkStatus::kRetryExceeded))))
        << testing::PrintToString(completion);
    has_failed_ = !completion.ok();
    requests_.pop_front();
  }

  void CheckEffect(const Request& request) {
    const size_t own = SlotOf(kOwn, request.id);
    const bool is_right =
        request.kind == WorkKind::kWrite
            ? HasPattern(peer_->end_.At(SlotOf(kWritten, request.id), request.size), request.id + 1)
        : request.kind == WorkKind::kRead
            ? HasPattern(end_.At(own, request.size), 0)
            : request.kind == WorkKind::kSend || end_.WordAt(own) == request.earlier_adds;
    EXPECT_TRUE(is_right) << "request " << request.id << " of kind " << int{Raw(request.kind)};
  }

  void CheckReceive(const WorkCompletion& completion) {
    EXPECT_EQ(completion.id, ended_receives_++);
    if (completion.status == WorkStatus::kFlushed) return;
    ASSERT_FALSE(on_their_way_.empty());
    const Request sent = on_their_way_.front();
    on_their_way_.pop_front();
    EXPECT_EQ(completion,
              (WorkCompletion{completion.id, WorkStatus::kSuccess, WorkKind::kReceive,
                              end_.qp.number(), static_cast<uint32_t>(sent.size), sent.id}));
    EXPECT_TRUE(HasPattern(end_.At(SlotOf(kReceived, completion.id), sent.size), sent.id + 1));
  }

  Tally& tally_;
  QpUser* peer_ = nullptr;
  std::deque<Request> requests_;
  std::deque<Request> on_their_way_;  // The peer's sends.
  uint64_t posted_ = 0;
  uint64_t adds_ = 0;
  uint64_t posted_receives_ = 0;
  uint64_t ended_receives_ = 0;
  bool has_failed_ = false;
  bool may_time_out_ = false;
  RcEnd end_;
};

class QpSoak {
 public:
  QpSoak(uint64_t seed, Tally& tally)
      : random_(seed),
        tally_(tally),
        loses_nothing_(seed % 4 == 0),
        served_(seed % 50 == 0 ? std::make_unique<ServedFabric>(
                                     "demo", daemon::Policy{.limits = {.queued_bytes = 64 << 10}})
                               : nullptr),
        fabric_(served_ != nullptr ? served_->Connect()
                                   : Must(Fabric::Open("demo", {.seed = seed}))) {
    AddConnection();
    AddConnection();
  }

  void Torment() {
    for (int step = 0; step < 400; ++step) {
      QpUser& user = users_[users_.size() - 1 - Below(4)];
      const uint64_t choice = Below(200);
      if (choice < 110) {
        constexpr WorkKind kKinds[] = {WorkKind::kSend, WorkKind::kWrite, WorkKind::kRead,
                                       WorkKind::kFetchAdd};
        user.Post(kKinds[Below(4)], Below(Below(20) == 0 ? kSlotSize : 3000), Below(3) > 0);
      } else if (choice < 145) {
        user.PostReceive();
      } else if (choice < 186) {
        Run(Duration(1000 << Below(served_ != nullptr ? 11 : 16)));
      } else if (choice < 198) {
        ChangeFabric();
      } else {
        EndConnection(user);
      }
    }
  }

  void HealAndFinish() {
    EXPECT_OK(simulation_.SetFaults({}));
    for (const auto& [node, port] : harmed_) {
      EXPECT_OK(simulation_.SetLinkUp(node, port, true));
      EXPECT_OK(simulation_.SetLinkLoss(node, port, 0));
      EXPECT_OK(simulation_.SetLinkStalled(node, port, false));
    }
    for (int round = 0; round < 600 && !std::ranges::all_of(users_, &QpUser::is_done); ++round) {
      for (QpUser& user : users_) user.PostReceive();
      Run(100ms);
    }
    for (const QpUser& user : users_) {
      EXPECT_TRUE(user.is_done()) << "QP " << user.end().qp.number() << " still waits";
      user.end().qp.Destroy().IgnoreError();
      EXPECT_EQ(user.open_receives(), 0);
    }
  }

 private:
  uint64_t Below(uint64_t end) { return random_() % end; }
  void Run(Duration duration) const { EXPECT_OK(fabric_.loop().RunFor(duration)); }

  // Each end has an AL of its own, as a process would. The PSNs soon wrap.
  void AddConnection() {
    QpUser& one = users_.emplace_back(Must(fabric_.OpenPort({}, Host(Below(4)))), tally_);
    QpUser& other = users_.emplace_back(Must(fabric_.OpenPort({}, Host(Below(8)))), tally_);
    const auto psn = static_cast<uint32_t>(0xFF'FFFF - Below(200));
    const auto depth = static_cast<uint8_t>(1 + Below(4));
    const RcConnectOptions connection{.mtu = static_cast<Mtu>(1 + Below(5)),
                                      .send_psn = psn,
                                      .receive_psn = psn,
                                      .ack_timeout = static_cast<uint8_t>(6 + Below(9)),
                                      .rnr_timer = static_cast<uint8_t>(20 + Below(4)),
                                      .initiator_depth = depth,
                                      .responder_resources = depth};
    one.ConnectTo(other, connection);
    other.ConnectTo(one, connection);
    if (!loses_nothing_) one.AllowTimeouts();
  }

  void EndConnection(QpUser& user) {
    user.AllowTimeouts();
    const uint64_t way = Below(4);
    (way == 0   ? user.end().port.al().Destroy()
     : way == 1 ? user.end().qp.Destroy()
     : way == 2 ? user.end().qp.EnterError()
                : user.end().qp.Reset())
        .IgnoreError();
    if (way == 3) {
      Run(0s);
      user.end().qp.Destroy().IgnoreError();
    }
    AddConnection();
  }

  void ChangeFabric() {
    if (Below(3) == 0) {
      const auto percent = [&] {
        return loses_nothing_ || Below(2) == 0 ? 0.0 : static_cast<double>(Below(8));
      };
      EXPECT_OK(simulation_.SetFaults({.loss_percent = percent(),
                                       .duplicate_percent = percent(),
                                       .reorder_percent = percent(),
                                       .reorder_delay_max = 100us,
                                       .delay_per_hop = Duration(Below(2) * Below(20'000))}));
      return;
    }
    const bool mends = !harmed_.empty() && Below(2) == 0;
    if (!mends) harmed_.emplace_back("leaf000" + std::to_string(Below(4)), 1 + Below(4));
    const auto& [node, port] = harmed_.back();
    const uint64_t harm = mends ? 3 : loses_nothing_ ? 2 : Below(3);
    EXPECT_OK(simulation_.SetLinkUp(node, port, harm != 0));
    EXPECT_OK(simulation_.SetLinkLoss(node, port, harm == 1 ? 5 : 0));
    EXPECT_OK(simulation_.SetLinkStalled(node, port, harm == 2));
  }

  std::mt19937_64 random_;
  Tally& tally_;
  const bool loses_nothing_;                    // Stalls and delays must then cause no timeout.
  const std::unique_ptr<ServedFabric> served_;  // A few seeds run through a daemon, in real time.
  const Fabric fabric_;
  const Simulation simulation_ = Must(fabric_.OpenSimulation());
  std::vector<std::pair<std::string, PortNumber>> harmed_;
  std::deque<QpUser> users_;
};

TEST(Qps, EachRequestCompletesOnceInOrderWithTheRightBytes) {
  Tally tally;
  ForEachSeed(50, [&](uint64_t seed) {
    QpSoak soak(seed, tally);
    soak.Torment();
    soak.HealAndFinish();
  });
  for (const auto& [status, count] : tally.statuses)
    std::cerr << ToString(status) << ": " << count << "\n";
  if (std::getenv("MADRIGAL_SOAK_SEEDS") != nullptr) return;
  EXPECT_EQ(tally.successes.size(), 5);
  EXPECT_GT(tally.statuses[WorkStatus::kSuccess], 3000);
  EXPECT_GT(tally.statuses[WorkStatus::kRetryExceeded], 20);
}

}  // namespace
}  // namespace madrigal::testing_support
