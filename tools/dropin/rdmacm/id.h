// What stands behind an rdma_cm_id.
#pragma once

#include "madrigal/mad/cm/provider/socket_address.h"
#include "madrigal/tools/dropin/rdmacm/event_channel.h"

namespace madrigal::rdmacm {

struct Id : rdma_cm_id {
  enum class Phase : uint8_t {
    kIdle,
    kBound,
    kListening,
    kResolvingAddress,
    kAddressKnown,
    kResolvingRoute,
    kRouteKnown,
    kRequested,  // By the peer.
    kWithdrawn,  // By the peer, before the program has answered.
    kConnecting,
    kResponded,  // The REP has come, and the RTU is owed.
    kConnected,  // Or it has been.
  };

  struct Membership {
    internal::CmAddress address;
    void* context = nullptr;
    bool receives = true;
    bool is_reported = false;
    std::optional<McMemberRecord> attached{};
  };

  static Id& Of(rdma_cm_id* id) { return *static_cast<Id*>(id); }
  Id(Session& session, rdma_event_channel* channel, void* context, rdma_port_space space,
     ibv_qp_type type);

  bool is_datagram() const { return qp_type == IBV_QPT_UD; }
  internal::PortSpace space() const { return static_cast<internal::PortSpace>(ps); }
  uint32_t q_key() const;

  // These need the lock.
  void OnEvent(internal::CmEvent event);
  void OnGroupNews(const remote::RegistrationNews& news);
  void Push(rdma_cm_event_type type, int status, std::unique_ptr<Event> event);
  // Takes the ID's unread events along. With null, the ID is on no channel and has no events.
  void MoveTo(EventChannel* to);
  // Ends the ID at the daemon. It may be called again.
  void Retire();
  void NoteAddresses(const internal::CmEvent& news);

  // Takes the step, if the ID is in one of the phases. Returns an error number.
  int Step(std::initializer_list<Phase> from, Phase to, internal::CmStep step);
  // Gives a call's result. A synchronous ID first waits for the event that follows success.
  int Finish(int error_number);
  void AcknowledgeOwnEvent();

  Session& session;
  internal::CmId number = 0;
  std::unique_ptr<EventChannel> own_channel;  // Of a synchronous ID.

  // The session's lock guards these.
  Phase phase = Phase::kIdle;
  size_t queued_events = 0;
  size_t unacknowledged_events = 0;
  std::optional<internal::CmQpSettings> settings;
  std::map<remote::ObjectId, Membership> memberships;

  ibv_sa_path_rec path{};
  internal::CmBind options;
  uint8_t type_of_service = 0;
  std::optional<uint8_t> ack_timeout;
  std::optional<ibv_qp_init_attr> qp_for_requests;  // Of a listener from rdma_create_ep().
  std::shared_ptr<rdma_addrinfo> address_info;
};

// Fills in the event, and does what the real library does before its program sees one.
void PrepareForProgram(Event& event);
void PrepareGroupEvent(Event& event);
void LeaveAllGroups(Id& id);

// Each returns an error number, and does nothing for an ID without a QP.
int MakeQpReady(Id& id, std::optional<uint8_t> responder_resources = {},
                std::optional<uint8_t> initiator_depth = {});
int FlushQp(Id& id);

ibv_ah_attr AhAttributesFor(const Address& peer, PortNumber port, uint8_t rate);
int CreateId(rdma_event_channel* channel, rdma_cm_id** id, void* context, rdma_port_space space,
             ibv_qp_type type);

}  // namespace madrigal::rdmacm
