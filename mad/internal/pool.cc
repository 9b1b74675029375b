#include "madrigal/mad/internal/pool.h"

#include "madrigal/al/base/text.h"

namespace madrigal::internal {

Mad MadAccess::Adopt(MadBuffer& buffer) {
  Mad mad;
  mad.buffer_ = &buffer;
  mad.bytes_ = buffer.packet.bytes;
  return mad;
}

void MadAccess::Assign(Mad& mad, ByteView packet, const Address& source) {
  MadBuffer& buffer = *mad.buffer_;
  const size_t size = std::min(packet.size(), kMadSize);
  std::fill(std::copy_n(packet.begin(), size, buffer.packet.bytes.begin()),
            buffer.packet.bytes.end(), 0);
  buffer.source = source;
  mad.bytes_ = ByteSpan(buffer.packet.bytes).first(size);
}

void MadAccess::Assign(Mad& mad, std::vector<uint8_t> message, const Address& source) {
  Assign(mad, ByteView(message), source);
  if (message.size() <= kMadSize) return;
  mad.buffer_->long_message = std::move(message);
  mad.bytes_ = mad.buffer_->long_message;
}

MadBuffer* MadStore::Take() {
  const std::lock_guard lock(mutex_);
  if (outstanding_ >= mads_max_) return nullptr;
  if (free_ == nullptr) Grow();
  ++outstanding_;
  return std::exchange(free_, free_->next_free);
}

void MadStore::GiveBack(MadBuffer& buffer) {
  if (buffer.long_message.capacity() > 0) buffer.long_message = std::vector<uint8_t>();
  buffer.token.reset();
  std::unique_lock lock(mutex_);
  buffer.next_free = std::exchange(free_, &buffer);
  const bool last = --outstanding_ == 0 && abandoned_;
  lock.unlock();
  if (last) delete this;
}

size_t MadStore::outstanding() const {
  const std::lock_guard lock(mutex_);
  return outstanding_;
}

ByteSpan MadStore::SlabOf(const MadBuffer& buffer) {
  const std::lock_guard lock(mutex_);
  const auto slab = std::ranges::find_if(slabs_, [&](const std::vector<MadBuffer>& each) {
    return !std::less()(&buffer, &each.front()) && !std::less()(&each.back(), &buffer);
  });
  return {reinterpret_cast<uint8_t*>(slab->data()), slab->size() * sizeof(MadBuffer)};
}

// Doubling keeps a pool that is barely used small, and the slabs of a busy one few.
void MadStore::Grow() {
  const size_t count = std::min(std::max<size_t>(outstanding_, 16), mads_max_ - outstanding_);
  for (MadBuffer& buffer : slabs_.emplace_back(count)) {
    buffer.store = this;
    buffer.next_free = std::exchange(free_, &buffer);
  }
}

void MadStore::AbandonStore() {
  std::unique_lock lock(mutex_);
  abandoned_ = true;
  const bool last = outstanding_ == 0;
  lock.unlock();
  if (last) delete this;
}

absl::StatusOr<Mad> MadPoolObject::TakeDirty() {
  if (!alive()) return DeadError();
  if (MadBuffer* buffer = store_->Take()) return MadAccess::Adopt(*buffer);
  return Error(Code::kResourceExhausted,
               "all {} MADs of {} are in use; free some or raise mads_max", options_.mads_max,
               Name());
}

std::string MadPoolObject::DescribeHeld() const {
  std::vector<std::string> held{Object::DescribeHeld()};
  if (outstanding() > 0) held.push_back(Counted(outstanding(), "MAD", "MADs"));
  std::erase(held, "");
  return Join(held, " and ");
}

std::string MadPoolObject::Details() const {
  return Counted(outstanding(), "MAD", "MADs") + " out";
}

absl::StatusOr<Mad> PoolKeyObject::TakeZeroed() const {
  if (!alive()) return DeadError();
  absl::StatusOr<Mad> mad = pool().TakeDirty();
  if (!mad.ok()) return mad;
  MadBuffer& buffer = MadAccess::BufferOf(*mad);
  buffer.packet = {};
  buffer.source = {};
  return mad;
}

absl::StatusOr<std::unique_ptr<LentBuffer>> PoolKeyObject::Lend() {
  // The registration goes before the memory can.
  struct Loan : LentBuffer {
    Mad mad;
    std::shared_ptr<MemoryRegistration> registration;
  };
  static_assert(offsetof(MadBuffer, packet) == LentBuffer::kGrhSize);
  auto loan = std::make_unique<Loan>();
  ASSIGN_OR_RETURN(loan->mad, TakeZeroed());
  MadBuffer& buffer = MadAccess::BufferOf(loan->mad);
  const ByteSpan slab = pool().store().SlabOf(buffer);
  std::shared_ptr<MemoryRegistration>& registration = registrations_[slab.data()];
  if (registration == nullptr) {
    ASSIGN_OR_RETURN(Domain* const domain, pd_.domain());
    ASSIGN_OR_RETURN(registration, domain->Register(slab));
  }
  loan->frame = {reinterpret_cast<uint8_t*>(&buffer), LentBuffer::kGrhSize + kMadSize};
  loan->memory_key = registration->key;
  loan->registration = registration;
  return loan;
}

}  // namespace madrigal::internal
