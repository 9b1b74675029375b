#include "madrigal/ca/rdma/verbs_domain.h"

#include "madrigal/al/base/status.h"
#include "madrigal/al/trace/internal/point.h"
#include "madrigal/ca/rdma/verbs_channel.h"

namespace madrigal::internal {
namespace {

class VerbsRegistration : public MemoryRegistration {
 public:
  VerbsRegistration(std::shared_ptr<ibv_pd> pd, ibv_mr* region)
      : pd_(std::move(pd)), region_(region) {
    key = region->lkey;
  }
  ~VerbsRegistration() override { ibv_dereg_mr(region_); }

 private:
  const std::shared_ptr<ibv_pd> pd_;
  ibv_mr* const region_;
};

class VerbsDomain : public Domain {
 public:
  VerbsDomain(EventLoop& loop, std::shared_ptr<ibv_pd> pd, PKeysOfPort p_keys,
              List<VerbsObserver>& observers)
      : loop_(loop), pd_(std::move(pd)), p_keys_(std::move(p_keys)), observers_(observers) {}

  absl::StatusOr<std::shared_ptr<MemoryRegistration>> Register(ByteSpan memory) override {
    TRACE_CALL(kCa);
    ibv_mr* const region =
        ibv_reg_mr(pd_.get(), memory.data(), memory.size(), unsigned{IBV_ACCESS_LOCAL_WRITE});
    if (region == nullptr)
      return SystemError(errno, "cannot register the pool's memory (see ulimit -l)");
    return std::make_shared<VerbsRegistration>(pd_, region);
  }

  absl::StatusOr<std::unique_ptr<DatagramChannel>> OpenChannel(PortNumber port, uint32_t q_key,
                                                               uint16_t p_key,
                                                               BufferLender lender) override {
    TRACE_CALL(kCa);
    if (p_keys_(port, false).empty())
      return Error(Code::kNotFound, "{} has no port {}", pd_->context->device->name, port);
    return OpenVerbsChannel(
        loop_, {pd_, port, q_key, p_key, std::bind_front(p_keys_, port), std::move(lender)},
        observers_);
  }

 private:
  EventLoop& loop_;
  const std::shared_ptr<ibv_pd> pd_;
  const PKeysOfPort p_keys_;
  List<VerbsObserver>& observers_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Domain>> OpenVerbsDomain(EventLoop& loop,
                                                        const std::shared_ptr<ibv_context>& context,
                                                        PKeysOfPort p_keys,
                                                        List<VerbsObserver>& observers) {
  ibv_pd* const pd = ibv_alloc_pd(context.get());
  if (pd == nullptr) return SystemError(errno, "cannot allocate a protection domain");
  return std::make_unique<VerbsDomain>(
      loop, std::shared_ptr<ibv_pd>(pd, [context](ibv_pd* done) { ibv_dealloc_pd(done); }),
      std::move(p_keys), observers);
}

}  // namespace madrigal::internal
