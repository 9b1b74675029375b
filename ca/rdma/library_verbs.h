// The verbs of libibverbs itself, and the loop's reading of their events.
#pragma once

#include "madrigal/al/internal/event_loop.h"
#include "madrigal/al/provider/verbs.h"

namespace madrigal::internal {

// It does not use the loop, so any thread may let go of it.
class LibraryVerbs final : public Verbs {
 public:
  // Null if libibverbs cannot open the adapter.
  static std::shared_ptr<LibraryVerbs> Open(const std::string& name);
  explicit LibraryVerbs(ibv_context* context)
      : context_(context), channel_(ibv_create_comp_channel(context)) {}
  LibraryVerbs(const LibraryVerbs&) = delete;
  LibraryVerbs& operator=(const LibraryVerbs&) = delete;
  ~LibraryVerbs() override;

  ibv_context* context() const { return context_; }
  ibv_comp_channel* channel() const { return channel_; }

  int QueryDevice(ibv_device_attr& attributes) override {
    return ibv_query_device(context_, &attributes);
  }
  int QueryPort(uint8_t port, ibv_port_attr& attributes) override {
    return ibv_query_port(context_, port, &attributes);
  }

  ibv_pd* AllocatePd() override { return ibv_alloc_pd(context_); }
  int DeallocatePd(ibv_pd* pd) override { return ibv_dealloc_pd(pd); }
  ibv_mr* RegisterMr(ibv_pd* pd, void* address, size_t length, unsigned access) override {
    return ibv_reg_mr(pd, address, length, access);
  }
  int DeregisterMr(ibv_mr* mr) override { return ibv_dereg_mr(mr); }
  ibv_ah* CreateAh(ibv_pd* pd, ibv_ah_attr& attributes) override {
    return ibv_create_ah(pd, &attributes);
  }
  int DestroyAh(ibv_ah* ah) override { return ibv_destroy_ah(ah); }

  ibv_cq* CreateCq(int size, void* context) override {
    return ibv_create_cq(context_, size, context, channel_, 0);
  }
  int DestroyCq(ibv_cq* cq) override { return ibv_destroy_cq(cq); }

  ibv_srq* CreateSrq(ibv_pd* pd, ibv_srq_init_attr& attributes) override {
    return ibv_create_srq(pd, &attributes);
  }
  int ModifySrq(ibv_srq* srq, ibv_srq_attr& attributes, int mask) override {
    return ibv_modify_srq(srq, &attributes, mask);
  }
  int DestroySrq(ibv_srq* srq) override { return ibv_destroy_srq(srq); }

  ibv_qp* CreateQp(ibv_pd* pd, ibv_qp_init_attr& attributes) override {
    return ibv_create_qp(pd, &attributes);
  }
  int ModifyQp(ibv_qp* qp, ibv_qp_attr& attributes, int mask) override {
    return ibv_modify_qp(qp, &attributes, mask);
  }
  int QueryQp(ibv_qp* qp, ibv_qp_attr& attributes, int mask, ibv_qp_init_attr& initial) override {
    return ibv_query_qp(qp, &attributes, mask, &initial);
  }
  int DestroyQp(ibv_qp* qp) override { return ibv_destroy_qp(qp); }
  int AttachMulticast(ibv_qp* qp, const ibv_gid& group, uint16_t lid) override {
    return ibv_attach_mcast(qp, &group, lid);
  }
  int DetachMulticast(ibv_qp* qp, const ibv_gid& group, uint16_t lid) override {
    return ibv_detach_mcast(qp, &group, lid);
  }

 private:
  ibv_context* const context_;
  ibv_comp_channel* const channel_;
};

// Tells a listener of a context's events, from the loop's tasks. An asynchronous event is
// acknowledged only afterwards, so destroying its QP or CQ in the listener would wait for ever.
class VerbsEventReader {
 public:
  // Null if libibverbs cannot open the adapter.
  static std::unique_ptr<VerbsEventReader> Open(EventLoop& loop, const std::string& name,
                                                VerbsListener& listener);
  VerbsEventReader(EventLoop& loop, std::shared_ptr<LibraryVerbs> verbs, VerbsListener& listener)
      : loop_(loop), verbs_(std::move(verbs)), listener_(listener) {}
  ~VerbsEventReader();

  const std::shared_ptr<LibraryVerbs>& verbs() const { return verbs_; }

 private:
  void ReadAsyncEvents();
  void ReadCompletionEvents();

  EventLoop& loop_;
  const std::shared_ptr<LibraryVerbs> verbs_;
  VerbsListener& listener_;
  Task read_async_events_{[this] { ReadAsyncEvents(); }};
  Task read_completion_events_{[this] { ReadCompletionEvents(); }};
};

}  // namespace madrigal::internal
