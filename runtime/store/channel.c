#include "runtime/store/channel.h"

#include "runtime/store/process.h"
#include "runtime/sys/clock.h"
#include "runtime/sys/kernel.h"

enum {
	RETRY_NS = 200000,
	PATIENCE_NS = 1000000000, /* with a writer that frees nothing */
};

static bool find_entry(struct channel *channel)
{
	const struct buffers *buffers = &process.buffers;

	for (uint32_t i = 0; !channel->shared && i < buffers->count; i++)
		if (buffers_claim_entry(&buffers->channels[i].owner, channel->owner,
					&buffers->header->channel_count, i))
			channel->shared = &buffers->channels[i];
	return channel->shared;
}

/* Half of the units are kept for small blocks, so that thousands of threads can each have one. */
static uint32_t try_to_claim(struct channel *channel, uint32_t needed, uint32_t *units)
{
	const struct buffers *buffers = &process.buffers;

	if (!find_entry(channel))
		return 0;

	uint32_t unit = *units > needed
				? buffers_claim(buffers, channel->owner, *units, buffers->count / 2)
				: 0;

	if (!unit && (unit = buffers_claim(buffers, channel->owner, needed, buffers->count)))
		*units = needed;
	return unit;
}

static uint32_t wait_for_room(struct channel *channel, uint32_t needed, uint32_t *units)
{
	const struct buffers *buffers = &process.buffers;
	struct buffers_header *header = buffers->header;
	uint32_t frees = header->frees, unit = 0;

	for (int64_t since_ns = clock_host_ns();
	     !unit && buffers_have_writer(buffers) &&
	     !__atomic_load_n(&header->is_exhausted, __ATOMIC_RELAXED);) {
		buffers_wake_writer(buffers);
		kernel_sleep(RETRY_NS);
		unit = try_to_claim(channel, needed, units);
		if (frees != __atomic_load_n(&header->frees, __ATOMIC_RELAXED))
			since_ns = clock_host_ns();
		frees = header->frees;
		if (!unit && clock_host_ns() - since_ns > PATIENCE_NS)
			header->is_exhausted = true;
	}
	return unit;
}

void *channel_claim(struct channel *channel, uint32_t needed, uint32_t *units)
{
	const struct buffers *buffers = &process.buffers;

	if (!channel->owner)
		return NULL;
	/* All threads then come by, and find that the recording is over. */
	if (!buffers_have_writer(buffers)) {
		__atomic_fetch_add(&buffers->header->epoch, BUFFERS_ONE_EPOCH, __ATOMIC_SEQ_CST);
		return NULL;
	}

	uint32_t unit = try_to_claim(channel, needed, units);

	if (!unit && !(unit = wait_for_room(channel, needed, units)))
		return NULL;
	if (unit >= __atomic_load_n(&buffers->header->waking_unit, __ATOMIC_RELAXED))
		buffers_wake_writer(buffers);
	return buffers_block(buffers, unit);
}

void channel_append(struct channel *channel, struct packet_block *block)
{
	__atomic_store_n(channel->last ? &channel->last->next : &channel->shared->first_block,
			 buffers_unit_of(&process.buffers, block), __ATOMIC_RELEASE);
	channel->last = block;
}

void channel_close(struct channel *channel)
{
	if (channel->shared)
		__atomic_store_n(&channel->shared->is_closed, true, __ATOMIC_RELEASE);
}
