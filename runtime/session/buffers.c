#include "runtime/session/buffers.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/shm.h>

#include "runtime/sys/clock.h"
#include "runtime/sys/kernel.h"

enum {
	LIVENESS_CHECK_NS = 10000000
};

static void lay_out(struct buffers *buffers, char *base, size_t bytes)
{
	const size_t tables_at = BUFFERS_HEADER_AT + BUFFERS_UNIT_BYTES;
	const size_t entry_bytes =
		sizeof *buffers->processes + sizeof *buffers->channels + sizeof *buffers->owners;
	uint32_t count = (bytes - tables_at) / (entry_bytes + BUFFERS_UNIT_BYTES);

	_Static_assert(sizeof *buffers->header <= BUFFERS_UNIT_BYTES, "the header takes one unit");
	*buffers = (struct buffers){ (void *)(base + BUFFERS_HEADER_AT), (uint8_t *)base,
				     (void *)(base + tables_at), .count = count, .bytes = bytes };
	buffers->channels = (void *)(buffers->processes + count);
	buffers->owners = (void *)(buffers->channels + count);
	buffers->units = base + bytes - (size_t)count * BUFFERS_UNIT_BYTES;
}

long buffers_map(struct buffers *buffers, int id, size_t bytes)
{
	long base = kernel_call(SYS_shmat, id);

	if (base < 0)
		return base;
	lay_out(buffers, (char *)base, bytes);
	kernel_call(SYS_madvise, base, bytes, MADV_DONTDUMP);
	kernel_call(SYS_madvise, base, bytes, MADV_NOHUGEPAGE);
	return 0;
}

long buffers_join(struct buffers *buffers, const struct ctrace_segment *address)
{
	struct shmid_ds segment = { 0 };
	long result = kernel_call(SYS_shmctl, address->id, IPC_STAT, &segment);

	if (!result && segment.shm_segsz != address->bytes)
		result = -EIDRM;
	if (result || (result = buffers_map(buffers, address->id, address->bytes)))
		return result;
	buffers->segment = *address;

	bool is_ours = buffers->header->token == address->token;

	if (is_ours && buffers_have_writer(buffers))
		return 0;
	/* Its processes would otherwise notice only when they next need room. */
	if (is_ours && control_state(buffers->header->control) != BUFFERS_ABSENT)
		buffers_set_state(buffers, BUFFERS_ABSENT);
	buffers_unmap(buffers);
	return -EIDRM;
}

void buffers_move(struct buffers *buffers, void *base)
{
	struct ctrace_segment segment = buffers->segment;

	if (kernel_call(SYS_mremap, buffers->gate, buffers->bytes, buffers->bytes,
			MREMAP_MAYMOVE | MREMAP_FIXED, base) == (long)base)
		lay_out(buffers, base, buffers->bytes);
	buffers->segment = segment;
}

void buffers_unmap(struct buffers *buffers)
{
	if (buffers->header)
		kernel_call(SYS_shmdt, buffers->gate);
	*buffers = (struct buffers){ 0 };
}

bool buffers_claim_entry(uint32_t *word, uint32_t value, uint32_t *count, uint32_t index)
{
	uint32_t covered = __atomic_load_n(count, __ATOMIC_RELAXED);

	if (__atomic_load_n(word, __ATOMIC_RELAXED))
		return false;
	while (covered <= index && !__atomic_compare_exchange_n(count, &covered, index + 1, true,
								__ATOMIC_SEQ_CST, __ATOMIC_RELAXED))
		continue;
	return __atomic_compare_exchange_n(word, &(uint32_t){ 0 }, value, false, __ATOMIC_ACQUIRE,
					   __ATOMIC_RELAXED);
}

