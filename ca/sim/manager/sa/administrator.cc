#include "madrigal/ca/sim/manager/sa/administrator.h"

#include "madrigal/al/trace/internal/point.h"
#include "madrigal/mad/rmpp/options.h"
#include "madrigal/mad/wire/rmpp.h"

namespace madrigal::internal {
namespace {

// A table is built in one go, while nothing else on the loop runs. So large ones have a ration.
constexpr Duration kCostPerByte = std::chrono::nanoseconds(125);
constexpr Duration kDebtMax = std::chrono::seconds(4);
constexpr size_t kSmallTableBytes = size_t{128} << 10;

size_t TableBytesMax(bool is_busy) {
  return is_busy ? kSmallTableBytes : RmppOptions().message_bytes_max - kSaDataOffset;
}

template <typename Record, typename Action>
MadStatus Alter(Mad& mad, Action action) {
  SaQuery<Record> query = QueryIn<Record>(mad.bytes());
  const MadStatus status = action(query);
  if (status == MadStatus::kOk)
    mad.Put(query.record).Set(SaHeader::kAttributeOffset, (Record::kSize + 7) / 8);
  return status;
}

// As OpenSM sends them, and so as the tools for real fabrics read them.
void SwapBlockNumbers(ByteSpan records) {
  for (size_t at = PKeyRecord::kBlock.bit / 8; at < records.size(); at += PKeyRecord::kSize)
    std::swap(records[at], records[at + 1]);
}

ClassPortInfo SaClassPortInfo() {
  constexpr uint16_t kOptionalRecordsAndUdMulticastAndMaskMatch = 0x2300;
  return ClassPortInfo()
      .Set(ClassPortInfo::kBaseVersion, kBaseVersion)
      .Set(ClassPortInfo::kClassVersion, UsualClassVersion(ManagementClass::kSubnetAdministration))
      .Set(ClassPortInfo::kCapabilityMask, kOptionalRecordsAndUdMulticastAndMaskMatch)
      .Set(ClassPortInfo::kResponseTime, 16)
      .Set(ClassPortInfo::kRedirectQKey, kGsiQKey)
      .Set(ClassPortInfo::kTrapQKey, kGsiQKey);
}

}  // namespace

std::optional<MadStatus> Administrator::Serve(Instant now, const SmInfoRecord& manager, Mad& mad) {
  TRACE_CALL(kSmi);
  const uint64_t key = mad.Get(SaHeader::kSmKey);
  const PortRef requester = directory_.Find(mad.source().lid);
  // Like OpenSM, it ignores a wrong key and a port that it has not met.
  if ((key != 0 && key != kTrustedKey) || !requester) return std::nullopt;
  mad.ResizeData(kMadSize - kSaDataOffset);
  mad.Set(RmppHeader::kActive, false);
  const Method method = mad.Get(Header::kMethod);
  const MadStatus status = method == Method::kGet || method == Method::kGetTable
                               ? Query(now, manager, mad)
                               : Change(now, requester, mad);
  mad.Set(SaHeader::kSmKey, 0);
  return status;
}

MadStatus Administrator::Query(Instant now, const SmInfoRecord& manager, Mad& mad) {
  const bool wants_table = mad.Get(Header::kMethod) == Method::kGetTable;
  const bool is_busy = rested_at_ > now + kDebtMax;
  Matches matches(wants_table ? TableBytesMax(is_busy) : 2 * kMadSize);
  if (!List(now, manager, mad.bytes(), matches)) return MadStatus::kBadAttribute;
  if (!wants_table && matches.bytes().size() != matches.stride())
    return MadStatus::kSaTooManyRecords;
  if (!wants_table && matches.bytes().empty()) return MadStatus::kSaNoRecords;
  if (matches.bytes().size() > kSmallTableBytes)
    rested_at_ = std::max(rested_at_, now) + std::ssize(matches.bytes()) * kCostPerByte;
  if (matches.overflowed()) return is_busy ? MadStatus::kBusy : MadStatus::kSaNoResources;
  if (wants_table) mad.ResizeData(matches.bytes().size());
  std::fill(std::ranges::copy(matches.bytes(), mad.data().begin()).out, mad.data().end(), 0);
  mad.Set(SaHeader::kAttributeOffset, static_cast<uint16_t>(matches.stride() / 8));
  if (mad.Get(Header::kAttribute) == PKeyRecord::kId)
    SwapBlockNumbers(mad.data().first(matches.bytes().size()));
  return MadStatus::kOk;
}

bool Administrator::List(Instant now, const SmInfoRecord& manager, ByteView request,
                         Matches& matches) {
  const AttributeId attribute = Read(request, Header::kAttribute);
  const bool trusted = Read(request, SaHeader::kSmKey) == kTrustedKey;
  if (attribute == ClassPortInfo::kId) {
    matches.Add(SaClassPortInfo());
  } else if (attribute == PathRecord::kId) {
    ListPaths(directory_, QueryIn<PathRecord>(request), matches);
  } else if (attribute == McMemberRecord::kId) {
    groups_.List(QueryIn<McMemberRecord>(request), trusted, matches);
  } else if (attribute == ServiceRecord::kId) {
    services_.List(now, QueryIn<ServiceRecord>(request), trusted, matches);
  } else if (attribute == InformInfoRecord::kId) {
    subscriptions_.List(QueryIn<InformInfoRecord>(request), trusted, matches);
  } else if (attribute == SmInfoRecord::kId) {
    matches.AddIfSatisfies(manager, QueryIn<SmInfoRecord>(request));
  } else {
    return ListSubnetRecords(directory_, request, matches);
  }
  return true;
}

MadStatus Administrator::Change(Instant now, PortRef requester, Mad& mad) {
  const AttributeId attribute = mad.Get(Header::kAttribute);
  const bool is_set = mad.Get(Header::kMethod) == Method::kSet;
  if (attribute == McMemberRecord::kId) {
    return Alter<McMemberRecord>(mad, [&](auto& query) {
      return is_set ? groups_.Join(requester, query) : groups_.Leave(requester, query);
    });
  }
  if (attribute == ServiceRecord::kId) {
    return Alter<ServiceRecord>(mad, [&](auto& query) {
      return is_set ? services_.Register(now, query) : services_.Delete(now, query);
    });
  }
  if (attribute != InformInfo::kId || !is_set) return MadStatus::kBadAttribute;
  return subscriptions_.Apply(directory_.subnet.port(requester).gid(), mad.As<InformInfo>());
}

void Administrator::Refresh(const std::vector<PortRef>& gone) {
  for (const PortRef port : gone) {
    services_.ForgetPort(directory_.subnet.port(port).guid);
    subscriptions_.ForgetPort(directory_.subnet.port(port).guid);
  }
  groups_.Refresh();
}

}  // namespace madrigal::internal
