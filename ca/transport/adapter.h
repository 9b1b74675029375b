// A software adapter: one context of verbs, whose QPs talk through a pair of rings.
//
// It has no thread and no clock. Posting and polling do the work that they can, and its owner calls
// Progress() for the rest. Any thread may call any method.
#pragma once

#include <mutex>
#include <unordered_map>

#include "madrigal/ca/transport/queue_pair.h"

namespace madrigal::transport {

class Adapter final : public internal::Verbs {
 public:
  static Adapter& Of(ibv_context* context);

  // Maps the rings in `file`. On failure null, with the cause in errno.
  static std::unique_ptr<Adapter> Open(FabricLink& link, internal::VerbsListener& listener,
                                       internal::Descriptor file);
  Adapter(Wire wire, FabricLink& link, internal::VerbsListener& listener,
          const remote::VerbsAttributes& attributes);

  ibv_context& context() { return head_.verbs.context; }
  internal::VerbsListener& listener() const { return workshop_.listener; }
  // A forked child shares the rings with its parent, so there every call fails with EIO.
  bool is_inherited() const;

  // In adapter_progress.cc.

  // Returns whether there was anything to do.
  bool Progress();
  // Asks the fabric to ring, and returns when Progress() is due even without that.
  Instant PrepareToSleep();
  // The fabric has gone. Every QP flushes, and nothing new can be made.
  void Fail();
  // For the end of the process. A program may see a write land and exit while another thread has
  // yet to acknowledge the write.
  void FinishBatch();
  // Whether a thread of the program's is posting or polling just now.
  bool is_attended() const { return attendants_.load(std::memory_order_relaxed) > 0; }
  class Attendant;

  int PostSend(QueuePair& qp, ibv_send_wr* requests, ibv_send_wr** refused);
  // With the QP's posting lock held.
  int PostStaged(QueuePair& qp);
  int PostReceive(QueuePair& qp, ibv_recv_wr* requests, ibv_recv_wr** refused);
  int PostReceive(SharedReceiveQueue& srq, ibv_recv_wr* requests, ibv_recv_wr** refused);
  int Poll(CompletionQueue& cq, std::span<ibv_wc> completions, bool may_progress = true);
  int Arm(CompletionQueue& cq, bool solicited_only);

  // In adapter_queries.cc.

  int Query(remote::VerbsAttributes& attributes);
  int QueryDevice(ibv_device_attr& device) override;
  int QueryPort(uint8_t port, ibv_port_attr& attributes) override;

  // In adapter.cc.

  ibv_pd* AllocatePd() override;
  int DeallocatePd(ibv_pd* pd) override;
  ibv_mr* RegisterMr(ibv_pd* pd, void* address, size_t length, unsigned access) override;
  ibv_mr* RegisterMr(ibv_pd* pd, void* address, size_t length, uint64_t iova, unsigned access);
  int DeregisterMr(ibv_mr* mr) override;
  ibv_ah* CreateAh(ibv_pd* pd, ibv_ah_attr& attributes) override;
  int DestroyAh(ibv_ah* ah) override;
  ibv_cq* CreateCq(int size, void* context) override;
  int ResizeCq(ibv_cq* cq, int size);
  int DestroyCq(ibv_cq* cq) override;
  ibv_srq* CreateSrq(ibv_pd* pd, ibv_srq_init_attr& attributes) override;
  int ModifySrq(ibv_srq* srq, ibv_srq_attr& attributes, int mask) override;
  int QuerySrq(ibv_srq* srq, ibv_srq_attr& attributes);
  int DestroySrq(ibv_srq* srq) override;
  // Each gives the error number with which destroying would fail now, or 0.
  int CheckUnused(ibv_cq* cq);
  int CheckUnused(ibv_srq* srq);
  int CheckUnused(ibv_qp* qp);

  // In adapter_qps.cc.

  ibv_qp* CreateQp(ibv_pd* pd, ibv_qp_init_attr& attributes) override;
  int ModifyQp(ibv_qp* qp, ibv_qp_attr& attributes, int mask) override;
  int QueryQp(ibv_qp* qp, ibv_qp_attr& attributes, int mask, ibv_qp_init_attr& initial) override;
  int DestroyQp(ibv_qp* qp) override;
  int AttachMulticast(ibv_qp* qp, const ibv_gid& group, uint16_t lid) override;
  int DetachMulticast(ibv_qp* qp, const ibv_gid& group, uint16_t lid) override;
  std::string TakeRefusal() override { return workshop_.link.TakeRefusal(); }

 private:
  struct Head {
    verbs_context verbs{};
    Adapter* adapter = nullptr;
  };

  // Returns `action()`, run with the lock held, and then sends what that has made ready.
  template <typename Action>
  int Locked(Action&& action) {
    if (is_inherited()) return EIO;
    const std::scoped_lock lock(mutex_);
    const int error_number = action();
    Settle();
    return error_number;
  }
  // The same for making an object, which `make` returns. It is the adapter's until Disown().
  template <typename T, typename Make>
  T* Own(Make&& make) {
    T* made = nullptr;
    errno = Locked([&] {
      if (has_failed_) return EIO;
      std::shared_ptr<T> object = make();
      made = object.get();
      objects_.emplace(made, std::move(object));
      return 0;
    });
    return made;
  }
  int Disown(const void* object) { return objects_.erase(object) > 0 ? 0 : EINVAL; }

  bool ProgressLocked();
  bool TakeBursts();
  bool MustWaitForProgram(const BurstHeader& header);
  void Dispatch(const Burst& burst);
  bool RunTimers();
  bool Settle();
  void FailLocked();
  void FailQps(bool only_overrun);
  int SetAttached(QueuePair& qp, const ibv_gid& group, uint16_t lid, bool attached);

  Head head_;
  const uint64_t fork_generation_;
  const size_t port_count_;
  std::atomic<int> attendants_ = 0;

  std::mutex mutex_;
  Workshop workshop_;
  bool has_failed_ = false;
  size_t overruns_ = 0;  // That have not yet had their effect on QPs.
  uint32_t last_handle_ = 0;
  // Of the wait for a program that is behind. It stays until the program posts a receive.
  std::optional<Instant> patience_ends_;
  bool is_waiting_for_program_ = false;
  uint32_t busy_batches_ = 0;          // In a row, since the timers were last looked at.
  std::vector<uint32_t> removed_qps_;  // Of which the fabric has not yet been told.
  std::unordered_map<const void*, std::shared_ptr<void>> objects_;  // All but regions and QPs.
  std::unordered_map<uint32_t, std::unique_ptr<QueuePair>> qps_;
};

// Counts for is_attended() while it exists.
class Adapter::Attendant {
 public:
  explicit Attendant(Adapter& adapter) : count_(adapter.attendants_) {
    count_.fetch_add(1, std::memory_order_relaxed);
  }
  Attendant(const Attendant&) = delete;
  Attendant& operator=(const Attendant&) = delete;
  ~Attendant() { count_.fetch_sub(1, std::memory_order_relaxed); }

 private:
  std::atomic<int>& count_;
};

// Sets errno, and returns null.
inline std::nullptr_t Refuse(int error_number) {
  errno = error_number;
  return nullptr;
}

}  // namespace madrigal::transport
