/* Address handles. Each holds the headers of the packets that are sent with it. */
#include "wire.h"

static int create_ah(struct ib_ah *ah, struct rdma_ah_init_attr *init, struct ib_udata *user)
{
	const struct rdma_ah_attr *to = init->ah_attr;
	struct wire_packet *header = &OURS(wire_ah, ah)->header;
	struct ib_grh *grh = (struct ib_grh *)header->grh;

	header->remote_lid = rdma_ah_get_dlid(to);
	header->sl = rdma_ah_get_sl(to);
	header->path_bits = rdma_ah_get_path_bits(to);
	header->has_grh = rdma_ah_get_ah_flags(to) & IB_AH_GRH;
	if (header->has_grh) {
		grh->version_tclass_flow =
			htonl(6 << 28 | to->grh.traffic_class << 20 | to->grh.flow_label);
		grh->hop_limit = to->grh.hop_limit;
		grh->dgid = to->grh.dgid;
	}
	return 0;
}

/* ib_mad compares this with a response's source. */
static int query_ah(struct ib_ah *ah, struct rdma_ah_attr *out)
{
	struct wire_packet *header = &OURS(wire_ah, ah)->header;

	out->type = ah->type;
	rdma_ah_set_dlid(out, header->remote_lid);
	rdma_ah_set_sl(out, header->sl);
	rdma_ah_set_path_bits(out, header->path_bits);
	if (header->has_grh)
		rdma_ah_set_grh(out, &((struct ib_grh *)header->grh)->dgid, 0, 0, 0, 0);
	return 0;
}

static int destroy_ah(struct ib_ah *ah, u32 options)
{
	return 0;
}

const struct ib_device_ops wire_address_ops = {
	.create_ah = create_ah,
	.query_ah = query_ah,
	.destroy_ah = destroy_ah,
	INIT_RDMA_OBJ_SIZE(ib_ah, wire_ah, ib),
};
