// What an adapter tells of itself and of its ports. Each call asks the fabric afresh.

#include <endian.h>

#include "madrigal/ca/transport/adapter.h"

namespace madrigal::transport {

int Adapter::Query(remote::VerbsAttributes& attributes) {
  return is_inherited() ? EIO : workshop_.link.Call(remote::QueryVerbs(), attributes);
}

int Adapter::QueryDevice(ibv_device_attr& device) {
  remote::VerbsAttributes all;
  if (const int error_number = Query(all)) return error_number;
  const auto qps_max = static_cast<int>(all.qps_max);
  device = {.node_guid = htobe64(Raw(all.adapter.node_guid)),
            .sys_image_guid = htobe64(Raw(all.adapter.system_image_guid)),
            .max_mr_size = UINT64_MAX,
            .page_size_cap = ~uint64_t{0xFFF},
            .vendor_id = all.vendor_id,
            .vendor_part_id = all.device_id,
            .hw_ver = all.revision,
            .max_qp = qps_max,
            .max_qp_wr = kWorkRequestsMax,
            .device_cap_flags = IBV_DEVICE_BAD_PKEY_CNTR | IBV_DEVICE_CURR_QP_STATE_MOD |
                                IBV_DEVICE_PORT_ACTIVE_EVENT | IBV_DEVICE_SYS_IMAGE_GUID |
                                IBV_DEVICE_RC_RNR_NAK_GEN,
            .max_sge = kSgesMax,
            .max_sge_rd = kSgesMax,
            .max_cq = kOtherObjectsMax,
            .max_cqe = kCqEntriesMax,
            .max_mr = kRegionsMax,
            .max_pd = kOtherObjectsMax,
            .max_qp_rd_atom = kReadsInFlightMax,
            .max_res_rd_atom = kReadsInFlightMax * qps_max,
            .max_qp_init_rd_atom = kReadsInFlightMax,
            .atomic_cap = IBV_ATOMIC_HCA,
            .max_mcast_grp = static_cast<int>(remote::kGroupsPerQpMax) * qps_max,
            .max_mcast_qp_attach = qps_max,
            .max_total_mcast_qp_attach = static_cast<int>(remote::kGroupsPerQpMax) * qps_max,
            .max_ah = kOtherObjectsMax,
            .max_srq = kOtherObjectsMax,
            .max_srq_wr = kWorkRequestsMax,
            .max_srq_sge = kSgesMax,
            .max_pkeys = static_cast<uint16_t>(
                all.adapter.ports.empty() ? 0 : all.adapter.ports[0].p_keys.size()),
            .local_ca_ack_delay = 16,
            .phys_port_cnt = static_cast<uint8_t>(all.ports.size())};
  all.adapter.firmware_version.copy(device.fw_ver, sizeof(device.fw_ver) - 1);
  return 0;
}

int Adapter::QueryPort(uint8_t port, ibv_port_attr& attributes) {
  remote::VerbsAttributes all;
  if (const int error_number = Query(all)) return error_number;
  if (port < 1 || port > all.ports.size()) return EINVAL;
  const v1::PortAttributes& common = all.adapter.ports[port - 1U];
  const remote::VerbsPort& more = all.ports[port - 1U];
  attributes = {.state = static_cast<ibv_port_state>(common.state),
                .max_mtu = static_cast<ibv_mtu>(more.mtu_max),
                .active_mtu = static_cast<ibv_mtu>(more.mtu),
                .gid_tbl_len = std::max<int>(more.guid_capacity, 1),
                .port_cap_flags = common.capability_mask,
                .max_msg_sz = kMessageBytesMax,
                .bad_pkey_cntr = more.p_key_violations,
                .qkey_viol_cntr = more.q_key_violations,
                .pkey_tbl_len = static_cast<uint16_t>(common.p_keys.size()),
                .lid = Raw(common.lid),
                .sm_lid = Raw(common.sm_lid),
                .lmc = common.lmc,
                .max_vl_num = more.vl_capability,
                .sm_sl = common.sm_sl,
                .subnet_timeout = common.subnet_timeout,
                .active_width = more.width,
                // The field ends at NDR, which the kernel reports for XDR too.
                .active_speed = static_cast<uint8_t>(std::min<uint16_t>(more.speed, 128)),
                .phys_state = Raw(common.physical_state),
                .link_layer = IBV_LINK_LAYER_INFINIBAND,
                .port_cap_flags2 = more.capability_mask2};
  return 0;
}

}  // namespace madrigal::transport
