/* Completion queues and queue pairs: packets between the kernel's clients and the bridge. */
#include "wire.h"

#define FIRST_ORDINARY_QP 0x40

struct wire_cq {
	struct ib_cq ib;
	struct list_head done;
	bool armed;
};

struct wire_qp {
	struct ib_qp ib;
	struct list_head link, receives;
	u32 port;
};

static int create_cq(struct ib_cq *cq, const struct ib_cq_init_attr *init, struct ib_udata *user)
{
	INIT_LIST_HEAD(&OURS(wire_cq, cq)->done);
	cq->cqe = init->cqe;
	return user ? -EOPNOTSUPP : 0;
}

static int destroy_cq(struct ib_cq *cq, struct ib_udata *user)
{
	wire_empty(&OURS(wire_cq, cq)->done);
	return 0;
}

static int poll_cq(struct ib_cq *cq, int room, struct ib_wc *out)
{
	struct wire_item *item;
	int count = 0;

	for (; count < room && (item = wire_take(&OURS(wire_cq, cq)->done)); kfree(item))
		out[count++] = item->wc;
	return count;
}

static int req_notify_cq(struct ib_cq *ib, enum ib_cq_notify_flags options)
{
	struct wire_cq *cq = OURS(wire_cq, ib);
	bool missed;

	LOCKED(cq->armed = true; missed = !list_empty(&cq->done));
	return missed && (options & IB_CQ_REPORT_MISSED_EVENTS);
}

static void finish(struct ib_cq *ib, struct wire_item *item)
{
	struct wire_cq *cq = OURS(wire_cq, ib);
	bool armed;

	LOCKED(list_add_tail(&item->link, &cq->done); armed = cq->armed; cq->armed = false);
	if (armed && ib->comp_handler)
		ib->comp_handler(ib, ib->cq_context);
}

static int create_qp(struct ib_qp *ib, struct ib_qp_init_attr *init, struct ib_udata *user)
{
	struct wire *wire = OURS(wire, ib->device);
	struct wire_qp *qp = OURS(wire_qp, ib);
	bool special = init->qp_type == IB_QPT_SMI || init->qp_type == IB_QPT_GSI;

	if (user || (!special && init->qp_type != IB_QPT_UD))
		return -EOPNOTSUPP;
	qp->port = init->port_num;
	INIT_LIST_HEAD(&qp->receives);
	LOCKED(ib->qp_num = special ? init->qp_type : FIRST_ORDINARY_QP + wire->last_qp++;
	       list_add(&qp->link, &wire->qps));
	return 0;
}

/* IPoIB waits for its receives to be flushed. */
static int modify_qp(struct ib_qp *qp, struct ib_qp_attr *to, int mask, struct ib_udata *user)
{
	struct wire_item *item;

	if (mask & IB_QP_PORT)
		OURS(wire_qp, qp)->port = to->port_num;
	if (!(mask & IB_QP_STATE) || to->qp_state != IB_QPS_ERR)
		return 0;
	while ((item = wire_take(&OURS(wire_qp, qp)->receives))) {
		item->wc.status = IB_WC_WR_FLUSH_ERR;
		finish(qp->recv_cq, item);
	}
	return 0;
}

static int destroy_qp(struct ib_qp *qp, struct ib_udata *user)
{
	LOCKED(list_del(&OURS(wire_qp, qp)->link));
	wire_empty(&OURS(wire_qp, qp)->receives);
	return 0;
}

static int post_recv(struct ib_qp *qp, const struct ib_recv_wr *wr, const struct ib_recv_wr **bad)
{
	for (; wr; wr = wr->next) {
		struct wire_item *item = kzalloc(sizeof(*item), GFP_ATOMIC);

		*bad = wr;
		if (!item)
			return -ENOMEM;
		item->wc = (struct ib_wc){ .wr_id = wr->wr_id, .qp = qp, .opcode = IB_WC_RECV };
		item->buffer = wr->sg_list[0];
		wire_put(&OURS(wire_qp, qp)->receives, item);
	}
	return 0;
}

/* With no DMA device, the addresses in a work request are the kernel's own. */
static void gather(const struct ib_send_wr *wr, u8 *mad)
{
	u32 size = 0, part;
	int i;

	for (i = 0; i < wr->num_sge; ++i, size += part) {
		part = min(wr->sg_list[i].length, WIRE_MAD - size);
		memcpy(mad + size, (void *)wr->sg_list[i].addr, part);
	}
}

static int post_send(struct ib_qp *qp, const struct ib_send_wr *wr, const struct ib_send_wr **bad)
{
	for (; wr; wr = wr->next) {
		struct wire_frame frame = {
			.kind = WIRE_PACKET,
			.port = OURS(wire_qp, qp)->port,
			.packet = OURS(wire_ah, ud_wr(wr)->ah)->header,
		};
		struct wire_item *item = kzalloc(sizeof(*item), GFP_ATOMIC);

		frame.packet.local_qp = qp->qp_num;
		frame.packet.remote_qp = ud_wr(wr)->remote_qpn;
		frame.packet.p_key_index = ud_wr(wr)->pkey_index;
		gather(wr, frame.packet.mad);
		*bad = wr;
		if (!item || wire_tell_bridge(OURS(wire, qp->device), &frame)) {
			kfree(item);
			return -ENOMEM;
		}
		item->wc = (struct ib_wc){ .wr_id = wr->wr_id, .qp = qp, .opcode = IB_WC_SEND };
		finish(qp->send_cq, item);
	}
	return 0;
}

/* Only the special QPs last as long as the file, and so are safe to use without the lock. */
static struct wire_qp *find_special_qp(struct wire *wire, u32 port, u32 number)
{
	struct wire_qp *qp, *found = NULL;
	unsigned long flags;

	spin_lock_irqsave(&wire_lock, flags);
	list_for_each_entry(qp, &wire->qps, link) {
		if (qp->port == port && qp->ib.qp_num == number && number <= IB_QPT_GSI)
			found = qp;
	}
	spin_unlock_irqrestore(&wire_lock, flags);
	return found;
}

int wire_receive(struct wire *wire, u32 port, const struct wire_packet *packet)
{
	struct wire_qp *qp = find_special_qp(wire, port, packet->local_qp);
	struct wire_item *item = qp ? wire_take(&qp->receives) : NULL;

	if (!item)
		return -ENOBUFS;
	memcpy((void *)item->buffer.addr, packet->grh, WIRE_GRH);
	memcpy((void *)item->buffer.addr + WIRE_GRH, packet->mad, WIRE_MAD);
	item->wc.byte_len = WIRE_GRH + WIRE_MAD;
	item->wc.wc_flags = packet->has_grh ? IB_WC_GRH : 0;
	item->wc.src_qp = packet->remote_qp;
	item->wc.slid = packet->remote_lid;
	item->wc.sl = packet->sl;
	item->wc.pkey_index = packet->p_key_index;
	item->wc.dlid_path_bits = packet->path_bits;
	item->wc.port_num = packet->arrival_port;
	finish(qp->ib.recv_cq, item);
	return 0;
}

const struct ib_device_ops wire_queue_ops = {
	.create_cq = create_cq,
	.destroy_cq = destroy_cq,
	.poll_cq = poll_cq,
	.req_notify_cq = req_notify_cq,
	.create_qp = create_qp,
	.modify_qp = modify_qp,
	.destroy_qp = destroy_qp,
	.post_send = post_send,
	.post_recv = post_recv,
	INIT_RDMA_OBJ_SIZE(ib_cq, wire_cq, ib),
	INIT_RDMA_OBJ_SIZE(ib_qp, wire_qp, ib),
};
