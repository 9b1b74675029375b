// Opening an adapter, and its objects other than QPs.

#include "madrigal/ca/transport/adapter.h"

#include <pthread.h>

#include "madrigal/ca/transport/qp_attributes.h"

namespace madrigal::transport {
namespace {

std::atomic<uint64_t> fork_generation = 0;

uint64_t WatchForForks() {
  [[maybe_unused]] static const int watching =
      pthread_atfork(nullptr, nullptr, [] { ++fork_generation; });
  return fork_generation;
}

size_t& UsersOf(ibv_pd* pd) { return static_cast<ProtectionDomain*>(pd)->users; }

bool IsCqSize(int size) { return size >= 1 && size <= static_cast<int>(kCqEntriesMax); }

void SetOperations(ibv_context_ops& operations) {
  operations.post_send = [](ibv_qp* qp, ibv_send_wr* requests, ibv_send_wr** refused) {
    return Adapter::Of(qp->context).PostSend(QueuePair::Of(qp), requests, refused);
  };
  operations.post_recv = [](ibv_qp* qp, ibv_recv_wr* requests, ibv_recv_wr** refused) {
    return Adapter::Of(qp->context).PostReceive(QueuePair::Of(qp), requests, refused);
  };
  operations.post_srq_recv = [](ibv_srq* srq, ibv_recv_wr* requests, ibv_recv_wr** refused) {
    return Adapter::Of(srq->context)
        .PostReceive(*static_cast<SharedReceiveQueue*>(srq), requests, refused);
  };
  operations.poll_cq = [](ibv_cq* cq, int count, ibv_wc* completions) {
    return Adapter::Of(cq->context)
        .Poll(CompletionQueue::Of(cq), {completions, static_cast<size_t>(std::max(count, 0))});
  };
  operations.req_notify_cq = [](ibv_cq* cq, int solicited_only) {
    return Adapter::Of(cq->context).Arm(CompletionQueue::Of(cq), solicited_only != 0);
  };
}

}  // namespace

Adapter& Adapter::Of(ibv_context* context) {
  return *reinterpret_cast<Head*>(reinterpret_cast<char*>(context) -
                                  offsetof(verbs_context, context))
              ->adapter;
}

std::unique_ptr<Adapter> Adapter::Open(FabricLink& link, internal::VerbsListener& listener,
                                       internal::Descriptor file) {
  remote::VerbsAttributes attributes;
  if (const int error_number = link.Call(remote::QueryVerbs(), attributes))
    return Refuse(error_number);
  std::unique_ptr<remote::BurstRings> rings = remote::BurstRings::Map(file);
  if (rings == nullptr) return nullptr;
  return std::make_unique<Adapter>(Wire(std::move(file), std::move(rings), link), link, listener,
                                   attributes);
}

Adapter::Adapter(Wire wire, FabricLink& link, internal::VerbsListener& listener,
                 const remote::VerbsAttributes& attributes)
    : fork_generation_(WatchForForks()),
      port_count_(attributes.ports.size()),
      // The step is odd, so that 256 adapters in a row have different tags.
      workshop_{std::move(wire), Regions(static_cast<uint8_t>(attributes.serial * 37)), link,
                listener} {
  head_.adapter = this;
  SetOperations(context().ops);
}

bool Adapter::is_inherited() const {
  return fork_generation.load(std::memory_order_relaxed) != fork_generation_;
}

ibv_pd* Adapter::AllocatePd() {
  return Own<ProtectionDomain>([this] {
    return std::make_shared<ProtectionDomain>(ProtectionDomain{{&context(), ++last_handle_}});
  });
}

int Adapter::DeallocatePd(ibv_pd* pd) {
  return Locked(
      [&] { return UsersOf(pd) > 0 ? EBUSY : Disown(static_cast<ProtectionDomain*>(pd)); });
}

ibv_mr* Adapter::RegisterMr(ibv_pd* pd, void* address, size_t length, unsigned access) {
  return RegisterMr(pd, address, length, reinterpret_cast<uintptr_t>(address), access);
}

ibv_mr* Adapter::RegisterMr(ibv_pd* pd, void* address, size_t length, uint64_t iova,
                            unsigned access) {
  if (const int error_number = Regions::Check(address, length, iova, access))
    return Refuse(error_number);
  ibv_mr* mr = nullptr;
  errno = Locked([&] {
    if (has_failed_) return EIO;
    mr = workshop_.regions.Add(*pd, address, length, iova, access);
    if (mr == nullptr) return ENOMEM;
    ++UsersOf(pd);
    return 0;
  });
  return mr;
}

int Adapter::DeregisterMr(ibv_mr* mr) {
  return Locked([&] {
    --UsersOf(mr->pd);
    workshop_.regions.Remove(*mr);
    return 0;
  });
}

ibv_ah* Adapter::CreateAh(ibv_pd* pd, ibv_ah_attr& attributes) {
  if (const int error_number = CheckAddress(attributes, port_count_)) return Refuse(error_number);
  return Own<AddressHandle>([&] {
    ++UsersOf(pd);
    return std::make_shared<AddressHandle>(
        AddressHandle{{&context(), pd, ++last_handle_}, attributes});
  });
}

int Adapter::DestroyAh(ibv_ah* ah) {
  return Locked([&] {
    --UsersOf(ah->pd);
    return Disown(static_cast<AddressHandle*>(ah));
  });
}

ibv_cq* Adapter::CreateCq(int size, void* context) {
  if (!IsCqSize(size)) return Refuse(EINVAL);
  auto* const made = Own<CompletionQueue>([&] {
    auto cq = std::make_shared<CompletionQueue>(listener(), static_cast<uint32_t>(size), overruns_);
    cq->plain.context = &this->context();
    cq->plain.cq_context = context;
    cq->plain.handle = ++last_handle_;
    return cq;
  });
  return made != nullptr ? &made->plain : nullptr;
}

int Adapter::ResizeCq(ibv_cq* cq, int size) {
  return Locked([&] {
    return IsCqSize(size) && CompletionQueue::Of(cq).Resize(static_cast<uint32_t>(size)) ? 0
                                                                                         : EINVAL;
  });
}

int Adapter::DestroyCq(ibv_cq* cq) {
  const CompletionQueue& queue = CompletionQueue::Of(cq);
  return Locked([&] { return queue.users > 0 ? EBUSY : Disown(&queue); });
}

ibv_srq* Adapter::CreateSrq(ibv_pd* pd, ibv_srq_init_attr& attributes) {
  ibv_srq_attr& sizes = attributes.attr;
  if (sizes.max_wr > kWorkRequestsMax || sizes.max_sge > kSgesMax) return Refuse(EINVAL);
  sizes.max_wr = std::max(sizes.max_wr, 1U);
  sizes.max_sge = std::max(sizes.max_sge, 1U);
  return Own<SharedReceiveQueue>([&] {
    auto srq = std::make_shared<SharedReceiveQueue>(sizes);
    srq->context = &context();
    srq->srq_context = attributes.srq_context;
    srq->pd = pd;
    srq->handle = ++last_handle_;
    ++UsersOf(pd);
    return srq;
  });
}

int Adapter::ModifySrq(ibv_srq* srq, ibv_srq_attr& attributes, int mask) {
  auto& shared = *static_cast<SharedReceiveQueue*>(srq);
  if ((mask & IBV_SRQ_MAX_WR) != 0) return EOPNOTSUPP;
  if ((mask & IBV_SRQ_LIMIT) == 0) return 0;
  if (attributes.srq_limit > shared.queue.depth()) return EINVAL;
  return Locked([&] {
    shared.limit = attributes.srq_limit;
    return 0;
  });
}

int Adapter::QuerySrq(ibv_srq* srq, ibv_srq_attr& attributes) {
  const auto& shared = *static_cast<SharedReceiveQueue*>(srq);
  return Locked([&] {
    attributes = {shared.queue.depth(), shared.queue.sges_max(), shared.limit};
    return 0;
  });
}

int Adapter::DestroySrq(ibv_srq* srq) {
  const auto& shared = *static_cast<SharedReceiveQueue*>(srq);
  return Locked([&] {
    if (shared.users > 0) return EBUSY;
    --UsersOf(srq->pd);
    return Disown(&shared);
  });
}

int Adapter::CheckUnused(ibv_cq* cq) {
  return Locked([&] { return CompletionQueue::Of(cq).users > 0 ? EBUSY : 0; });
}

int Adapter::CheckUnused(ibv_srq* srq) {
  return Locked([&] { return static_cast<SharedReceiveQueue*>(srq)->users > 0 ? EBUSY : 0; });
}

int Adapter::CheckUnused(ibv_qp* qp) {
  return Locked([&] { return QueuePair::Of(qp).groups.empty() ? 0 : EBUSY; });
}

}  // namespace madrigal::transport
