#include "madrigal/ca/rdma/verbs_domain.h"

#include "madrigal/al/base/status.h"
#include "madrigal/al/trace/internal/point.h"
#include "madrigal/ca/rdma/verbs_channel.h"

namespace madrigal::internal {
namespace {

class VerbsRegistration : public MemoryRegistration {
 public:
  VerbsRegistration(Verbs& verbs, std::shared_ptr<ibv_pd> pd, ibv_mr* region)
      : verbs_(verbs), pd_(std::move(pd)), region_(region) {
    key = region->lkey;
  }
  ~VerbsRegistration() override { verbs_.DeregisterMr(region_); }

 private:
  Verbs& verbs_;
  const std::shared_ptr<ibv_pd> pd_;
  ibv_mr* const region_;
};

class VerbsDomain : public Domain {
 public:
  VerbsDomain(EventLoop& loop, Verbs& verbs, std::shared_ptr<ibv_pd> pd, PKeysOfPort p_keys,
              List<VerbsObserver>& observers)
      : loop_(loop),
        verbs_(verbs),
        pd_(std::move(pd)),
        p_keys_(std::move(p_keys)),
        observers_(observers) {}

  absl::StatusOr<std::shared_ptr<MemoryRegistration>> Register(ByteSpan memory) override {
    TRACE_CALL(kCa);
    ibv_mr* const region = verbs_.RegisterMr(pd_.get(), memory.data(), memory.size(),
                                             unsigned{IBV_ACCESS_LOCAL_WRITE});
    if (region == nullptr)
      return SystemError(errno, "cannot register the pool's memory (see ulimit -l)");
    return std::make_shared<VerbsRegistration>(verbs_, pd_, region);
  }

  absl::StatusOr<std::unique_ptr<DatagramChannel>> OpenChannel(PortNumber port, uint32_t q_key,
                                                               uint16_t p_key,
                                                               BufferLender lender) override {
    TRACE_CALL(kCa);
    if (p_keys_(port, false).empty())
      return Error(Code::kNotFound, "{} has no port {}", pd_->context->device->name, port);
    return OpenVerbsChannel(
        loop_, {verbs_, pd_, port, q_key, p_key, std::bind_front(p_keys_, port), std::move(lender)},
        observers_);
  }

 private:
  EventLoop& loop_;
  Verbs& verbs_;
  const std::shared_ptr<ibv_pd> pd_;
  const PKeysOfPort p_keys_;
  List<VerbsObserver>& observers_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Domain>> OpenVerbsDomain(EventLoop& loop,
                                                        const std::shared_ptr<Verbs>& verbs,
                                                        PKeysOfPort p_keys,
                                                        List<VerbsObserver>& observers) {
  ibv_pd* const pd = verbs->AllocatePd();
  if (pd == nullptr) return SystemError(errno, "cannot allocate a protection domain");
  return std::make_unique<VerbsDomain>(
      loop, *verbs,
      std::shared_ptr<ibv_pd>(pd, [verbs](ibv_pd* done) { verbs->DeallocatePd(done); }),
      std::move(p_keys), observers);
}

}  // namespace madrigal::internal
