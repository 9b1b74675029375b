#include "madrigal/tools/dropin/verbs/context.h"

#include "madrigal/ca/protocol/no_cancel.h"
#include "madrigal/ca/protocol/socket_path.h"

namespace madrigal::verbs {
namespace {

void CallWithoutCancelling(const std::function<void()>& call) {
  const remote::NoCancel no_cancel;
  call();
}

}  // namespace

ibv_context* Context::Open(ibv_device* device) {
  const remote::NoCancel no_cancel;
  auto context = std::make_unique<Context>();
  if (context->async_events_.descriptor() < 0) return nullptr;
  std::string refusal;
  context->connection_ = transport::DaemonAdapter::Open(remote::SocketOfEnvironment().value_or(""),
                                                        remote::CompleteAttachmentName(""),
                                                        *context, CallWithoutCancelling, refusal);
  if (context->connection_ == nullptr) {
    const int error_number = errno;
    if (!refusal.empty()) Complain(refusal);
    context.reset();
    return transport::Refuse(error_number);
  }
  ibv_context& opened = context->connection_->adapter().context();
  opened.device = device;
  // No command goes to a kernel, but programs duplicate that descriptor.
  opened.cmd_fd = opened.async_fd = context.release()->async_events_.descriptor();
  opened.num_comp_vectors = 1;
  opened.abi_compat = __VERBS_ABI_IS_EXTENDED;
  verbs_context& operations = *verbs_get_ctx(&opened);
  operations.sz = sizeof(operations);
  SetQueryOperations(operations);
  SetCqOperations(operations);
  SetQpOperations(operations);
  return &opened;
}

void Context::OnCompletionEvent(ibv_cq& cq) {
  if (cq.channel != nullptr)
    CompletionChannel::Of(cq.channel).events.Push({.element = {.cq = &cq}});
}

}  // namespace madrigal::verbs

using madrigal::verbs::Context;

ibv_context* ibv_open_device(ibv_device* device) { return Context::Open(device); }

// A forked child leaves the context to its parent.
int ibv_close_device(ibv_context* context) {
  const madrigal::remote::NoCancel no_cancel;
  if (!madrigal::transport::Adapter::Of(context).is_inherited()) delete &Context::Of(context);
  return 0;
}

int ibv_get_async_event(ibv_context* context, ibv_async_event* event) {
  if (madrigal::transport::Adapter::Of(context).is_inherited()) return errno = EIO, -1;
  return Context::Of(context).async_events().Take(*event) ? 0 : -1;
}

// A CQ, a QP and an SRQ each begin with their context.
void ibv_ack_async_event(ibv_async_event* event) {
  if (const void* const subject = madrigal::internal::SubjectOf(*event))
    Context::Of(*static_cast<ibv_context* const*>(subject)).async_events().Acknowledge(subject, 1);
}
