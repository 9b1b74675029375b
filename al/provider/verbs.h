// An adapter's queue pairs, completion queues and memory, in the terms of libibverbs.
//
// Each call does what its namesake there does, and reports a failure in the same way: by a null
// pointer and errno, or by returning an error number. Posting, polling and arming are not here,
// since libibverbs does those by inline functions, which work on the objects of every provider. Any
// thread may make them at any time.
//
// The libraries that stock programs load use this too, so it needs no Abseil.
#pragma once

#include <string>

#include <infiniband/verbs.h>

namespace madrigal::internal {

// The CQ, QP or SRQ that an event is about, or null.
inline const void* SubjectOf(const ibv_async_event& event) {
  switch (event.event_type) {
    case IBV_EVENT_CQ_ERR:
      return event.element.cq;
    case IBV_EVENT_QP_FATAL:
    case IBV_EVENT_QP_REQ_ERR:
    case IBV_EVENT_QP_ACCESS_ERR:
    case IBV_EVENT_COMM_EST:
    case IBV_EVENT_SQ_DRAINED:
    case IBV_EVENT_PATH_MIG:
    case IBV_EVENT_PATH_MIG_ERR:
    case IBV_EVENT_QP_LAST_WQE_REACHED:
      return event.element.qp;
    case IBV_EVENT_SRQ_ERR:
    case IBV_EVENT_SRQ_LIMIT_REACHED:
      return event.element.srq;
    default:
      return nullptr;
  }
}

// It may be called from any thread, also from inside a call to the adapter, and must not call the
// adapter. It hears nothing of an object once that has been destroyed.
class VerbsListener {
 public:
  virtual void OnCompletionEvent(ibv_cq& cq) = 0;
  virtual void OnAsyncEvent(const ibv_async_event& event) = 0;

 protected:
  ~VerbsListener() = default;
};

// One open context, which outlives its objects.
class Verbs {
 public:
  virtual ~Verbs() = default;

  virtual int QueryDevice(ibv_device_attr& attributes) = 0;
  virtual int QueryPort(uint8_t port, ibv_port_attr& attributes) = 0;

  virtual ibv_pd* AllocatePd() = 0;
  virtual int DeallocatePd(ibv_pd* pd) = 0;
  virtual ibv_mr* RegisterMr(ibv_pd* pd, void* address, size_t length, unsigned access) = 0;
  virtual int DeregisterMr(ibv_mr* mr) = 0;
  virtual ibv_ah* CreateAh(ibv_pd* pd, ibv_ah_attr& attributes) = 0;
  virtual int DestroyAh(ibv_ah* ah) = 0;

  // Its completion events go to the listener.
  virtual ibv_cq* CreateCq(int size, void* context) = 0;
  virtual int DestroyCq(ibv_cq* cq) = 0;

  virtual ibv_srq* CreateSrq(ibv_pd* pd, ibv_srq_init_attr& attributes) = 0;
  virtual int ModifySrq(ibv_srq* srq, ibv_srq_attr& attributes, int mask) = 0;
  virtual int DestroySrq(ibv_srq* srq) = 0;

  virtual ibv_qp* CreateQp(ibv_pd* pd, ibv_qp_init_attr& attributes) = 0;
  virtual int ModifyQp(ibv_qp* qp, ibv_qp_attr& attributes, int mask) = 0;
  virtual int QueryQp(ibv_qp* qp, ibv_qp_attr& attributes, int mask, ibv_qp_init_attr& initial) = 0;
  virtual int DestroyQp(ibv_qp* qp) = 0;
  virtual int AttachMulticast(ibv_qp* qp, const ibv_gid& group, uint16_t lid) = 0;
  virtual int DetachMulticast(ibv_qp* qp, const ibv_gid& group, uint16_t lid) = 0;

  // Why the fabric refused the latest call that failed, where an error number cannot say it. It is
  // given once.
  virtual std::string TakeRefusal() { return {}; }
};

}  // namespace madrigal::internal
