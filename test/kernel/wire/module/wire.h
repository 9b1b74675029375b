/*
 * For test guests only. Each open file of /dev/ib_wire is an InfiniBand device whose firmware and
 * cable are the process that holds the file, the bridge. It has the kernel's datagram QPs and no
 * others. This is what the module's files share.
 */
#pragma once

#include <rdma/ib_verbs.h>

#include "frames.h"

/* An entry of any queue: a posted receive, a completion, or a frame for the bridge. */
struct wire_item {
	struct list_head link;
	struct ib_wc wc;
	struct ib_sge buffer;
	struct wire_frame frame[];
};

struct wire {
	struct ib_device ib;
	struct wire_device info;
	struct wire_port ports[WIRE_PORTS];
	u32 kernel_caps[WIRE_PORTS];
	struct list_head qps, outbox;
	wait_queue_head_t changed;
	struct mutex asking; /* One local SMP at a time. */
	struct wire_frame answer;
	u32 last_question, last_qp;
	bool registered, closed;
};

struct wire_ah {
	struct ib_ah ib;
	struct wire_packet header;
};

/* From the core's structure to the one that holds it. */
#define OURS(type, pointer) container_of(pointer, struct type, ib)

/* It guards every list and attribute. */
extern spinlock_t wire_lock;

#define LOCKED(statements)                                                                         \
	do {                                                                                       \
		unsigned long flags;                                                               \
		spin_lock_irqsave(&wire_lock, flags);                                              \
		statements;                                                                        \
		spin_unlock_irqrestore(&wire_lock, flags);                                         \
	} while (0)

static inline void wire_put(struct list_head *queue, struct wire_item *item)
{
	LOCKED(list_add_tail(&item->link, queue));
}

static inline struct wire_item *wire_take(struct list_head *queue)
{
	struct wire_item *item;
	unsigned long flags;

	spin_lock_irqsave(&wire_lock, flags);
	item = list_first_entry_or_null(queue, struct wire_item, link);
	if (item)
		list_del(&item->link);
	spin_unlock_irqrestore(&wire_lock, flags);
	return item;
}

static inline void wire_empty(struct list_head *queue)
{
	while (!list_empty(queue))
		kfree(wire_take(queue));
}

extern const struct ib_device_ops wire_address_ops, wire_firmware_ops, wire_queue_ops;

int wire_register(struct wire *wire, const struct wire_device *info);
int wire_receive(struct wire *wire, u32 port, const struct wire_packet *packet);
int wire_tell_bridge(struct wire *wire, const struct wire_frame *frame);
