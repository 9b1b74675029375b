#include "madrigal/tools/dropin/rdmacm/session.h"

#include "madrigal/al/provider/provider.h"
#include "madrigal/ca/protocol/complain.h"
#include "madrigal/ca/protocol/error_number.h"
#include "madrigal/ca/protocol/quiet_thread.h"
#include "madrigal/ca/protocol/socket_path.h"
#include "madrigal/tools/dropin/rdmacm/id.h"

namespace madrigal::rdmacm {
namespace {

// Earlier sessions stay reachable from here, as their objects may still be in use.
struct Opened {
  Session* session;
  Opened* earlier;
};
std::atomic<Opened*> latest_opened = nullptr;

}  // namespace

void Complain(const std::string& text) { remote::Complain("librdmacm", text); }

Session::Session(internal::Descriptor socket) : socket_(std::move(socket)), process_(getpid()) {}

bool Session::is_inherited() const { return getpid() != process_; }

// There is no lock, since a fork() could leave one taken.
Session* Session::Current() {
  const remote::NoCancel no_cancel;
  Opened* known = latest_opened;
  if (known != nullptr && !known->session->is_inherited() && !known->session->has_ended_)
    return known->session;
  Session* const made = Open();
  if (made == nullptr) return errno = ENODEV, nullptr;
  auto* const entry = new Opened{made, known};
  if (latest_opened.compare_exchange_strong(known, entry)) return made;
  // Another thread has been quicker.
  static std::atomic<Opened*> unused = nullptr;
  entry->earlier = unused.exchange(entry);
  shutdown(made->socket_.get(), SHUT_RDWR);
  ibv_dealloc_pd(made->pd_);
  ibv_close_device(made->verbs_);
  return known->session;
}

// Where there is no adapter, libibverbs has said why.
Session* Session::Open() {
  std::unique_ptr<Session> session(
      new Session(remote::ConnectTo(remote::SocketOfEnvironment().value_or(""))));
  std::thread reader =
      remote::StartWithoutSignals("madrigal-cm", [self = session.get()] { self->Read(); });
  if (!reader.joinable()) return nullptr;
  if (session->OpenAdapter() && session->Greet()) {
    reader.detach();
    return session.release();
  }
  shutdown(session->socket_.get(), SHUT_RDWR);
  reader.join();
  if (session->pd_ != nullptr) ibv_dealloc_pd(session->pd_);
  if (session->verbs_ != nullptr) ibv_close_device(session->verbs_);
  return nullptr;
}

bool Session::OpenAdapter() {
  ibv_device** const devices = ibv_get_device_list(nullptr);
  if (devices == nullptr) return false;
  if (devices[0] != nullptr) verbs_ = ibv_open_device(devices[0]);
  ibv_free_device_list(devices);
  if (verbs_ != nullptr && ibv_query_device(verbs_, &limits_) == 0) pd_ = ibv_alloc_pd(verbs_);
  return pd_ != nullptr;
}

bool Session::Greet() {
  Lock lock(*this);
  remote::Hello::Answer welcome;
  const remote::Hello hello{.from = remote::CompleteAttachmentName(""),
                            .features = remote::kKnownFeatures};
  if (Call(lock, hello, welcome) != 0) return false;
  if (!Includes(welcome.features, remote::Feature::kCm))
    return Complain("this daemon is of a release that has no connection manager"), false;
  const char* const chosen = remote::NonEmptyVariable("MADRIGAL_UMAD_PORT");
  home_port_ = chosen != nullptr ? static_cast<PortNumber>(std::strtoul(chosen, nullptr, 10))
                                 : welcome.port.value_or(0);
  keeps_to_home_port_ = chosen != nullptr || limits_.phys_port_cnt == 1;
  std::vector<std::string> names;
  remote::OpenCa::Answer adapter;
  remote::Nothing nothing;
  return Call(lock, remote::ListCas(), names) == 0 && !names.empty() &&
         Call(lock, remote::OpenCa{kCa, names[0]}, adapter) == 0 &&
         Call(lock, remote::OpenCm{kCm, kCa}, nothing) == 0;
}

PortNumber Session::ChoosePort() const {
  ibv_port_attr port{};
  const bool will_do = keeps_to_home_port_ || (ibv_query_port(verbs_, home_port_, &port) == 0 &&
                                               port.state == IBV_PORT_ACTIVE);
  return will_do ? home_port_ : 0;
}

// The daemon reads whatever it has to write, so this cannot wait for the reading thread.
int Session::Send(ByteView frames) {
  while (!frames.empty() && !has_ended_) {
    const ssize_t count = send(socket_.get(), frames.data(), frames.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return ENODEV;  // The reading thread finds the end too.
    if (count > 0) frames = frames.subspan(static_cast<size_t>(count));
  }
  return has_ended_ ? ENODEV : 0;
}

std::vector<uint8_t> Session::Exchange(Lock& lock, uint32_t call,
                                       const std::vector<uint8_t>& frame) {
  Send(frame);
  const auto is_over = [&] { return replies_.contains(call) || has_ended_; };
  if (!progress_.wait_for(lock, std::chrono::seconds(remote::kTimeoutSeconds), is_over)) End();
  const auto reply = replies_.extract(call);
  return reply ? std::move(reply.mapped()) : std::vector<uint8_t>();
}

int Session::Refusal(const std::optional<v1::EncodedStatus>& status) {
  Complain(status ? status->message : "the daemon has gone");
  return status ? remote::ErrorNumberOf(status->code) : ENODEV;
}

void Session::Add(Id& id, std::optional<internal::CmId> number) {
  while (!number || ids_.contains(*number))
    number = last_id_ = last_id_ % (internal::kFirstRequestId - 1) + 1;
  ids_[id.number = *number] = &id;
  EventChannel::Of(id.channel).ids().insert(&id);
}

void Session::Remove(Id& id) { ids_.erase(id.number); }

remote::ObjectId Session::AddRegistration(Id& id) {
  registrations_[++last_object_] = &id;
  return last_object_;
}

void Session::CloseRegistration(remote::ObjectId registration) {
  registrations_.erase(registration);
  Tell(remote::Close{registration});
}

void Session::Read() {
  remote::FrameReader input;
  while (true) {
    const ByteSpan room = input.MakeRoom();
    const ssize_t count = recv(socket_.get(), room.data(), room.size(), 0);
    if (count < 0 && errno == EINTR) continue;
    const Lock lock(*this);
    if (count <= 0) return End();
    input.NoteRead(static_cast<size_t>(count));
    while (const std::optional<remote::Frame> frame = input.Next()) OnFrame(*frame);
  }
}

void Session::OnFrame(const remote::Frame& frame) {
  using remote::Type;
  if (frame.type == Type::kReply) {
    // A daemon turns a client away before it has read the Hello, which is the first call.
    replies_[std::max(frame.call, 1U)].assign(frame.message.begin(), frame.message.end());
    progress_.notify_all();
  } else if (frame.type == Type::kCmEventNews) {
    if (auto news = remote::Decode<remote::CmEventNews>(frame.message))
      OnCmEvent(std::move(news->event));
  } else if (frame.type == Type::kRegistrationNews) {
    const auto news = remote::Decode<remote::RegistrationNews>(frame.message);
    const auto owner = registrations_.find(news ? news->registration : 0);
    if (owner != registrations_.end()) owner->second->OnGroupNews(*news);
  } else if (frame.type == Type::kCaEvent) {
    const auto news = remote::Decode<remote::CaEvent>(frame.message);
    if (news && news->event == internal::DeviceEvent::kRemoved) End();
  }
}

void Session::OnCmEvent(internal::CmEvent event) {
  const bool is_request = event.kind == internal::CmEvent::Kind::kConnectRequest;
  const auto id = ids_.find(is_request ? event.listener : event.id);
  if (id != ids_.end()) return id->second->OnEvent(std::move(event));
  if (is_request) Tell(remote::StepCmId{kCm, event.id, internal::cm_step::Destroy()});
}

// To a program, a daemon that goes is an adapter that is removed.
void Session::End() {
  if (has_ended_.exchange(true)) return;
  shutdown(socket_.get(), SHUT_RDWR);
  progress_.notify_all();
  for (const auto& [number, id] : ids_)
    id->OnEvent({.kind = internal::CmEvent::Kind::kDeviceRemoval, .id = number});
}

}  // namespace madrigal::rdmacm

using madrigal::rdmacm::Session;

ibv_context** rdma_get_devices(int* num_devices) {
  const Session* const session = Session::Current();
  if (num_devices != nullptr) *num_devices = session != nullptr ? 1 : 0;
  return session != nullptr ? new ibv_context*[2]{session->verbs()} : nullptr;
}

void rdma_free_devices(ibv_context** list) { delete[] list; }
