/* /dev/ib_wire, through which the bridge reads and writes frames. */
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/poll.h>

#include "wire.h"

DEFINE_SPINLOCK(wire_lock);

int wire_tell_bridge(struct wire *wire, const struct wire_frame *frame)
{
	struct wire_item *item = kmalloc(struct_size(item, frame, 1), GFP_ATOMIC);

	if (!item)
		return -ENOMEM;
	item->frame[0] = *frame;
	wire_put(&wire->outbox, item);
	wake_up(&wire->changed);
	return 0;
}

static int wire_open(struct inode *inode, struct file *file)
{
	struct wire *wire = ib_alloc_device(wire, ib);

	if (!wire)
		return -ENOMEM;
	INIT_LIST_HEAD(&wire->qps);
	INIT_LIST_HEAD(&wire->outbox);
	init_waitqueue_head(&wire->changed);
	mutex_init(&wire->asking);
	file->private_data = wire;
	return 0;
}

static int wire_release(struct inode *inode, struct file *file)
{
	struct wire *wire = file->private_data;

	wire->closed = true;
	wake_up(&wire->changed);
	if (wire->registered)
		ib_unregister_device(&wire->ib);
	wire_empty(&wire->outbox);
	ib_dealloc_device(&wire->ib);
	return 0;
}

/* It never blocks. */
static ssize_t wire_read(struct file *file, char __user *to, size_t size, loff_t *offset)
{
	struct wire *wire = file->private_data;
	struct wire_item *item;
	ssize_t result;

	if (size != sizeof(struct wire_frame))
		return -EINVAL;
	item = wire_take(&wire->outbox);
	if (!item)
		return -EAGAIN;
	result = copy_to_user(to, item->frame, size) ? -EFAULT : size;
	kfree(item);
	return result;
}

static int obey(struct wire *wire, const struct wire_frame *frame)
{
	struct ib_event event = { .device = &wire->ib, .element.port_num = frame->port };

	switch (frame->kind) {
	case WIRE_PORT:
		if (frame->attributes.p_key_count > WIRE_P_KEYS)
			return -EINVAL;
		LOCKED(wire->ports[frame->port] = frame->attributes);
		return 0;
	case WIRE_DEVICE:
		return wire_register(wire, &frame->device);
	case WIRE_EVENT:
		event.event = frame->value;
		if (wire->registered)
			ib_dispatch_event(&event);
		return 0;
	case WIRE_PACKET:
		return wire_receive(wire, frame->port, &frame->packet);
	case WIRE_LOCAL:
		if (frame->value > WIRE_SWALLOWED)
			return -EINVAL;
		LOCKED(wire->answer = *frame);
		wake_up(&wire->changed);
		return 0;
	default:
		return -EINVAL;
	}
}

static ssize_t wire_write(struct file *file, const char __user *from, size_t size, loff_t *offset)
{
	struct wire_frame frame;

	if (size != sizeof(frame) || copy_from_user(&frame, from, size) || frame.port >= WIRE_PORTS)
		return -EINVAL;
	return obey(file->private_data, &frame) ?: size;
}

static __poll_t wire_poll(struct file *file, poll_table *table)
{
	struct wire *wire = file->private_data;

	poll_wait(file, &wire->changed, table);
	return list_empty(&wire->outbox) ? 0 : EPOLLIN;
}

static const struct file_operations file_ops = {
	.owner = THIS_MODULE,
	.open = wire_open,
	.release = wire_release,
	.read = wire_read,
	.write = wire_write,
	.poll = wire_poll,
};

static struct miscdevice node = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "ib_wire",
	.fops = &file_ops,
};
module_misc_device(node);

MODULE_DESCRIPTION("An InfiniBand device whose other side is a process, for tests");
/* The kernel demands a tag. The project has no licence, and this one grants none. */
MODULE_LICENSE("Proprietary");
