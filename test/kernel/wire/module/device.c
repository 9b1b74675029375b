/* Registers the device, with the objects that the core demands but that hold nothing here. */
#include <linux/module.h>

#include "wire.h"

#define RXE_VERBS_ABI 2

/* The core allocates these, and insists on a structure around its own. */
struct wire_pd {
	struct ib_pd ib;
};

struct wire_context {
	struct ib_ucontext ib;
};

static int alloc_ucontext(struct ib_ucontext *context, struct ib_udata *user)
{
	return 0;
}

static void end_ucontext(struct ib_ucontext *context)
{
}

static int keep_pd(struct ib_pd *pd, struct ib_udata *user)
{
	return 0;
}

static int change_group(struct ib_qp *qp, union ib_gid *group, u16 lid)
{
	return 0;
}

static struct ib_mr *get_dma_mr(struct ib_pd *pd, int access)
{
	return kzalloc(sizeof(struct ib_mr), GFP_KERNEL) ?: ERR_PTR(-ENOMEM);
}

static struct ib_mr *reg_user_mr(struct ib_pd *pd, u64 start, u64 size, u64 address, int access,
				 struct ib_udata *user)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static int dereg_mr(struct ib_mr *mr, struct ib_udata *user)
{
	kfree(mr);
	return 0;
}

static const struct ib_device_ops device_ops = {
	.owner = THIS_MODULE,
	/* libibverbs then picks its rxe provider, which opens and queries with no data. */
	.driver_id = RDMA_DRIVER_RXE,
	.uverbs_abi_ver = RXE_VERBS_ABI,
	.alloc_pd = keep_pd,
	.dealloc_pd = keep_pd,
	.get_dma_mr = get_dma_mr,
	.reg_user_mr = reg_user_mr,
	.dereg_mr = dereg_mr,
	.attach_mcast = change_group,
	.detach_mcast = change_group,
	INIT_RDMA_OBJ_SIZE(ib_pd, wire_pd, ib),
};

/* With disassociate_ucontext, removal does not wait for users, and they get DEVICE_FATAL. */
static const struct ib_device_ops verbs_ops = {
	.alloc_ucontext = alloc_ucontext,
	.dealloc_ucontext = end_ucontext,
	.disassociate_ucontext = end_ucontext,
	INIT_RDMA_OBJ_SIZE(ib_ucontext, wire_context, ib),
};

int wire_register(struct wire *wire, const struct wire_device *info)
{
	int error;

	if (wire->registered || info->port_count >= WIRE_PORTS ||
	    !memchr(info->name, 0, sizeof(info->name)))
		return -EINVAL;
	wire->info = *info;
	wire->ib.is_switch = !info->port_count;
	wire->ib.node_type = wire->ib.is_switch ? RDMA_NODE_IB_SWITCH : RDMA_NODE_IB_CA;
	wire->ib.phys_port_cnt = info->port_count ?: 1;
	wire->ib.num_comp_vectors = 1;
	wire->ib.node_guid = info->guid;
	ib_set_device_ops(&wire->ib, &device_ops);
	ib_set_device_ops(&wire->ib, &wire_address_ops);
	ib_set_device_ops(&wire->ib, &wire_firmware_ops);
	ib_set_device_ops(&wire->ib, &wire_queue_ops);
	if (info->has_verbs)
		ib_set_device_ops(&wire->ib, &verbs_ops);
	error = ib_register_device(&wire->ib, info->name, NULL);
	wire->registered = !error;
	return error;
}
