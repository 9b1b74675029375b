#include "madrigal/ca/server/client_adapter.h"

#include <sys/socket.h>

#include "madrigal/al/base/status.h"

namespace madrigal::daemon {
namespace {

using namespace internal;

// How long data may keep MADs and other requests waiting.
constexpr Duration kRelayTurn = std::chrono::microseconds(200);

}  // namespace

void Relay::Watch(ClientAdapter& adapter) {
  adapter.idle_since_.reset();
  if (adapter.linked()) return;
  adapter.end().rings().StopSleeping();
  watched_.PushBack(adapter);
  loop_.Post(run_);
}

void Relay::Run() {
  Instant now = std::chrono::steady_clock::now();
  for (const Instant end = now + kRelayTurn; now < end && !watched_.empty();) {
    const bool may_wait = yielder_.Pays(now);
    const bool is_idle = !GiveTurns(now, may_wait);
    now = is_idle && may_wait ? yielder_.Yield(now) : std::chrono::steady_clock::now();
  }
  if (watched_.empty()) return;
  loop_.Post(run_);
  loop_.EndBatch();
}

bool Relay::GiveTurns(Instant now, bool may_wait) {
  bool has_worked = false;
  for (auto next = watched_.begin(); next != watched_.end();) {
    ClientAdapter& adapter = *next;
    ++next;
    has_worked |= adapter.TakeTurn(now, may_wait);
  }
  return has_worked;
}

ClientAdapter::~ClientAdapter() {
  if (doorbell_.valid()) relay_.loop().Unwatch(doorbell_.get());
}

absl::StatusOr<Descriptor> ClientAdapter::Open(Nodes& nodes, NodeIndex node) {
  Descriptor file;
  ASSIGN_OR_RETURN(end_, AdapterEnd::Open(nodes, node, *this, file));
  return file;
}

absl::StatusOr<Descriptor> ClientAdapter::OpenDoorbell() {
  if (doorbell_.valid()) return absl::AlreadyExistsError("this connection has its doorbell");
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return SystemError(errno, "the daemon cannot open another socket");
  Descriptor ours(ends[0]);
  Descriptor theirs(ends[1]);
  RETURN_IF_ERROR(relay_.loop().Watch(ours.get(), on_doorbell_));
  doorbell_ = std::move(ours);
  OnPublished(/*sleeps=*/true);  // For any event that has come meanwhile.
  return theirs;
}

// A socket that is too full for the byte has been rung enough.
void ClientAdapter::OnPublished(bool sleeps) {
  if (sleeps && doorbell_.valid()) send(doorbell_.get(), "", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
  relay_.Watch(*this);
}

void ClientAdapter::OnDoorbell() {
  std::array<char, 64> bytes{};
  const ssize_t count = recv(doorbell_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT);
  if (count > 0 || (count < 0 && errno == EAGAIN)) return relay_.Watch(*this);
  relay_.loop().Unwatch(doorbell_.get());
  cut_off_(absl::OkStatus());
}

bool ClientAdapter::TakeTurn(Instant now, bool may_wait) {
  if (end_->TakeTurn()) return true;
  if (!idle_since_) idle_since_ = now;
  if (end_->rings().is_damaged()) {
    cut_off_(absl::InvalidArgumentError("it has damaged its adapter's ring"));
  } else if (may_wait && now - *idle_since_ < remote::Yielder::kPatience) {
    return false;
  }
  end_->rings().AskToBeRung();
  if (end_->TakeTurn()) return true;
  Unlink();
  return false;
}

}  // namespace madrigal::daemon
