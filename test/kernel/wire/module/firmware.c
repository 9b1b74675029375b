/* What a driver would ask its firmware: attributes, and the answers to local SMPs. */
#include <rdma/ib_mad.h>
#include <rdma/ib_smi.h>

#include "wire.h"

static int query_device(struct ib_device *ib, struct ib_device_attr *out, struct ib_udata *user)
{
	*out = (struct ib_device_attr){
		.sys_image_guid = OURS(wire, ib)->info.system_guid,
		.max_qp = 64,
		.max_cq = 64,
		.max_pd = 64,
		.max_mr = 64,
		.max_ah = 65536,
		.max_qp_wr = 16384,
		.max_cqe = 65536,
		.max_send_sge = 32,
		.max_recv_sge = 1,
		.max_mcast_grp = 64,
		.max_pkeys = WIRE_P_KEYS,
	};
	return 0;
}

static int query_port(struct ib_device *ib, u32 number, struct ib_port_attr *out)
{
	struct wire *wire = OURS(wire, ib);
	struct wire_port port;

	LOCKED(port = wire->ports[number]; port.caps |= wire->kernel_caps[number]);
	*out = (struct ib_port_attr){
		.state = port.state,
		.phys_state = port.physical_state,
		.lid = port.lid,
		.lmc = port.lmc,
		.sm_lid = port.sm_lid,
		.sm_sl = port.sm_sl,
		.port_cap_flags = port.caps,
		.active_width = IB_WIDTH_4X,
		.active_speed = IB_SPEED_EDR,
		.subnet_timeout = port.subnet_timeout,
		.pkey_tbl_len = port.p_key_count,
		.gid_tbl_len = 1,
		.max_mtu = IB_MTU_4096,
		.active_mtu = IB_MTU_4096,
		.max_vl_num = 4,
	};
	return 0;
}

static int get_port_immutable(struct ib_device *ib, u32 number, struct ib_port_immutable *out)
{
	struct wire *wire = OURS(wire, ib);

	*out = (struct ib_port_immutable){
		.pkey_tbl_len = wire->ports[number].p_key_count,
		.gid_tbl_len = 1,
		.core_cap_flags = RDMA_CORE_PORT_IBA_IB,
		.max_mad_size = WIRE_MAD,
	};
	if (!wire->info.has_qp0)
		out->core_cap_flags &= ~RDMA_CORE_CAP_IB_SMI;
	if (wire->info.needs_grh)
		out->core_cap_flags |= RDMA_CORE_CAP_IB_GRH_REQUIRED;
	return 0;
}

static int query_gid(struct ib_device *ib, u32 number, int index, union ib_gid *gid)
{
	const struct wire_port *port = &OURS(wire, ib)->ports[number];

	LOCKED(gid->global.subnet_prefix = port->prefix; gid->global.interface_id = port->guid);
	return 0;
}

static int query_pkey(struct ib_device *ib, u32 number, u16 index, u16 *p_key)
{
	const struct wire_port *port = &OURS(wire, ib)->ports[number];

	if (index >= port->p_key_count)
		return -EINVAL;
	*p_key = READ_ONCE(port->p_keys[index]);
	return 0;
}

/* It must not wait for the bridge, whose write() that registers the device may be the caller. */
static int modify_port(struct ib_device *ib, u32 number, int mask, struct ib_port_modify *change)
{
	struct wire *wire = OURS(wire, ib);
	struct wire_frame frame = { .kind = WIRE_CAPS, .port = number };
	u32 *caps = &wire->kernel_caps[number];

	LOCKED(frame.value = *caps =
		       (*caps | change->set_port_cap_mask) & ~change->clr_port_cap_mask);
	return wire_tell_bridge(wire, &frame);
}

static const int results[] = {
	[WIRE_NOT_MINE] = IB_MAD_RESULT_SUCCESS,
	[WIRE_ANSWERED] = IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY,
	[WIRE_SWALLOWED] = IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_CONSUMED,
};

/* Only SMPs of no hops are asked here. The fabric's agent has seen whatever came by the cable. */
static int process_mad(struct ib_device *ib, int options, u32 number, const struct ib_wc *wc,
		       const struct ib_grh *grh, const struct ib_mad *in, struct ib_mad *out,
		       size_t *size, u16 *p_key_index)
{
	struct wire *wire = OURS(wire, ib);
	struct wire_frame frame = { .kind = WIRE_LOCAL, .port = number };
	int result = IB_MAD_RESULT_FAILURE;

	if (!wc) /* sysfs wants counters, also while the device is being registered. */
		return result;
	if (in->mad_hdr.mgmt_class != IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE ||
	    ((const struct ib_smp *)in)->hop_cnt || (in->mad_hdr.method & IB_MGMT_METHOD_RESP))
		return IB_MAD_RESULT_SUCCESS;
	memcpy(frame.packet.mad, in, WIRE_MAD);
	mutex_lock(&wire->asking);
	frame.id = ++wire->last_question;
	if (!wire_tell_bridge(wire, &frame))
		wait_event_killable(wire->changed, wire->closed || wire->answer.id == frame.id);
	LOCKED(frame = wire->answer);
	if (frame.id == wire->last_question) {
		memcpy(out, frame.packet.mad, WIRE_MAD);
		result = results[frame.value];
	}
	mutex_unlock(&wire->asking);
	return result;
}

const struct ib_device_ops wire_firmware_ops = {
	.query_device = query_device,
	.query_port = query_port,
	.query_gid = query_gid,
	.query_pkey = query_pkey,
	.get_port_immutable = get_port_immutable,
	.modify_port = modify_port,
	.process_mad = process_mad,
};
