// The messages on the daemon's socket. docs/daemon.md has the rules by which they may change.
//
// A client begins with Hello. It numbers the objects that it opens, and they last until it closes
// them or the connection ends. A frame whose `call` is not 0 gets one Reply with the same number.
#pragma once

#include "madrigal/al/provider/provider.h"
#include "madrigal/ca/protocol/encodings.h"
#include "madrigal/ca/protocol/fabric_change.h"
#include "madrigal/mad/sa/sa_client.h"

namespace madrigal::internal {

MADRIGAL_FIELDS_OF(MethodRegistration, m.management_class, m.class_version, m.oui, m.methods);
MADRIGAL_FIELDS_OF(SaOptions, m.sm_key, m.send.timeout, m.send.timeout_max, m.send.retries,
                   m.sa_address, m.restore_jitter_max);
MADRIGAL_FIELDS_OF(SimFaults, m.loss_percent, m.duplicate_percent, m.reorder_percent,
                   m.reorder_delay_max, m.delay_per_hop, m.agent_delay, m.agent_queue_max);
MADRIGAL_FIELDS_OF(FabricChange, m.kind, m.node, m.port, m.value, m.counter, m.faults);

}  // namespace madrigal::internal

namespace madrigal::remote {

using internal::Decode;
using internal::EncodedStatus;
using internal::EncodeStatus;
using internal::ToStatus;

inline constexpr uint32_t kMagic = 0x4C47'444D;  // "MDGL"
inline constexpr uint16_t kProtocolVersion = 1;

// The longest MAD in a Send. The second is room for the longest that only reads, a MultiPathRecord.
inline constexpr size_t kSendBytesMax = RmppOptions().message_bytes_max;
inline constexpr size_t kReadOnlySendBytesMax = size_t{8} << 10;

using ObjectId = uint32_t;

enum class Type : uint16_t {
  kHello = 1,
  kListCas = 2,
  kQueryCa = 3,
  kOpenCa = 4,
  kOpenAgent = 5,
  kRegisterMethods = 6,
  kUnregisterMethods = 7,
  kSend = 8,
  kSetAttached = 9,
  kRegister = 10,
  kOpenManagerFile = 11,
  kOpenDeliveries = 12,
  kClose = 13,
  kChangeFabric = 14,
  kQueryFaults = 15,
  kQueryStatus = 16,
  kListClients = 17,
  kDumpTree = 18,
  kSelectTrace = 19,
  kOpenRings = 20,

