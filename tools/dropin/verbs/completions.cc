// Completion channels, and completion queues in both their forms.

#include "madrigal/tools/dropin/verbs/context.h"

namespace madrigal::verbs {
namespace {

using transport::CompletionQueue;

int PollOne(ibv_cq_ex* cq, bool may_progress) {
  CompletionQueue& queue = CompletionQueue::Of(cq);
  const int count = AdapterOf(cq).Poll(queue, {&queue.current, 1}, may_progress);
  if (count <= 0) return count == 0 ? ENOENT : -count;
  cq->status = queue.current.status;
  cq->wr_id = queue.current.wr_id;
  return 0;
}

// The CQ is the caller's from a start that succeeds until the end.
int StartPoll(ibv_cq_ex* cq, ibv_poll_cq_attr* attributes) {
  if (attributes != nullptr && attributes->comp_mask != 0) return EINVAL;
  pthread_mutex_lock(&cq->mutex);
  const int error_number = PollOne(cq, /*may_progress=*/true);
  if (error_number != 0) pthread_mutex_unlock(&cq->mutex);
  return error_number;
}

template <typename Result, auto kMember>
Result ReadCurrent(ibv_cq_ex* cq) {
  return CompletionQueue::Of(cq).current.*kMember;
}

ibv_cq_ex* CreateCqEx(ibv_context* context, ibv_cq_init_attr_ex* attributes) {
  constexpr uint32_t kKnownFlags =
      IBV_CREATE_CQ_ATTR_SINGLE_THREADED | IBV_CREATE_CQ_ATTR_IGNORE_OVERRUN;
  const uint32_t flags =
      (attributes->comp_mask & IBV_CQ_INIT_ATTR_MASK_FLAGS) != 0 ? attributes->flags : 0;
  if ((attributes->wc_flags & ~uint64_t{IBV_WC_STANDARD_FLAGS}) != 0 ||
      (flags & ~kKnownFlags) != 0 ||
      (attributes->comp_mask & ~uint32_t{IBV_CQ_INIT_ATTR_MASK_FLAGS}) != 0) {
    return transport::Refuse(EOPNOTSUPP);
  }
  ibv_cq* const plain =
      ibv_create_cq(context, static_cast<int>(attributes->cqe), attributes->cq_context,
                    attributes->channel, static_cast<int>(attributes->comp_vector));
  if (plain == nullptr) return nullptr;
  CompletionQueue::Of(plain).ignores_overrun = (flags & IBV_CREATE_CQ_ATTR_IGNORE_OVERRUN) != 0;
  ibv_cq_ex& cq = CompletionQueue::Of(plain).extended;
  cq.start_poll = StartPoll;
  cq.next_poll = [](ibv_cq_ex* polled) { return PollOne(polled, /*may_progress=*/false); };
  cq.end_poll = [](ibv_cq_ex* polled) { pthread_mutex_unlock(&polled->mutex); };
  cq.read_opcode = ReadCurrent<ibv_wc_opcode, &ibv_wc::opcode>;
  cq.read_vendor_err = ReadCurrent<uint32_t, &ibv_wc::vendor_err>;
  cq.read_byte_len = ReadCurrent<uint32_t, &ibv_wc::byte_len>;
  cq.read_imm_data = ReadCurrent<__be32, &ibv_wc::imm_data>;
  cq.read_qp_num = ReadCurrent<uint32_t, &ibv_wc::qp_num>;
  cq.read_src_qp = ReadCurrent<uint32_t, &ibv_wc::src_qp>;
  cq.read_wc_flags = ReadCurrent<unsigned, &ibv_wc::wc_flags>;
  cq.read_slid = ReadCurrent<uint32_t, &ibv_wc::slid>;
  cq.read_sl = ReadCurrent<uint8_t, &ibv_wc::sl>;
  cq.read_dlid_path_bits = ReadCurrent<uint8_t, &ibv_wc::dlid_path_bits>;
  return &cq;
}

}  // namespace

void SetCqOperations(verbs_context& operations) { operations.create_cq_ex = CreateCqEx; }

}  // namespace madrigal::verbs

using madrigal::verbs::AdapterOf;
using madrigal::verbs::CompletionChannel;
using madrigal::verbs::Context;
using madrigal::verbs::Fail;

ibv_comp_channel* ibv_create_comp_channel(ibv_context* context) {
  auto channel = std::make_unique<CompletionChannel>();
  channel->context = context;
  channel->fd = channel->events.descriptor();
  return channel->fd >= 0 ? channel.release() : nullptr;
}

int ibv_destroy_comp_channel(ibv_comp_channel* channel) {
  if (std::atomic_ref(channel->refcnt) > 0) return Fail(EBUSY);
  delete &CompletionChannel::Of(channel);
  return 0;
}

ibv_cq* ibv_create_cq(ibv_context* context, int cqe, void* cq_context, ibv_comp_channel* channel,
                      int comp_vector) {
  if (comp_vector < 0 || comp_vector >= context->num_comp_vectors ||
      (channel != nullptr && channel->context != context)) {
    return madrigal::transport::Refuse(EINVAL);
  }
  ibv_cq* const cq = madrigal::verbs::MakeOrRefuse(
      [&] { return madrigal::transport::Adapter::Of(context).CreateCq(cqe, cq_context); });
  if (cq == nullptr || channel == nullptr) return cq;
  cq->channel = channel;
  ++std::atomic_ref(channel->refcnt);
  return cq;
}

int ibv_resize_cq(ibv_cq* cq, int cqe) {
  try {
    return Fail(AdapterOf(cq).ResizeCq(cq, cqe));
  } catch (const std::bad_alloc&) {
    return Fail(ENOMEM);
  }
}

int ibv_destroy_cq(ibv_cq* cq) {
  if (const int error_number = AdapterOf(cq).CheckUnused(cq)) return Fail(error_number);
  const auto destroy = [cq] {
    return Context::Of(cq->context).async_events().Retire(cq, [cq] {
      return AdapterOf(cq).DestroyCq(cq);
    });
  };
  ibv_comp_channel* const channel = cq->channel;
  if (channel == nullptr) return Fail(destroy());
  const int error_number = CompletionChannel::Of(channel).events.Retire(cq, destroy);
  if (error_number == 0) --std::atomic_ref(channel->refcnt);
  return Fail(error_number);
}

int ibv_get_cq_event(ibv_comp_channel* channel, ibv_cq** cq, void** cq_context) {
  if (AdapterOf(channel).is_inherited()) return errno = EIO, -1;
  ibv_async_event event{};
  if (!CompletionChannel::Of(channel).events.Take(event,
                                                  &Context::Of(channel->context).connection()))
    return -1;
  *cq = event.element.cq;
  *cq_context = event.element.cq->cq_context;
  return 0;
}

void ibv_ack_cq_events(ibv_cq* cq, unsigned nevents) {
  if (cq->channel != nullptr) CompletionChannel::Of(cq->channel).events.Acknowledge(cq, nevents);
}
