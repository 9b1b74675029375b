#include "madrigal/ca/sim/manager/sa/registry.h"

namespace madrigal::internal {
namespace {

constexpr size_t kEntriesMax = size_t{1} << 16;

auto IdentityOf(const ServiceRecord& record) {
  return std::tuple(record.Get(ServiceRecord::kServiceId), record.Get(ServiceRecord::kGid),
                    record.Get(ServiceRecord::kPKey));
}

bool NamesAService(const SaQuery<ServiceRecord>& query) {
  return query.Names(ServiceRecord::kServiceId) && query.Names(ServiceRecord::kGid);
}

bool Covers(const InformInfo& wanted, const Notice& notice) {
  const auto any_or = [](auto value, auto any, auto actual) {
    return value == any || value == actual;
  };
  const Lid first = wanted.Get(InformInfo::kLidRangeBegin);
  const Lid issuer = notice.Get(Notice::kIssuerLid);
  const Gid gid = wanted.Get(InformInfo::kGid);
  const bool from_wanted =
      gid != Gid() ? gid == notice.Get(Notice::kIssuerGid)
                   : first == kPermissiveLid ||
                         (issuer >= first &&
                          issuer <= std::max(first, wanted.Get(InformInfo::kLidRangeEnd)));
  return from_wanted && (wanted.Get(InformInfo::kGeneric) != 0) == notice.Get(Notice::kGeneric) &&
         any_or(wanted.Get(InformInfo::kTrap), Trap::kAll, notice.Get(Notice::kTrap)) &&
         any_or(wanted.Get(InformInfo::kType), 0xFFFF, notice.Get(Notice::kType)) &&
         any_or(wanted.Get(InformInfo::kProducer), 0xFF'FFFFU, notice.Get(Notice::kProducer));
}

}  // namespace

MadStatus Services::Register(Instant now, SaQuery<ServiceRecord>& query) {
  if (!NamesAService(query)) return MadStatus::kSaTooFewComponents;
  if (entries_.size() >= kEntriesMax) Expire(now);
  if (entries_.size() >= kEntriesMax && !entries_.contains(IdentityOf(query.record)))
    return MadStatus::kSaNoResources;
  if (!query.Names(ServiceRecord::kLease))
    query.record.Set(ServiceRecord::kLease, ServiceRecord::kForever);
  const uint32_t lease = query.record.Get(ServiceRecord::kLease);
  entries_[IdentityOf(query.record)] = {query.record,
                                        lease != ServiceRecord::kForever
                                            ? std::optional(now + std::chrono::seconds(lease))
                                            : std::nullopt};
  return MadStatus::kOk;
}

MadStatus Services::Delete(Instant now, SaQuery<ServiceRecord>& query) {
  // osmtest sends the whole record back, with a mask that has only the name.
  if (!NamesAService(query) && !entries_.contains(IdentityOf(query.record)))
    return MadStatus::kSaTooFewComponents;
  const auto removed = entries_.extract(IdentityOf(query.record));
  if (removed.empty() || removed.mapped().expiry.value_or(Instant::max()) <= now)
    return MadStatus::kSaNoRecords;
  query.record = removed.mapped().record;
  return MadStatus::kOk;
}

void Services::List(Instant now, const SaQuery<ServiceRecord>& query, bool trusted,
                    Matches& matches) {
  Expire(now);
  for (const auto& [identity, entry] : entries_) {
    if (Satisfies(entry.record, query))
      matches.Add(trusted ? entry.record
                          : ServiceRecord(entry.record).Set(ServiceRecord::kKey, {}));
  }
}

size_t Services::ForgetPort(Guid guid) {
  std::erase_if(entries_, [&](const auto& each) { return std::get<Gid>(each.first).guid == guid; });
  return entries_.size() + 1;
}

void Services::Restore(const ServiceRecord& record) { entries_[IdentityOf(record)] = {record}; }

void Services::Expire(Instant now) {
  std::erase_if(entries_,
                [&](const auto& each) { return each.second.expiry && *each.second.expiry <= now; });
}

MadStatus Subscriptions::Apply(const Gid& subscriber, const InformInfo& wanted) {
  const auto record =
      InformInfoRecord()
          .Set(InformInfoRecord::kSubscriberGid, subscriber)
          .Set(InformInfoRecord::kInformInfo, InformInfo(wanted).Set(InformInfo::kSubscribe, 1));
  const bool existed = std::erase(records_, record) > 0;
  if (wanted.Get(InformInfo::kSubscribe) == 0)
    return existed ? MadStatus::kOk : MadStatus::kSaInvalidRequest;
  if (records_.size() == kEntriesMax) return MadStatus::kSaNoResources;
  records_.push_back(record);
  return MadStatus::kOk;
}

void Subscriptions::List(const SaQuery<InformInfoRecord>& query, bool trusted,
                         Matches& matches) const {
  for (InformInfoRecord record : records_) {
    if (!trusted)
      record.Set(InformInfoRecord::kInformInfo,
                 record.Get(InformInfoRecord::kInformInfo).Set(InformInfo::kQp, 0));
    matches.AddIfSatisfies(record, query);
  }
}

std::vector<InformInfoRecord> Subscriptions::Matching(const Notice& notice) const {
  std::vector<InformInfoRecord> matching = records_;
  std::erase_if(matching, [&](const InformInfoRecord& record) {
    return !Covers(record.Get(InformInfoRecord::kInformInfo), notice);
  });
  return matching;
}

size_t Subscriptions::ForgetPort(Guid guid) {
  std::erase_if(records_, [&](const InformInfoRecord& record) {
    return record.Get(InformInfoRecord::kSubscriberGid).guid == guid;
  });
  return records_.size() + 1;
}

}  // namespace madrigal::internal
