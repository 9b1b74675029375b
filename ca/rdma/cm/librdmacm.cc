#include "madrigal/ca/rdma/cm/librdmacm.h"

#ifdef MADRIGAL_HAS_LIBRDMACM

#include <dlfcn.h>

#include "madrigal/al/base/status.h"

namespace madrigal::internal {
namespace {

absl::StatusOr<Librdmacm> LoadLibrdmacm() {
  void* const library = dlopen("librdmacm.so.1", RTLD_NOW);
  if (library == nullptr)
    return Error(Code::kFailedPrecondition, "connections need librdmacm: {}", dlerror());
  absl::Status status;
  const auto find = [&]<typename Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(dlsym(library, name));
    if (function == nullptr)
      status = Error(Code::kFailedPrecondition, "this librdmacm is too old to have {}()", name);
  };
  Librdmacm calls{};
  find(calls.create_event_channel, "rdma_create_event_channel");
  find(calls.destroy_event_channel, "rdma_destroy_event_channel");
  find(calls.get_cm_event, "rdma_get_cm_event");
  find(calls.ack_cm_event, "rdma_ack_cm_event");
  find(calls.create_id, "rdma_create_id");
  find(calls.destroy_id, "rdma_destroy_id");
  find(calls.bind_addr, "rdma_bind_addr");
  find(calls.listen, "rdma_listen");
  find(calls.resolve_addr, "rdma_resolve_addr");
  find(calls.resolve_route, "rdma_resolve_route");
  find(calls.connect, "rdma_connect");
  find(calls.accept, "rdma_accept");
  find(calls.establish, "rdma_establish");
  find(calls.reject, "rdma_reject");
  find(calls.disconnect, "rdma_disconnect");
  find(calls.init_qp_attr, "rdma_init_qp_attr");
  RETURN_IF_ERROR(status);
  return calls;
}

}  // namespace

absl::StatusOr<const Librdmacm*> Librdmacm::Load() {
  static const auto& loaded = *new absl::StatusOr<Librdmacm>(LoadLibrdmacm());
  if (!loaded.ok()) return loaded.status();
  return &*loaded;
}

}  // namespace madrigal::internal

#endif
