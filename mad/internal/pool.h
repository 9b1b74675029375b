// The objects behind MadPool and PoolKey.
#pragma once

#include <map>
#include <mutex>

#include "madrigal/al/internal/tree.h"
#include "madrigal/mad/mad.h"

namespace madrigal::internal {

class MadStore;

struct MadBuffer {
  std::array<uint8_t, LentBuffer::kGrhSize>
      grh;  // An adapter writes it in front of what it receives.
  Packet packet;
  std::vector<uint8_t> long_message;  // Replaces the packet when the message outgrows it.
  Address source;
  std::shared_ptr<const void> token;  // Dropped when the MAD comes back, for those who watch it.
  MadStore* store = nullptr;
  MadBuffer* next_free = nullptr;
};

struct MadAccess {
  static Mad Adopt(MadBuffer& buffer);
  static MadBuffer& BufferOf(const Mad& mad) { return *mad.buffer_; }
  // The first 256 bytes, with zeros after the end of a shorter message.
  static ByteSpan FirstPacket(const Mad& mad) { return mad.headers(); }
  // Replaces the contents with a received message.
  static void Assign(Mad& mad, ByteView packet, const Address& source);
  static void Assign(Mad& mad, std::vector<uint8_t> message, const Address& source);
};

// A pool's memory. MADs come back from any thread at any time, so it has a lock of its own and
// lasts until both its pool has gone and the last MAD is back.
class MadStore {
 public:
  struct Abandon {
    void operator()(MadStore* store) const { store->AbandonStore(); }
  };
  using Owner = std::unique_ptr<MadStore, Abandon>;

  static Owner Create(size_t mads_max) { return Owner(new MadStore(mads_max)); }

  // Null at the limit.
  MadBuffer* Take();
  void GiveBack(MadBuffer& buffer);
  size_t outstanding() const;
  // The block of memory that holds a buffer.
  ByteSpan SlabOf(const MadBuffer& buffer);

 private:
  explicit MadStore(size_t mads_max) : mads_max_(mads_max) {}
  void Grow();
  void AbandonStore();

  mutable std::mutex mutex_;
  const size_t mads_max_;
  std::vector<std::vector<MadBuffer>> slabs_;
  MadBuffer* free_ = nullptr;
  size_t outstanding_ = 0;
  bool abandoned_ = false;
};

class MadPoolObject : public Object {
 public:
  MadPoolObject(AlObject& al, MadPoolOptions options)
      : Object("MadPool", al), options_(options), store_(MadStore::Create(options.mads_max)) {}

  // Its contents are whatever its last user left.
  absl::StatusOr<Mad> TakeDirty();
  size_t outstanding() const { return store_->outstanding(); }
  MadStore& store() const { return *store_; }
  std::string DescribeHeld() const override;

 private:
  std::string Details() const override;

  const MadPoolOptions options_;
  const MadStore::Owner store_;
};

class PoolKeyObject : public Object {
 public:
  PoolKeyObject(PdObject& pd, MadPool pool)
      : Object("PoolKey", pd), pd_(pd), pool_(std::move(pool)) {}

  PdObject& pd() const { return pd_; }
  MadPoolObject& pool() const { return ObjectOf<MadPoolObject>(pool_); }
  absl::StatusOr<Mad> TakeZeroed() const;
  // A buffer in memory that is registered with the provider, which happens slab by slab as needed.
  absl::StatusOr<std::unique_ptr<LentBuffer>> Lend();

 private:
  std::string Details() const override { return pool_.alive() ? "of " + pool().Name() : ""; }
  void OnDestroyed() override {
    registrations_.clear();
    pool_ = {};
  }

  PdObject& pd_;
  MadPool pool_;
  std::map<const uint8_t* /*slab*/, std::shared_ptr<MemoryRegistration>> registrations_;
};

}  // namespace madrigal::internal
