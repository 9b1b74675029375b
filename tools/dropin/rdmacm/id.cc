// Making, moving and destroying IDs.

#include "madrigal/tools/dropin/rdmacm/id.h"

namespace madrigal::rdmacm {
namespace {

void AwaitAcknowledgements(Id& id, Session::Lock& lock) {
  id.session.progress().wait(lock, [&id] { return id.unacknowledged_events == 0; });
}

}  // namespace

Id::Id(Session& own_session, rdma_event_channel* events, void* user_context, rdma_port_space space,
       ibv_qp_type type)
    : rdma_cm_id{.channel = events, .context = user_context, .ps = space, .qp_type = type},
      session(own_session),
      options{.is_datagram = type == IBV_QPT_UD} {}

// The program has not seen the IDs of the requests that it has not read, so those go along too.
void Id::MoveTo(EventChannel* to) {
  EventChannel::Events events;
  if (channel != nullptr) {
    events = EventChannel::Of(channel).TakeAllOf(*this);
    EventChannel::Of(channel).ids().erase(this);
  }
  channel = to;
  if (to != nullptr) to->ids().insert(this);
  for (std::unique_ptr<Event>& each : events) {
    Id* const request = each->listen_id != nullptr ? &Of(each->id) : nullptr;
    if (to != nullptr) to->Push(std::move(each));
    if (request != nullptr && to != nullptr) request->MoveTo(to);
    if (request != nullptr && to == nullptr) std::unique_ptr<Id>(request)->Retire();
  }
}

void Id::Retire() {
  if (channel == nullptr) return;
  MoveTo(nullptr);
  for (const auto& [registration, membership] : std::exchange(memberships, {}))
    session.CloseRegistration(registration);
  session.Remove(*this);
  session.Tell(remote::StepCmId{Session::kCm, number, internal::cm_step::Destroy()});
}

uint32_t Id::q_key() const {
  constexpr uint32_t kBroadcastQKey = 0x0B1B;  // As OpenSM and the built-in manager choose it.
  return ps == RDMA_PS_IPOIB ? kBroadcastQKey : RDMA_UDP_QKEY;
}

int Id::Step(std::initializer_list<Phase> from, Phase to, internal::CmStep step) {
  if (session.is_inherited()) return EIO;
  const Session::Lock lock(session);
  if (channel == nullptr || std::ranges::count(from, phase) == 0) return EINVAL;
  phase = to;
  return session.Tell(remote::StepCmId{Session::kCm, number, std::move(step)});
}

void Id::AcknowledgeOwnEvent() {
  if (event != nullptr) rdma_ack_cm_event(std::exchange(event, nullptr));
}

int Id::Finish(int error_number) {
  if (error_number != 0 || own_channel == nullptr) return Fail(error_number);
  AcknowledgeOwnEvent();
  if (rdma_get_cm_event(channel, &event) != 0) return -1;
  if (event->event == RDMA_CM_EVENT_DEVICE_REMOVAL) return Fail(ENODEV);
  return Fail(event->event == RDMA_CM_EVENT_REJECTED ? ECONNREFUSED : std::abs(event->status));
}

int CreateId(rdma_event_channel* channel, rdma_cm_id** id, void* context, rdma_port_space space,
             ibv_qp_type type) {
  Session* const session =
      channel != nullptr ? &EventChannel::Of(channel).session() : Session::Current();
  if (session == nullptr || session->is_inherited()) return Fail(ENODEV);
  const bool is_datagram = space == RDMA_PS_UDP || space == RDMA_PS_IPOIB;
  if (id == nullptr || (!is_datagram && space != RDMA_PS_TCP && space != RDMA_PS_IB))
    return Fail(EINVAL);
  if (space != RDMA_PS_IB) type = is_datagram ? IBV_QPT_UD : IBV_QPT_RC;
  if (type != IBV_QPT_UD && type != IBV_QPT_RC) return Fail(EOPNOTSUPP);
  auto made = std::make_unique<Id>(*session, channel, context, space, type);
  if (channel == nullptr) {
    made->own_channel = EventChannel::Create(*session);
    if (made->own_channel == nullptr) return -1;
    made->channel = made->own_channel.get();
  }
  const Session::Lock lock(*session);
  if (session->has_ended()) return Fail(ENODEV);
  session->Add(*made);
  *id = made.release();
  return 0;
}

}  // namespace madrigal::rdmacm

using namespace madrigal;
using namespace madrigal::rdmacm;

int rdma_create_id(rdma_event_channel* channel, rdma_cm_id** id, void* context,
                   rdma_port_space ps) {
  return CreateId(channel, id, context, ps, IBV_QPT_RC);
}

int rdma_destroy_id(rdma_cm_id* id) {
  Id& own = Id::Of(id);
  if (own.session.is_inherited()) return 0;
  const remote::NoCancel no_cancel;
  const std::unique_ptr<Id> doomed(&own);
  own.AcknowledgeOwnEvent();
  LeaveAllGroups(own);
  Session::Lock lock(own.session);
  own.Retire();
  AwaitAcknowledgements(own, lock);
  // Another process must be able to take the port as soon as this returns.
  if (remote::Nothing nothing; own.options.address.port() != 0 && !own.session.has_ended())
    own.session.Call(lock, remote::StepCmId{Session::kCm, own.number, internal::cm_step::Destroy()},
                     nothing);
  return 0;
}

int rdma_migrate_id(rdma_cm_id* id, rdma_event_channel* channel) {
  Id& own = Id::Of(id);
  if (own.session.is_inherited() || id->channel == nullptr) return Fail(EIO);
  if (channel == nullptr ? own.own_channel != nullptr
                         : &EventChannel::Of(channel).session() != &own.session) {
    return Fail(EINVAL);
  }
  std::unique_ptr<EventChannel> made =
      channel == nullptr ? EventChannel::Create(own.session) : nullptr;
  if (channel == nullptr && made == nullptr) return -1;
  own.AcknowledgeOwnEvent();
  Session::Lock lock(own.session);
  own.MoveTo(made != nullptr ? made.get() : &EventChannel::Of(channel));
  own.own_channel = std::move(made);
  AwaitAcknowledgements(own, lock);
  return 0;
}
