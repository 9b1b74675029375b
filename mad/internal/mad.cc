#include "madrigal/mad/mad.h"

#include "madrigal/mad/internal/pool.h"
#include "madrigal/mad/wire/internal/rules.h"
#include "madrigal/mad/wire/rmpp.h"

namespace madrigal {

using namespace internal;

namespace {

ByteSpan DataOf(ByteSpan message, ManagementClass management_class) {
  const ByteSpan rest = message.subspan(std::min(DataOffset(management_class), message.size()));
  return IsSmpClass(management_class) ? rest.first(std::min(rest.size(), kSmpDataSize)) : rest;
}

}  // namespace

ByteView Mad::data() const { return DataOf(bytes_, ClassOf(headers())); }

ByteSpan Mad::data() { return DataOf(bytes_, ClassOf(headers())); }

void Mad::ResizeData(size_t size) {
  const size_t total = DataOffset(ClassOf(headers())) + size;
  if (HasRmpp(ClassOf(headers()))) Set(RmppHeader::kActive, true);
  std::vector<uint8_t>& long_message = buffer_->long_message;
  if (total <= kMadSize) {
    buffer_->packet = Packet::FromBytes(bytes_.first(std::min(total, bytes_.size())));
    bytes_ = ByteSpan(buffer_->packet.bytes).first(total);
    return;
  }
  if (bytes_.size() <= kMadSize) long_message.assign(bytes_.begin(), bytes_.end());
  long_message.resize(total);
  bytes_ = long_message;
}

MadStatus Mad::status() const { return MadStatusOf(headers()); }

const Address& Mad::source() const { return buffer_->source; }

void Mad::GiveBack() { buffer_->store->GiveBack(*buffer_); }

absl::StatusOr<MadPool> MadPool::Create(const Al& al, MadPoolOptions options) {
  return Enter<AlObject>(al, [&](AlObject& parent) -> absl::StatusOr<MadPool> {
    return HandleTo<MadPool>(Object::Make<MadPoolObject>(parent, options));
  });
}

absl::StatusOr<size_t> MadPool::QueryOutstanding() const {
  return Enter<MadPoolObject>(
      *this, [](MadPoolObject& pool) -> absl::StatusOr<size_t> { return pool.outstanding(); });
}

absl::StatusOr<PoolKey> PoolKey::Create(const MadPool& pool, const Pd& pd) {
  return Enter<PdObject>(pd, [&](PdObject& parent) -> absl::StatusOr<PoolKey> {
    RETURN_IF_ERROR(Resolve<MadPoolObject>(pool, parent).status());
    return HandleTo<PoolKey>(Object::Make<PoolKeyObject>(parent, pool));
  });
}

absl::StatusOr<Mad> PoolKey::NewMad() const {
  return Enter<PoolKeyObject>(*this, [](PoolKeyObject& key) { return key.TakeZeroed(); });
}

}  // namespace madrigal
