#include "madrigal/ca/transport/daemon/daemon_adapter.h"

#include <sys/syscall.h>

#include "madrigal/ca/protocol/error_number.h"
#include "madrigal/ca/protocol/quiet_thread.h"
#include "madrigal/ca/protocol/socket_path.h"

namespace madrigal::transport {
namespace {

using internal::Descriptor;

// The thread stops asking to be rung once it has mostly found the program at work. Even a program
// that does nothing but poll is sometimes between two calls, so one miss does not end the trust.
constexpr int kScoreToTrust = 3;
constexpr int kScoreMax = 9;
constexpr int kScoreOfMiss = -3;
// How long work may then wait, if the program has turned to something else.
constexpr Duration kNap = std::chrono::milliseconds(1);

}  // namespace

std::unique_ptr<DaemonAdapter> DaemonAdapter::Open(const std::string& socket,
                                                   const std::string& from,
                                                   internal::VerbsListener& listener, Waiter waiter,
                                                   std::string& refusal) {
  Descriptor connection;
  int error_number = 0;
  waiter([&] {
    connection = remote::ConnectTo(socket);
    error_number = connection.valid() ? 0 : errno;
  });
  if (error_number != 0) {
    refusal = "cannot reach a daemon at " + socket + ": " + std::strerror(error_number);
    return Refuse(EIO);
  }
  auto opened = std::make_unique<DaemonAdapter>(std::move(connection), std::move(waiter));
  error_number = opened->Start(from, listener);
  if (error_number == 0) return opened;
  refusal = opened->TakeRefusal();
  opened.reset();
  return Refuse(error_number);
}

int DaemonAdapter::Start(const std::string& from, internal::VerbsListener& listener) {
  remote::BlockingClient::Result<remote::Hello> reply;
  waiter_([&] { reply = client_.Greet(from); });
  remote::Hello::Answer welcome;
  if (const int error_number = Interpret(std::move(reply), welcome)) return error_number;
  if (!welcome.embedded)
    return NoteRefusal(EOPNOTSUPP, "a daemon lends queue pairs only on an embedded fabric");
  if (!Includes(welcome.features, remote::Feature::kVerbs))
    return NoteRefusal(EOPNOTSUPP, "this daemon is of a release that has no queue pairs");
  remote::Nothing nothing;
  Descriptor rings;
  if (const int error_number = Ask(remote::OpenVerbs(), nothing, &rings)) return error_number;
  if (const int error_number = Ask(remote::OpenDoorbell(), nothing, &doorbell_))
    return error_number;
  if (!rings.valid() || !doorbell_.valid()) return EMFILE;
  adapter_ = Adapter::Open(*this, listener, std::move(rings));
  if (adapter_ == nullptr)
    return errno == EFBIG
               ? NoteRefusal(EFBIG, "an adapter's rings need a 'ulimit -f' of 3 MiB or more")
               : errno;
  listing_.emplace(*adapter_, client_.descriptor());
  thread_ = remote::StartWithoutSignals("madrigal-verbs", [this] { Run(); });
  return thread_.joinable() ? 0 : errno;
}

DaemonAdapter::~DaemonAdapter() {
  if (!thread_.joinable()) return;
  is_closing_ = true;
  shutdown(doorbell_.get(), SHUT_RD);
  thread_.join();
}

template <typename Request>
int DaemonAdapter::Ask(const Request& request, typename Request::Answer& answer, Descriptor* file) {
  remote::BlockingClient::Result<Request> reply;
  waiter_([&] { reply = client_.Call(request, file); });
  return Interpret(std::move(reply), answer);
}

template <typename Answer>
int DaemonAdapter::Interpret(std::optional<remote::Reply<Answer>> reply, Answer& answer) {
  if (!reply) return NoteRefusal(EIO, "the daemon has gone");
  if (!reply->answer)
    return NoteRefusal(remote::ErrorNumberOf(reply->outcome.code),
                       std::move(reply->outcome.message));
  answer = *std::move(reply->answer);
  return 0;
}

int DaemonAdapter::NoteRefusal(int error_number, std::string text) {
  const std::scoped_lock lock(refusal_mutex_);
  refusal_ = std::move(text);
  return error_number;
}

std::string DaemonAdapter::TakeRefusal() {
  const std::scoped_lock lock(refusal_mutex_);
  return std::exchange(refusal_, {});
}

int DaemonAdapter::Call(const remote::QueryVerbs& request, remote::VerbsAttributes& answer) {
  return Ask(request, answer);
}
int DaemonAdapter::Call(const remote::AddQp& request, remote::AddQp::Answer& answer) {
  return Ask(request, answer);
}
int DaemonAdapter::Call(const remote::BindQp& request, remote::BindQp::Answer& answer) {
  return Ask(request, answer);
}
int DaemonAdapter::Call(const remote::AttachQp& request, remote::Nothing& answer) {
  return Ask(request, answer);
}

// Not send() itself, at which a thread could be cancelled with the lock held. A socket that is too
// full for the byte has been rung enough.
void DaemonAdapter::RingFabric() {
  syscall(SYS_sendto, doorbell_.get(), "", 1L, long{MSG_DONTWAIT | MSG_NOSIGNAL}, nullptr, 0L);
}

void DaemonAdapter::WorkUntil(const std::function<bool()>& is_ready) {
  {
    const Adapter::Attendant attendant(*adapter_);
    Instant now = Now();
    for (const Instant end = now + remote::Yielder::kPatience; now < end && yielder_.Pays(now);) {
      const bool has_worked = adapter_->Progress();
      if (is_ready()) return;
      now = has_worked ? Now() : yielder_.Yield(now);
    }
  }
  while (!is_ready() && adapter_->PrepareToSleep() == Instant::min()) continue;
}

void DaemonAdapter::Run() {
  int score = 0;
  bool is_connected = true;
  while (is_connected) {
    score = std::clamp(score + (adapter_->is_attended() ? 1 : kScoreOfMiss), 0, kScoreMax);
    if (score >= kScoreToTrust) {
      adapter_->Progress();
      is_connected = Sleep(Now() + kNap);
      continue;
    }
    while (adapter_->Progress() && !adapter_->is_attended() && !is_closing_) continue;
    is_connected = Sleep(adapter_->PrepareToSleep());
  }
  if (!is_closing_) adapter_->Fail();
}

// Returns whether the doorbell is still open.
bool DaemonAdapter::Sleep(Instant deadline) {
  const Instant now = Now();
  const Duration length = deadline > now ? deadline - now : Duration::zero();
  const auto seconds = std::chrono::floor<std::chrono::seconds>(length);
  const timespec timeout{seconds.count(), (length - seconds).count()};
  pollfd watched{doorbell_.get(), POLLIN, 0};
  if (ppoll(&watched, 1, deadline != Instant::max() ? &timeout : nullptr, nullptr) <= 0)
    return true;
  std::array<char, 64> bytes{};
  const ssize_t count = recv(doorbell_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT);
  return count > 0 || (count < 0 && errno == EAGAIN);
}

}  // namespace madrigal::transport
