// Multicast groups. The daemon keeps each membership at the SA, as it does for the library.

#include "madrigal/al/provider/verbs_address.h"
#include "madrigal/mad/sa/internal/request.h"
#include "madrigal/mad/wire/internal/mgid.h"
#include "madrigal/mad/wire/internal/p_keys.h"
#include "madrigal/tools/dropin/rdmacm/id.h"

using namespace madrigal;
using namespace madrigal::rdmacm;

namespace {

// RFC 4391. Linux changes a byte for RDMA_PS_UDP, to keep its groups apart from IPoIB's. An MGID of
// 0 has the SA choose one.
Gid MgidOf(const Id& id, const internal::CmAddress& address) {
  constexpr uint32_t kChosenBySa = 0xFF10'A01B;
  if (address.is_wildcard()) return {};
  if (!address.is_ip() || (address.host.prefix >> 32 & 0xFFF0'FFFF) == kChosenBySa)
    return address.host;
  const bool is_ipv4 = address.family == internal::CmAddress::Family::kIpv4;
  uint64_t prefix = uint64_t{is_ipv4 ? 0xFF12'401BU : 0xFF12'601BU} << 32 |
                    uint64_t{internal::AsFullMember(be16toh(id.path.pkey))} << 16 |
                    (address.host.prefix & 0xFFFF);
  if (id.ps == RDMA_PS_UDP) prefix = (prefix & ~uint64_t{0xFF}) | 1;
  return {prefix, is_ipv4 ? Guid{Raw(address.host.guid) & 0x0FFF'FFFF} : address.host.guid};
}

int Join(Id& id, const sockaddr* address, bool receives, void* context) {
  using Record = McMemberRecord;
  if (address == nullptr || internal::SizeOf(*address) == 0 || id.verbs == nullptr ||
      !id.is_datagram())
    return EINVAL;
  if (id.session.is_inherited() || id.channel == nullptr) return EIO;
  const internal::CmAddress group = CmAddressOf(*address, id.space());
  const Packet request =
      internal::SaPacket(Method::kSet, SaQuery<Record>()
                                           .Where(Record::kMgid, MgidOf(id, group))
                                           .Where(Record::kQKey, id.q_key())
                                           .Where(Record::kPKey, be16toh(id.path.pkey))
                                           .Where(Record::kSl, 0)
                                           .Where(Record::kFlowLabel, 0)
                                           .Where(Record::kTrafficClass, 0));
  Session::Lock lock(id.session);
  const remote::ObjectId registration = id.session.AddRegistration(id);
  id.memberships[registration] = {group, context, receives};
  remote::Nothing nothing;
  const int error_number = id.session.Call(
      lock,
      remote::Register{registration, Session::kCa, id.port_num, request.bytes,
                       receives ? Record::kFullMember : Record::kSendOnlyFullMember},
      nothing);
  if (error_number == 0) return 0;
  id.memberships.erase(registration);
  id.session.CloseRegistration(registration);
  return error_number;
}

ibv_gid VerbsMgid(const McMemberRecord& group) {
  return internal::VerbsGidOf(group.Get(McMemberRecord::kMgid));
}

// Leaves the first group that `matches`, and returns whether there was one.
bool Leave(Id& id, const std::function<bool(const Id::Membership&)>& matches) {
  Session::Lock lock(id.session);
  const auto entry =
      std::ranges::find_if(id.memberships, matches, [](auto& each) { return each.second; });
  if (entry == id.memberships.end()) return false;
  const auto left = id.memberships.extract(entry);
  id.session.CloseRegistration(left.key());
  EventChannel& channel = EventChannel::Of(id.channel);
  for (std::unique_ptr<Event>& event : channel.TakeAllOf(id)) {
    if (event->registration != left.key()) channel.Push(std::move(event));
  }
  lock.unlock();
  if (const std::optional<McMemberRecord>& group = left.mapped().attached;
      group && id.qp != nullptr) {
    const ibv_gid mgid = VerbsMgid(*group);
    ibv_detach_mcast(id.qp, &mgid, Raw(group->Get(McMemberRecord::kMlid)));
  }
  return true;
}

}  // namespace

// The daemon joins again by itself under a new manager, so only the first success is news.
void Id::OnGroupNews(const remote::RegistrationNews& news) {
  using News = remote::RegistrationNews::Kind;
  Membership& membership = memberships.at(news.registration);
  const bool has_joined = news.kind == News::kConfirmed && !membership.is_reported;
  if (!has_joined && news.kind != News::kFailed) return;
  membership.is_reported = true;
  auto added = std::make_unique<Event>();
  added->registration = news.registration;
  added->param.ud.private_data = membership.context;
  if (!has_joined) {
    Complain(news.failure.message);
    return Push(RDMA_CM_EVENT_MULTICAST_ERROR, -EINVAL, std::move(added));
  }
  added->group = internal::QueryIn<McMemberRecord>(Packet::FromBytes(news.bytes).bytes).record;
  Push(RDMA_CM_EVENT_MULTICAST_JOIN, 0, std::move(added));
}

void madrigal::rdmacm::PrepareGroupEvent(Event& event) {
  using Record = McMemberRecord;
  constexpr uint32_t kMulticastQp = 0xFF'FFFF;
  if (!event.group) return;
  const Record& group = *event.group;
  Id& id = Id::Of(event.id);
  const Address address{.lid = group.Get(Record::kMlid),
                        .sl = group.Get(Record::kSl),
                        .global = GlobalRoute{.gid = group.Get(Record::kMgid),
                                              .hop_limit = group.Get(Record::kHopLimit),
                                              .traffic_class = group.Get(Record::kTrafficClass),
                                              .flow_label = group.Get(Record::kFlowLabel)}};
  event.param.ud.ah_attr = AhAttributesFor(address, id.port_num, group.Get(Record::kRate));
  event.param.ud.qp_num = kMulticastQp;
  event.param.ud.qkey = group.Get(Record::kQKey);
  const Session::Lock lock(id.session);
  const auto membership = id.memberships.find(event.registration);
  if (membership == id.memberships.end() || !membership->second.receives || id.qp == nullptr)
    return;
  const ibv_gid mgid = VerbsMgid(group);
  event.status = -ibv_attach_mcast(id.qp, &mgid, Raw(address.lid));
  if (event.status == 0) membership->second.attached = group;
  if (event.status != 0) event.event = RDMA_CM_EVENT_MULTICAST_ERROR;
}

void madrigal::rdmacm::LeaveAllGroups(Id& id) {
  while (Leave(id, [](const Id::Membership& /*any*/) { return true; })) continue;
}

int rdma_join_multicast(rdma_cm_id* id, sockaddr* addr, void* context) {
  return Id::Of(id).Finish(Join(Id::Of(id), addr, /*receives=*/true, context));
}

int rdma_join_multicast_ex(rdma_cm_id* id, rdma_cm_join_mc_attr_ex* mc_join_attr, void* context) {
  const uint32_t given = mc_join_attr->comp_mask;
  if (given >= RDMA_CM_JOIN_MC_ATTR_RESERVED) return Fail(ENOTSUP);
  if (given != (RDMA_CM_JOIN_MC_ATTR_ADDRESS | RDMA_CM_JOIN_MC_ATTR_JOIN_FLAGS) ||
      mc_join_attr->join_flags >= RDMA_MC_JOIN_FLAG_RESERVED) {
    return Fail(EINVAL);
  }
  const bool receives = mc_join_attr->join_flags == RDMA_MC_JOIN_FLAG_FULLMEMBER;
  return Id::Of(id).Finish(Join(Id::Of(id), mc_join_attr->addr, receives, context));
}

int rdma_leave_multicast(rdma_cm_id* id, sockaddr* addr) {
  Id& own = Id::Of(id);
  if (addr == nullptr || internal::SizeOf(*addr) == 0) return Fail(EINVAL);
  if (own.session.is_inherited()) return Fail(EIO);
  const internal::CmAddress group = CmAddressOf(*addr, own.space());
  const auto is_group = [&](const Id::Membership& each) { return each.address == group; };
  return Fail(Leave(own, is_group) ? 0 : EADDRNOTAVAIL);
}
