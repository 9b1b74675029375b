#include "madrigal/mad/sa/internal/registration_request.h"

#include "madrigal/al/base/status.h"
#include "madrigal/mad/wire/internal/p_keys.h"

namespace madrigal::internal {
namespace {

class Group : public RegistrationRequest {
 public:
  using Record = McMemberRecord;

  explicit Group(const SaQuery<Record>& wanted) : wanted_(wanted) {}

  Key key() const override { return {Record::kId, wanted_.record.Get(Record::kMgid), 0, 0}; }
  Packet Describe() const override { return SaPacket(Method::kSet, wanted_); }

  // A new manager may know nothing of the group, so a member that has seen it describes it in full
  // and can create it again without waiting for whoever created it first.
  Packet Establish(const Gid& port, uint8_t states,
                   const std::optional<Packet>& known) const override {
    SaQuery<Record> query = wanted_;
    if (known) {
      const Record group = QueryIn<Record>(known->bytes).record;
      const auto keep = [&](const auto&... fields) {
        ((query.Names(fields) ? query : query.Where(fields, group.Get(fields))), ...);
      };
      keep(Record::kQKey, Record::kPKey, Record::kSl, Record::kFlowLabel, Record::kTrafficClass);
    }
    return SaPacket(Method::kSet,
                    query.Where(Record::kPortGid, port).Where(Record::kJoinState, states));
  }

  Packet Withdraw(const Gid& port, uint8_t states) const override {
    return SaPacket(Method::kDelete, SaQuery<Record>()
                                         .Where(Record::kMgid, wanted_.record.Get(Record::kMgid))
                                         .Where(Record::kPortGid, port)
                                         .Where(Record::kJoinState, states));
  }

  std::optional<Packet> Inquire(const Gid& port) const override {
    const Gid mgid = wanted_.record.Get(Record::kMgid);
    if (mgid == Gid{}) return std::nullopt;  // The SA is to make a new group.
    return SaPacket(Method::kGet,
                    SaQuery<Record>().Where(Record::kMgid, mgid).Where(Record::kPortGid, port));
  }

  absl::Status CheckAgainst(const Packet& known) const override {
    const Record group = QueryIn<Record>(known.bytes).record;
    const auto differs = [&](const auto& field, uint32_t ignored = 0) {
      return wanted_.Names(field) &&
             (wanted_.record.Get(field) | ignored) != (group.Get(field) | ignored);
    };
    if (!differs(Record::kQKey) && !differs(Record::kPKey, kFullMemberBit) && !differs(Record::kSl))
      return absl::OkStatus();
    return Error(Code::kInvalidArgument, "group {} exists with another Q_Key, P_Key or SL",
                 ToString(group.Get(Record::kMgid)));
  }

 private:
  const SaQuery<Record> wanted_;
};

class Service : public RegistrationRequest {
 public:
  using Record = ServiceRecord;

  explicit Service(const Record& record) : record_(record) {
    if (record_.Get(Record::kPKey) == 0) record_.Set(Record::kPKey, kDefaultPKey);
    if (record_.Get(Record::kLease) == 0) record_.Set(Record::kLease, Record::kForever);
  }

  Key key() const override {
    return {Record::kId, record_.Get(Record::kGid), record_.Get(Record::kServiceId),
            record_.Get(Record::kPKey)};
  }
  Packet Describe() const override { return SaPacket(Method::kSet, SaQuery<Record>{record_}); }

  Packet Establish(const Gid& port, uint8_t /*states*/,
                   const std::optional<Packet>& /*known*/) const override {
    SaQuery<Record> query = Identity(port);
    for (const FieldInfo& field : Record::kFields) {
      if (field.format != FieldFormat::kReserved) query.mask |= ComponentMaskOf<Record>(field);
    }
    return SaPacket(Method::kSet, query);
  }

  Packet Withdraw(const Gid& port, uint8_t /*states*/) const override {
    return SaPacket(Method::kDelete, Identity(port));
  }

  bool can_be_shared() const override { return false; }

  std::optional<Duration> renewal_interval() const override {
    const uint32_t lease = record_.Get(Record::kLease);
    if (lease == Record::kForever) return std::nullopt;
    return std::min<Duration>(std::chrono::milliseconds(int64_t{500} * lease),
                              std::chrono::hours(24));
  }

 private:
  SaQuery<Record> Identity(const Gid& port) const {
    const Gid gid = record_.Get(Record::kGid);
    return SaQuery<Record>{record_}
        .Where(Record::kServiceId, record_.Get(Record::kServiceId))
        .Where(Record::kGid, gid != Gid{} ? gid : port)
        .Where(Record::kPKey, record_.Get(Record::kPKey));
  }

  Record record_;
};

class Subscription : public RegistrationRequest {
 public:
  explicit Subscription(Trap trap) : trap_(trap) {}

  Key key() const override { return {InformInfo::kId, Gid{}, Raw(trap_), 0}; }
  Packet Describe() const override { return Request(1); }
  Packet Establish(const Gid& /*port*/, uint8_t /*states*/,
                   const std::optional<Packet>& /*known*/) const override {
    return Request(1);
  }
  Packet Withdraw(const Gid& /*port*/, uint8_t /*states*/) const override { return Request(0); }

 private:
  Packet Request(uint8_t subscribe) const {
    constexpr uint8_t kAboutASecond = 18;
    return SaPacket(Method::kSet,
                    SaQuery<InformInfo>{InformInfo()
                                            .Set(InformInfo::kLidRangeBegin, kPermissiveLid)
                                            .Set(InformInfo::kGeneric, 1)
                                            .Set(InformInfo::kSubscribe, subscribe)
                                            .Set(InformInfo::kType, 0xFFFF)
                                            .Set(InformInfo::kTrap, trap_)
                                            .Set(InformInfo::kQp, kGsiQp)
                                            .Set(InformInfo::kResponseTime, kAboutASecond)
                                            .Set(InformInfo::kProducer, 0xFF'FFFF)});
  }

  const Trap trap_;
};

}  // namespace

// OpenSM blanks the join state for a caller that does not have the SM_Key.
uint8_t StatesHeldAccordingTo(const absl::StatusOr<Mad>& answer) {
  constexpr uint8_t kAllStates = 0xF;
  if (absl::IsNotFound(answer.status())) return 0;
  const uint8_t states =
      answer.ok() ? answer->As<McMemberRecord>().Get(McMemberRecord::kJoinState) : 0;
  return states != 0 ? states : kAllStates;
}

std::shared_ptr<const RegistrationRequest> GroupRequest(const SaQuery<McMemberRecord>& group) {
  return std::make_shared<Group>(group);
}
std::shared_ptr<const RegistrationRequest> ServiceRequest(const ServiceRecord& service) {
  return std::make_shared<Service>(service);
}
std::shared_ptr<const RegistrationRequest> TrapRequest(Trap trap) {
  return std::make_shared<Subscription>(trap);
}

std::shared_ptr<const RegistrationRequest> RequestDescribedBy(const Packet& description) {
  const AttributeId attribute = description.Get(Header::kAttribute);
  const ByteView bytes = description.bytes;
  if (attribute == McMemberRecord::kId) return GroupRequest(QueryIn<McMemberRecord>(bytes));
  if (attribute == ServiceRecord::kId) return ServiceRequest(QueryIn<ServiceRecord>(bytes).record);
  if (attribute != InformInfo::kId) return nullptr;
  return TrapRequest(QueryIn<InformInfo>(bytes).record.Get(InformInfo::kTrap));
}

}  // namespace madrigal::internal
