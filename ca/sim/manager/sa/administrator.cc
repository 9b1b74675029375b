#include "madrigal/ca/sim/manager/sa/administrator.h"

#include "madrigal/mad/rmpp/options.h"
#include "madrigal/mad/wire/rmpp.h"

namespace madrigal::internal {
namespace {

// A table stays in memory until its requester has taken it. So large ones have a ration.
constexpr Duration kCostPerByte = std::chrono::nanoseconds(125);
constexpr Duration kDebtMax = std::chrono::seconds(4);
constexpr size_t kSmallTableBytes = size_t{128} << 10;

size_t TableBytesMax(bool is_busy) {
  return is_busy ? kSmallTableBytes : RmppOptions().message_bytes_max - kSaDataOffset;
}

bool IsTrusted(ByteView request) {
  return Read(request, SaHeader::kSmKey) == Administrator::kTrustedKey;
}

// IBA 15.4.1.2 keeps P_Key tables for trusted requests. Programs of release 1.0 ask for all of them
// without a key, so only a request for one port's is held to that.
bool IsDenied(ByteView request) {
  return Read(request, Header::kAttribute) == PKeyRecord::kId && !IsTrusted(request) &&
         QueryIn<PKeyRecord>(request).Names(PKeyRecord::kLid);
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
  constexpr uint16_t kOptionalRecords = 1U << 8;
  constexpr uint16_t kUdMulticast = 1U << 9;
  constexpr uint16_t kMultiPath = 1U << 10;
  constexpr uint16_t kMaskMatch = 1U << 13;
  return ClassPortInfo()
      .Set(ClassPortInfo::kBaseVersion, kBaseVersion)
      .Set(ClassPortInfo::kClassVersion, UsualClassVersion(ManagementClass::kSubnetAdministration))
      .Set(ClassPortInfo::kCapabilityMask,
           kOptionalRecords | kUdMulticast | kMultiPath | kMaskMatch)
      .Set(ClassPortInfo::kResponseTime, 16)
      .Set(ClassPortInfo::kRedirectQKey, kGsiQKey)
      .Set(ClassPortInfo::kTrapQKey, kGsiQKey);
}

Steps PutMatches(const Matches& matches, bool wants_table, Mad& mad) {
  if (wants_table) mad.ResizeData(matches.size());
  co_yield matches.size() / 16;
  auto end = mad.data().begin();
  for (const std::vector<uint8_t>& piece : matches.pieces()) {
    const ByteSpan records(end, piece.size());
    end = std::ranges::copy(piece, end).out;
    if (mad.Get(Header::kAttribute) == PKeyRecord::kId) SwapBlockNumbers(records);
    co_yield piece.size() / 16;
  }
  std::fill(end, mad.data().end(), 0);
  mad.Set(SaHeader::kAttributeOffset, static_cast<uint16_t>(matches.stride() / 8));
}

}  // namespace

bool Administrator::IsToBeIgnored(const Mad& request) {
  const uint64_t key = request.Get(SaHeader::kSmKey);
  return key != 0 && key != kTrustedKey;
}

Steps Administrator::Serve(Instant now, Mad& mad, MadStatus& status) {
  constexpr size_t kRequestBytesMax = size_t{16} << 10;  // More than the longest MultiPathRecord.
  const PortRef requester = directory_.Find(mad.source().lid);
  const ByteView bytes = mad.bytes().first(std::min(mad.bytes().size(), kRequestBytesMax));
  std::vector<uint8_t> request(bytes.begin(), bytes.end());
  mad.ResizeData(kMadSize - kSaDataOffset);
  mad.Set(RmppHeader::kActive, false);
  const Method method = mad.Get(Header::kMethod);
  if (!requester) {
    status = MadStatus::kBusy;  // The next sweep may find the port.
  } else if (method == Method::kGet || method == Method::kGetTable || method == Method::kGetMulti) {
    co_yield Query(now, requester, std::move(request), mad, status);
  } else if (method == Method::kSet || method == Method::kDelete) {
    status = Change(now, requester, mad);
  } else {
    status = MadStatus::kBadMethod;
  }
  mad.Set(SaHeader::kSmKey, 0);
}

Steps Administrator::Query(Instant now, PortRef requester, std::vector<uint8_t> request, Mad& mad,
                           MadStatus& status) {
  const size_t request_size = request.size();
  request.resize(std::max(request_size, kMadSize));
  const bool wants_table = mad.Get(Header::kMethod) != Method::kGet;
  const bool is_busy = rested_at_ > now + kDebtMax;
  Matches matches(wants_table ? TableBytesMax(is_busy) : 2 * kMadSize, room_for_tables_);
  const Listing listing{directory_, requester, request, matches};
  std::optional<Steps> steps;
  status = MadStatus::kBadAttribute;
  if (IsDenied(request)) {
    status = MadStatus::kSaDenied;
  } else if (mad.Get(Header::kMethod) != Method::kGetMulti) {
    steps = List(now, listing);
  } else if (mad.Get(Header::kAttribute) == kMultiPathRecordId) {
    status = CheckMultiPathQuery(listing, request_size);
    if (status == MadStatus::kOk) steps = ListMultiPaths(listing);
    mad.Set(Header::kAttribute, PathRecord::kId);
  }
  if (!steps) co_return;
  co_yield *std::move(steps);
  status = JudgeMatches(now, matches, wants_table, is_busy);
  if (status == MadStatus::kOk) co_yield PutMatches(matches, wants_table, mad);
}

MadStatus Administrator::JudgeMatches(Instant now, const Matches& matches, bool wants_table,
                                      bool is_busy) {
  if (!wants_table && matches.size() != matches.stride()) return MadStatus::kSaTooManyRecords;
  if (!wants_table && matches.size() == 0) return MadStatus::kSaNoRecords;
  if (matches.size() > kSmallTableBytes)
    rested_at_ = std::max(rested_at_, now) + static_cast<int64_t>(matches.size()) * kCostPerByte;
  if (!matches.overflowed()) return MadStatus::kOk;
  return is_busy || matches.was_crowded_out() ? MadStatus::kBusy : MadStatus::kSaNoResources;
}

std::optional<Steps> Administrator::List(Instant now, const Listing& listing) {
  const ByteView request = listing.request;
  Matches& matches = listing.matches;
  const AttributeId attribute = Read(request, Header::kAttribute);
  const bool trusted = IsTrusted(request);
  if (attribute == PathRecord::kId) return ListPaths(listing);
  if (attribute == McMemberRecord::kId) return groups_.List(listing, trusted);
  if (attribute == ClassPortInfo::kId) {
    matches.Add(SaClassPortInfo());
  } else if (attribute == ServiceRecord::kId) {
    services_.List(now, QueryIn<ServiceRecord>(request), trusted, matches);
  } else if (attribute == InformInfoRecord::kId) {
    subscriptions_.List(QueryIn<InformInfoRecord>(request), trusted, matches);
  } else if (attribute == SmInfoRecord::kId) {
    for (const SmInfoRecord& manager : list_managers_())
      matches.AddIfSatisfies(manager, QueryIn<SmInfoRecord>(request));
  } else {
    return ListSubnetRecords(listing);
  }
  return Steps();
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
      const MadStatus status =
          is_set ? services_.Register(now, query) : services_.Delete(now, query);
      if (!IsTrusted(mad.bytes())) query.record.Set(ServiceRecord::kKey, {});
      return status;
    });
  }
  if (attribute != InformInfo::kId || !is_set) return MadStatus::kBadAttribute;
  // IBA 13.4.8.3. Reports go to the QP that subscribed, and only unsubscribing names one.
  auto wanted = mad.As<InformInfo>();
  if (wanted.Get(InformInfo::kSubscribe) != 0) wanted.Set(InformInfo::kQp, mad.source().qp);
  return subscriptions_.Apply(directory_.subnet.port(requester).gid(), wanted);
}

Steps Administrator::Refresh(std::vector<Gid> gone) {
  for (const Gid& port : gone)
    co_yield services_.ForgetPort(port.guid) + subscriptions_.ForgetPort(port.guid);
  co_yield groups_.Refresh();
}

}  // namespace madrigal::internal
