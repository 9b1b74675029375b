// A host's connection manager as one of its users sees it, in the terms of Linux's RDMA CM.
//
// The user numbers its IDs, and has one exist by naming it. It takes each through steps, whose
// outcomes come as events. The user's QPs are its own affair: the manager only carries their
// numbers, and says how to connect them.
#pragma once

#include <variant>
#include <vector>

#include "madrigal/mad/cm/provider/address.h"
#include "madrigal/mad/wire/cm.h"
#include "madrigal/mad/wire/sa.h"

namespace madrigal::internal {

using CmId = uint32_t;
// The manager numbers the IDs of incoming requests, from here on.
inline constexpr CmId kFirstRequestId = 0x8000'0000;

// What one end offers in a REQ, a REP or their SIDR forms.
struct CmOffer {
  uint32_t qp = 0;
  uint32_t q_key = 0;  // Of a datagram QP.
  uint8_t responder_resources = 0;
  uint8_t initiator_depth = 0;
  uint8_t retries = 7;      // For both ends. Only the end that connects has a say.
  uint8_t rnr_retries = 7;  // For the other end.
  bool flow_control = true;
  bool has_srq = false;
  std::vector<uint8_t> private_data{};
};

// How the local QP is to be connected. For a datagram QP there is only `peer`.
struct CmQpSettings {
  Address peer{};
  Mtu mtu = Mtu::k256;
  uint32_t send_psn = 0;
  uint32_t receive_psn = 0;
  uint8_t ack_timeout = 0;
  uint8_t retries = 0;
  uint8_t rnr_retries = 0;
  uint8_t initiator_depth = 0;
  uint8_t responder_resources = 0;
};

struct CmEvent {
  // The numbers are those of librdmacm.
  enum class Kind : uint8_t {
    kAddressResolved = 0,
    kAddressError = 1,
    kRouteResolved = 2,
    kRouteError = 3,
    kConnectRequest = 4,
    kConnectResponse = 5,
    kConnectError = 6,
    kUnreachable = 7,
    kRejected = 8,
    kEstablished = 9,
    kDisconnected = 10,
    kDeviceRemoval = 11,
    kTimewaitExit = 15,
  };

  Kind kind{};
  CmId id = 0;
  CmId listener = 0;  // Of a request.
  // A negative error number, a RejectReason, or for kUnreachable also a SidrStatus.
  int32_t status = 0;
  std::string cause{};  // What the status cannot say.

  // All that is known of the ID so far.
  CmAddress source{};
  CmAddress destination{};
  PortNumber port = 0;  // 0 while it is bound to no port.
  PathRecord path{};    // Only the GIDs and the P_Key, until the route is resolved.
  Guid peer_node{};

  // From the peer's message.
  CmQpSettings qp{};
  bool peer_has_flow_control = false;
  bool peer_has_srq = false;
  std::vector<uint8_t> private_data{};  // The whole field, with its padding.
};

// Binds an ID, makes it listen, or both.
struct CmBind {
  CmAddress address{};  // Port 0 chooses a free one. An ID that is bound already keeps its own.
  bool listens = false;
  bool is_datagram = false;
  bool reuses_address = false;
  bool is_ipv6_only = false;
};

namespace cm_step {

struct ResolveAddress {
  CmAddress source{};  // May have no family.
  CmAddress destination{};
  PortNumber port = 0;  // The one to leave by, unless the source tells. With 0, an Active one.
  uint16_t p_key = kDefaultPKey;
  bool is_datagram = false;
};

struct ResolveRoute {
  std::optional<PathRecord> given{};  // In place of the SA's.
  uint16_t qos_class = 0;
};

struct Connect {
  CmOffer offer{};
};

struct Accept {
  CmOffer offer{};
};

// The end that connects has readied its QP, or the end that accepts has had data before the RTU.
struct Establish {};

struct Reject {
  RejectReason reason = RejectReason::kConsumer;
  std::vector<uint8_t> private_data{};
};

struct Disconnect {};

// It also rejects or disconnects, where the peer is owed that.
struct Destroy {};

}  // namespace cm_step

// The order is part of the daemon's protocol.
using CmStep =
    std::variant<cm_step::ResolveAddress, cm_step::ResolveRoute, cm_step::Connect, cm_step::Accept,
                 cm_step::Establish, cm_step::Reject, cm_step::Disconnect, cm_step::Destroy>;

// It may be called from inside a call to the manager, and must not call the manager.
class CmListener {
 public:
  virtual void OnCmEvent(CmEvent event) = 0;
  // A manager that asks rejects the request otherwise.
  virtual bool HasRoomForRequest() const { return true; }

 protected:
  ~CmListener() = default;
};

// It is used with the loop's lock held. Destroying it destroys its IDs.
class Cm {
 public:
  virtual ~Cm() = default;

  // The outcome is returned, as kAddressResolved or kAddressError. The provider may wait.
  virtual CmEvent Bind(CmId id, const CmBind& bind) = 0;
  // It does not wait. A step that the peer's messages have overtaken is ignored.
  virtual void Do(CmId id, const CmStep& step) = 0;
};

}  // namespace madrigal::internal
