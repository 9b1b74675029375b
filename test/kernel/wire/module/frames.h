/* What the module and the bridge say to each other: one frame for each read() or write(). */
#pragma once

#include <linux/types.h>

/* NOLINTBEGIN(readability-identifier-naming): these are the kernel's habits. */

#define WIRE_PORTS 3 /* 0 for a switch; 1 and 2 for an adapter. */
#define WIRE_P_KEYS 128
#define WIRE_MAD 256
#define WIRE_GRH 40

enum wire_kind {
	WIRE_PORT = 1, /* To the module: a port's attributes. They must come before WIRE_DEVICE. */
	WIRE_DEVICE, /* To the module: register the device. Closing the file removes it. */
	WIRE_EVENT, /* To the module: raise the ib_event_type in `value`. */
	WIRE_PACKET, /* Both ways. ENOBUFS if the QP has no receive posted. */
	WIRE_LOCAL, /* Both ways: an SMP for the port's own agent, and its answer with that `id`. */
	WIRE_CAPS, /* To the bridge: `value` has the capability bits that the kernel wants set. */
};

/* The `value` of an answer to WIRE_LOCAL. */
enum wire_verdict {
	WIRE_NOT_MINE,
	WIRE_ANSWERED,
	WIRE_SWALLOWED,
};

struct wire_port {
	__be64 prefix, guid;
	__u32 caps;
	__u16 lid, sm_lid, p_key_count, p_keys[WIRE_P_KEYS];
	__u8 state, physical_state, lmc, sm_sl, subnet_timeout;
};

struct wire_device {
	char name[32];
	__be64 guid, system_guid;
	__u8 port_count; /* 0 for a switch. */
	__u8 has_qp0, has_verbs, needs_grh;
};

struct wire_packet {
	__u32 local_qp, remote_qp;
	__u16 remote_lid, p_key_index;
	__u8 sl, path_bits, arrival_port, has_grh;
	__u8 grh[WIRE_GRH], mad[WIRE_MAD];
};

struct wire_frame {
	__u32 kind, port, id, value;
	union {
		struct wire_port attributes;
		struct wire_device device;
		struct wire_packet packet;
	};
};

/* NOLINTEND(readability-identifier-naming) */
