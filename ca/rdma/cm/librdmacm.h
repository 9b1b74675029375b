// librdmacm is loaded when it is first needed, so that a program which makes no connection needs it
// neither to build nor to run.
#pragma once

#if __has_include(<rdma/rdma_cma.h>)
#define MADRIGAL_HAS_LIBRDMACM

#include <rdma/rdma_cma.h>

#include <absl/status/statusor.h>

namespace madrigal::internal {

struct Librdmacm {
  static absl::StatusOr<const Librdmacm*> Load();

  decltype(&rdma_create_event_channel) create_event_channel;
  decltype(&rdma_destroy_event_channel) destroy_event_channel;
  decltype(&rdma_get_cm_event) get_cm_event;
  decltype(&rdma_ack_cm_event) ack_cm_event;
  decltype(&rdma_create_id) create_id;
  decltype(&rdma_destroy_id) destroy_id;
  decltype(&rdma_bind_addr) bind_addr;
  decltype(&rdma_listen) listen;
  decltype(&rdma_resolve_addr) resolve_addr;
  decltype(&rdma_resolve_route) resolve_route;
  decltype(&rdma_connect) connect;
  decltype(&rdma_accept) accept;
  decltype(&rdma_establish) establish;
  decltype(&rdma_reject) reject;
  decltype(&rdma_disconnect) disconnect;
  decltype(&rdma_init_qp_attr) init_qp_attr;
};

}  // namespace madrigal::internal

#endif