/* Returns how many it has taken. */
static uint32_t take_units(uint32_t *owners, uint32_t owner, uint32_t units)
{
	uint32_t taken = 0;

	while (taken < units &&
	       __atomic_compare_exchange_n(&owners[taken], &(uint32_t){ 0 }, owner, false,
					   __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
		taken++;
	return taken;
}

/* The lowest are taken first, so that few pages are ever used, and those stay in the cache. */
uint32_t buffers_claim(const struct buffers *buffers, uint32_t owner, uint32_t units, uint32_t end)
{
	for (uint32_t unit = 1, free = 0; unit < end; unit++) {
		free = __atomic_load_n(&buffers->owners[unit], __ATOMIC_RELAXED) ? 0 : free + 1;
		if (free < units)
			continue;

		uint32_t first = unit + 1 - units;
		uint32_t taken = take_units(&buffers->owners[first], owner, units);

		if (taken == units)
			return first;
		buffers_free(buffers, first, taken);
		free = 0;
	}
	return 0;
}

void buffers_free(const struct buffers *buffers, uint32_t unit, uint32_t units)
{
	while (units--)
		__atomic_store_n(&buffers->owners[unit + units], 0, __ATOMIC_RELEASE);
}

void buffers_let_go(const struct buffers *buffers, struct packet_block *block, uint32_t units)
{
	if (__atomic_sub_fetch(&block->holders, 1, __ATOMIC_ACQ_REL) == 0)
		buffers_free(buffers, buffers_unit_of(buffers, block), units);
}

struct counter_block *buffers_counters_of(const struct buffers *buffers,
					  const struct buffers_channel *channel)
{
	for (int level = COUNTER_LEVELS; level--;) {
		uint32_t unit = __atomic_load_n(&channel->counter_blocks[level], __ATOMIC_SEQ_CST);

		if (buffers_hold(buffers, unit, counter_block_units(level)))
			return buffers_block(buffers, unit);
	}
	return NULL;
}

bool buffers_have_writer(const struct buffers *buffers)
{
	return __atomic_load_n(&buffers->header->writer_tid, __ATOMIC_RELAXED) & FUTEX_TID_MASK;
}

static uint32_t ask(struct buffers_header *header)
{
	uint32_t ticket = __atomic_add_fetch(&header->asked, 1, __ATOMIC_SEQ_CST);

	kernel_wake_all(&header->asked);
	return ticket;
}

void buffers_wake_writer(const struct buffers *buffers)
{
	struct buffers_header *header = buffers->header;

	if (__atomic_load_n(&header->asked, __ATOMIC_RELAXED) ==
	    __atomic_load_n(&header->answered, __ATOMIC_RELAXED))
		ask(header);
}

static bool await_answer(const struct buffers *buffers, const uint32_t *answer, uint32_t ticket,
			 uint64_t timeout_ns)
{
	int64_t end_ns = clock_host_ns() + (int64_t)timeout_ns;

	for (;;) {
		uint32_t seen = __atomic_load_n(answer, __ATOMIC_ACQUIRE);
		int64_t left_ns = end_ns - clock_host_ns();

		if ((int32_t)(seen - ticket) >= 0)
			return true;
		if (left_ns <= 0 || !buffers_have_writer(buffers))
			return false;
		kernel_wait(answer, seen, MIN(left_ns, LIVENESS_CHECK_NS));
	}
}

bool buffers_await_round(const struct buffers *buffers, uint64_t timeout_ns)
{
	return await_answer(buffers, &buffers->header->answered, ask(buffers->header), timeout_ns);
}

bool buffers_await_flush(const struct buffers *buffers, uint64_t timeout_ns)
{
	struct buffers_header *header = buffers->header;
	uint32_t ticket = __atomic_add_fetch(&header->flushes_asked, 1, __ATOMIC_SEQ_CST);

	ask(header);
	return await_answer(buffers, &header->flushed, ticket, timeout_ns);
}

/*
 * The gate is open whenever a thread may begin a stream. It also stays open once the recording is
 * over, so that each process comes by to let go of the buffers.
 */
void buffers_set_state(const struct buffers *buffers, enum buffers_state state)
{
	struct buffers_header *header = buffers->header;
	uint32_t changes = header->control / BUFFERS_STATES + 1;

	__atomic_store_n(buffers->gate, 1, __ATOMIC_SEQ_CST);
	__atomic_store_n(&header->control, changes * BUFFERS_STATES + state, __ATOMIC_SEQ_CST);
	__atomic_fetch_add(&header->epoch, BUFFERS_ONE_EPOCH, __ATOMIC_SEQ_CST);
	/* Probes that count read nothing else. */
	for (uint32_t i = 0; i < MIN(header->channel_count, buffers->count); i++) {
		struct counter_block *block = buffers_counters_of(buffers, &buffers->channels[i]);

		if (block)
			__atomic_store_n(&block->limit, 0, __ATOMIC_SEQ_CST);
	}
	__atomic_store_n(buffers->gate, state != BUFFERS_PAUSED, __ATOMIC_SEQ_CST);
}

void buffers_lose(const struct buffers *buffers, uint32_t losses)
{
	struct buffers_header *header = buffers->header;

	if (losses & LOSSES_THAT_STOP)
		__atomic_compare_exchange_n(&header->first_stop_ticks, &(uint64_t){ 0 },
					    clock_ticks(), false, __ATOMIC_RELAXED,
					    __ATOMIC_RELAXED);
	__atomic_fetch_or(&header->losses, losses, __ATOMIC_RELEASE);
}