  kReply = 0x100,
  kReceived = 0x101,
  kExpired = 0x102,
  kSendDone = 0x103,
  kCaEvent = 0x104,
  kRegistrationNews = 0x105,
};

struct FrameHeader {
  static constexpr size_t kSize = 10;
  uint32_t size = 0;  // Of the message that follows.
  Type type{};
  uint32_t call = 0;
  MADRIGAL_FIELDS(m.size, m.type, m.call)
};

struct Nothing {
  MADRIGAL_FIELDS()
};

// What a client sends. `Answer` is what the Reply holds if the call succeeds.

struct Hello {
  static constexpr Type kType = Type::kHello;
  uint32_t magic = kMagic;
  uint16_t version = kProtocolVersion;  // The highest that the client speaks.
  std::string from;                     // The node to sit on. Empty for the daemon's own.
  MADRIGAL_FIELDS(m.magic, m.version, m.from)
  struct Answer {
    uint16_t version = kProtocolVersion;  // The one in use.
    bool read_only = false;
    bool embedded = false;
    std::optional<PortNumber> port;  // The one that `from` names.
    MADRIGAL_FIELDS(m.version, m.read_only, m.embedded, m.port)
  };
};

struct ListCas : Nothing {
  static constexpr Type kType = Type::kListCas;
  using Answer = std::vector<std::string>;
};

struct QueryCa {
  static constexpr Type kType = Type::kQueryCa;
  std::string name;
  MADRIGAL_FIELDS(m.name)
  using Answer = CaAttributes;
};

struct OpenCa {
  static constexpr Type kType = Type::kOpenCa;
  ObjectId id = 0;
  std::string name;
  MADRIGAL_FIELDS(m.id, m.name)
  struct Answer {
    bool attributes_go_stale = false;
    CaAttributes attributes;
    MADRIGAL_FIELDS(m.attributes_go_stale, m.attributes)
  };
};

// An agent behaves as one of the Linux kernel's does.
struct OpenAgent {
  static constexpr Type kType = Type::kOpenAgent;
  ObjectId id = 0;
  ObjectId ca = 0;
  PortNumber port = 0;
  QpType type{};
  bool reassembles = false;  // Whole RMPP messages go in and out, instead of their segments.
  DatagramOptions keys;      // Of a datagram QP.
  MADRIGAL_FIELDS(m.id, m.ca, m.port, m.type, m.reassembles, m.keys.q_key, m.keys.p_key)
  struct Answer {
    uint32_t qp = 0;
    internal::ChangeReports change_reports{};
    uint32_t in_flight_max = 0;
    std::optional<PortNumber> carrier_port;
    MADRIGAL_FIELDS(m.qp, m.change_reports, m.in_flight_max, m.carrier_port)
  };
};

template <Type kOwnType>
struct MethodChange {
  static constexpr Type kType = kOwnType;
  ObjectId agent = 0;
  internal::MethodRegistration registration;
  MADRIGAL_FIELDS(m.agent, m.registration)
  using Answer = Nothing;
};
using RegisterMethods = MethodChange<Type::kRegisterMethods>;
using UnregisterMethods = MethodChange<Type::kUnregisterMethods>;

// As a call, its Reply says whether it was accepted. With a ticket it is followed by SendDone if it
// fails, or if it has no timeout.
struct Send {
  static constexpr Type kType = Type::kSend;
  ObjectId agent = 0;
  internal::TidLow tid_low = 0;
  Address to;
  std::optional<uint16_t> p_key_index;  // Overrides the address's P_Key.
  Duration timeout{};                   // Of each try. Zero if no response is expected.
  uint32_t retries = 0;
  ByteView mad;
  MADRIGAL_FIELDS(m.agent, m.tid_low, m.to, m.p_key_index, m.timeout, m.retries, m.mad)
  using Answer = Nothing;
};

struct SetAttached {
  static constexpr Type kType = Type::kSetAttached;
  ObjectId agent = 0;
  Gid group;
  Lid lid{};
  bool attached = false;
  MADRIGAL_FIELDS(m.agent, m.group, m.lid, m.attached)
  using Answer = Nothing;
};

// A join, a service or a subscription, for the daemon to keep at the SA.
struct Register {
  static constexpr Type kType = Type::kRegister;
  ObjectId id = 0;
  ObjectId ca = 0;
  PortNumber port = 0;
  ByteView subject;  // An SA Set of a McMemberRecord, a ServiceRecord or an InformInfo.
  uint8_t states = 1;
  SaOptions options;
  MADRIGAL_FIELDS(m.id, m.ca, m.port, m.subject, m.states, m.options)
  using Answer = Nothing;
};

// The Reply carries a file. The port says that it has a manager while anyone has opened that anew.
struct OpenManagerFile {
  static constexpr Type kType = Type::kOpenManagerFile;
  ObjectId id = 0;
  ObjectId ca = 0;
  PortNumber port = 0;
  MADRIGAL_FIELDS(m.id, m.ca, m.port)
  using Answer = Nothing;
};

// The Reply carries a second socket. From then on that one brings Received and Expired, and this
// one nothing but replies.
struct OpenDeliveries : Nothing {
  static constexpr Type kType = Type::kOpenDeliveries;
  using Answer = Nothing;
};

// The Reply carries a file with SharedRings. From then on they stand in for the second socket if
// there is one, and otherwise for this one. Beside a second socket they take nothing but Sends that
// are no calls; each is handled before any later frame on this socket, and one that fails comes
// back Expired.
struct OpenRings : Nothing {
  static constexpr Type kType = Type::kOpenRings;
  using Answer = Nothing;
};

struct Close {
  static constexpr Type kType = Type::kClose;
  ObjectId id = 0;
  MADRIGAL_FIELDS(m.id)
  using Answer = Nothing;
};

struct ChangeFabric {
  static constexpr Type kType = Type::kChangeFabric;
  internal::FabricChange change;
  MADRIGAL_FIELDS(m.change)
  using Answer = Nothing;
};

struct QueryFaults : Nothing {
  static constexpr Type kType = Type::kQueryFaults;
  using Answer = SimFaults;
};

struct Traffic {
  uint64_t sent = 0;
  uint64_t received = 0;
  uint64_t timeouts = 0;
  uint64_t refused = 0;
  uint64_t dropped = 0;  // For want of room in the client's queue.
  MADRIGAL_FIELDS(m.sent, m.received, m.timeouts, m.refused, m.dropped)
};

struct QueryStatus : Nothing {
  static constexpr Type kType = Type::kQueryStatus;
  struct Registration {
    std::string what;
    std::string cause;  // Empty while the SA holds it.
    MADRIGAL_FIELDS(m.what, m.cause)
  };
  struct Answer {
    std::string version;
    uint32_t pid = 0;
    std::string fabric;
    uint64_t uptime_seconds = 0;
    uint32_t clients = 0;
    Traffic traffic;  // Of all clients, past ones included.
    std::vector<CaAttributes> adapters;
    std::vector<Registration> registrations;  // Those in the configuration.
    MADRIGAL_FIELDS(m.version, m.pid, m.fabric, m.uptime_seconds, m.clients, m.traffic, m.adapters,
                    m.registrations)
  };
};

struct ListClients : Nothing {
  static constexpr Type kType = Type::kListClients;
  struct Client {
    uint64_t number = 0;
    uint32_t pid = 0;
    uint32_t uid = 0;
    std::string program;
    bool read_only = false;
    Guid node{};
    uint32_t objects = 0;
    uint32_t pending = 0;
    uint64_t queued_bytes = 0;
    Traffic traffic;
    MADRIGAL_FIELDS(m.number, m.pid, m.uid, m.program, m.read_only, m.node, m.objects, m.pending,
                    m.queued_bytes, m.traffic)
  };
  using Answer = std::vector<Client>;
};

struct DumpTree : Nothing {
  static constexpr Type kType = Type::kDumpTree;
  using Answer = std::string;
};

struct SelectTrace {
  static constexpr Type kType = Type::kSelectTrace;
  std::string selection;
  MADRIGAL_FIELDS(m.selection)
  using Answer = Nothing;
};

// What the daemon sends. All but Reply begin with the object that they concern.

template <typename Answer>
struct Reply {
  static constexpr Type kType = Type::kReply;
  EncodedStatus outcome;
  std::optional<Answer> answer;
  MADRIGAL_FIELDS(m.outcome, m.answer)
};

template <Type kOwnType>
struct Delivery {
  static constexpr Type kType = kOwnType;
  ObjectId agent = 0;
  Address peer;
  uint16_t p_key_index = 0;
  ByteView mad;
  MADRIGAL_FIELDS(m.agent, m.peer, m.p_key_index, m.mad)
};
using Received = Delivery<Type::kReceived>;
using Expired = Delivery<Type::kExpired>;  // The common header of a send that got no response.

struct SendDone {
  static constexpr Type kType = Type::kSendDone;
  ObjectId agent = 0;
  internal::TidLow tid_low = 0;
  EncodedStatus outcome;
  MADRIGAL_FIELDS(m.agent, m.tid_low, m.outcome)
};

struct CaEvent {
  static constexpr Type kType = Type::kCaEvent;
  ObjectId ca = 0;
  internal::DeviceEvent event{};
  PortNumber port = 0;
  MADRIGAL_FIELDS(m.ca, m.event, m.port)
};

struct RegistrationNews {
  static constexpr Type kType = Type::kRegistrationNews;
  enum class Kind : uint8_t { kPending = 1, kConfirmed = 2, kFailed = 3, kNotice = 4 };
  ObjectId registration = 0;
  Kind kind{};
  ByteView bytes;  // The SA's confirmation, or the Notice.
  EncodedStatus failure;
  MADRIGAL_FIELDS(m.registration, m.kind, m.bytes, m.failure)
};

template <typename Message>
void AppendFrame(std::vector<uint8_t>& output, const Message& message, uint32_t call = 0) {
  internal::AppendSized(output, FrameHeader{.type = Message::kType, .call = call}, message);
}

}  // namespace madrigal::remote
