#include "helpers/writer/draining.h"

#include <unistd.h>

#include "common/format/record.h"
#include "runtime/session/packet.h"

enum {
	HEAD_BYTES = offsetof(struct packet_block, packet),
	MAX_BLOCK_UNITS = 128,
	STRETCH_END_BYTES = 1 + sizeof(uint64_t),
};

_Static_assert(STRETCH_END_BYTES <= HEAD_BYTES, "a packet has room for it in the file");

/* Everything is copied here first, since the process could change it meanwhile. */
static union {
	struct trace_packet packet;
	uint8_t bytes[MAX_BLOCK_UNITS * BUFFERS_UNIT_BYTES];
} copy;

static uint64_t counters[MAX_COUNTERS];

/* One channel's turn in a round. */
struct turn {
	struct drain *drain;
	struct output *output;
	const struct buffers_channel *channel;
	const struct drain_order *order;
	uint32_t counter_count;
	bool has_moved;
};

/* Returns how many there are, without the zeros at their end. */
static uint32_t copy_counters(const struct buffers *buffers, const struct buffers_channel *channel)
{
	uint32_t count = 0;

	for (int level = 0; level < COUNTER_LEVELS; level++) {
		uint32_t unit = channel->counter_blocks[level];

		if (!buffers_hold(buffers, unit, counter_block_units(level)))
			continue;

		const struct counter_block *block = buffers_block(buffers, unit);

		for (uint32_t i = 0; i < counter_block_capacity(level); i++)
			counters[i] = (i < count ? counters[i] : 0) + block->counters[i];
		count = counter_block_capacity(level);
	}
	while (count && !counters[count - 1])
		count--;
	return count;
}

static void mark_as_listed(uint32_t hash)
{
	int fd = numbered_file_open(TRACE_LISTED_PREFIX, hash, O_WRONLY | O_CREAT);

	if (fd >= 0)
		close(fd);
}

static void end_stream(const struct turn *turn, enum trace_packet_state state)
{
	struct drain *drain = turn->drain;

	drain->takes_stream = false;
	if (!drain->file.lock)
		return;

	enum trace_loss loss = stream_file_end(&drain->file, turn->output, state);

	if (loss)
		output_fail(turn->output, loss);
	else if (drain->is_list && state == PACKET_LAST && turn->channel->listed_hash)
		mark_as_listed(turn->channel->listed_hash);
	if (turn->output->settings.last_size && !drain->is_list)
		last_streams_keep(&drain->last, &drain->file);
	else
		stream_file_unlock(&drain->file);
}

static void fail(const struct turn *turn, enum trace_loss loss)
{
	output_fail(turn->output, loss);
	end_stream(turn, PACKET_STOPPED);
}

static bool makes_room(const struct turn *turn, enum trace_loss loss)
{
	return loss == LOSS_MAX_SIZE && turn->output->settings.last_size &&
	       last_streams_evict(turn->output);
}

static enum trace_loss save_counters(const struct turn *turn, uint32_t count)
{
	enum trace_loss loss;

	do
		loss = stream_file_save_counters(&turn->drain->file, turn->output, counters, count);
	while (makes_room(turn, loss));
	return loss;
}

static bool lacks_counter_file(const struct turn *turn)
{
	const struct stream_file *file = &turn->drain->file;

	return file->lock && !file->counter_bytes &&
	       buffers_counters_of(&turn->output->buffers, turn->channel);
}

static enum trace_loss begin_counter_file(const struct turn *turn)
{
	if (!lacks_counter_file(turn))
		return 0;
	__atomic_fetch_add(&turn->output->status->counter_files_claimed, 1, __ATOMIC_RELAXED);
	return save_counters(turn, 0);
}

static enum trace_loss write_copy(const struct turn *turn)
{
	struct drain *drain = turn->drain;
	enum trace_loss loss = begin_counter_file(turn);

	if (loss)
		return loss;
	if (drain->is_placed)
		return stream_file_extend_packet(&drain->file, &copy.packet);
	do
		loss = stream_file_add_packet(&drain->file, turn->output, &copy.packet);
	while (makes_room(turn, loss));
	drain->is_placed = !loss;
	return loss ? loss : begin_counter_file(turn);
}

/* A probe that was under way may have read the clock after the stretch ended. */
static void append_stretch_end(uint64_t ticks)
{
	size_t content = copy.packet.content_bits / 8;
	struct record_cursor cursor = { copy.bytes + sizeof copy.packet, copy.bytes + content,
					copy.packet.begin_ticks };
	struct record record;

	while (cursor.at < cursor.end && !record_read(&cursor, &record))
		continue;
	ticks = MAX(ticks, cursor.ticks);
	copy.bytes[content] = RECORD_STRETCH_END << TRACE_FORM_BITS | FORM_LONG;
	memcpy(copy.bytes + content + 1, &ticks, sizeof ticks);
	copy.packet.content_bits += STRETCH_END_BYTES * 8;
}

static void take_packet(struct turn *turn, const struct trace_packet *packet, bool ends_stretch)
{
	struct drain *drain = turn->drain;
	uint32_t state = packet->state;

	/* The length is final if the state was. */
	__atomic_thread_fence(__ATOMIC_ACQUIRE);

	struct packet_progress progress = packet_read_progress(packet);
	size_t room = (size_t)drain->units * BUFFERS_UNIT_BYTES;
	size_t taken = drain->is_placed ? drain->file.last.content_bits / 8 : sizeof *packet;
	bool is_new = progress.content_bytes > taken;
	enum trace_loss loss = 0;

	if (progress.content_bytes < taken || progress.content_bytes > room - HEAD_BYTES)
		return fail(turn, LOSS_WRITE_ERROR);
	ends_stretch &= state < PACKET_LAST && (is_new || drain->file.lock);
	if (is_new || ends_stretch) {
		memcpy(&copy, packet, progress.content_bytes);
		packet_publish(&copy.packet, progress.content_bytes, progress.calls);
		if (turn->output->settings.last_size && drain->file.offset < BUFFERS_UNIT_BYTES * 2)
			last_streams_link(&drain->last, &copy.packet);
		if (ends_stretch)
			append_stretch_end(turn->order->ticks);
		copy.packet.packet_bits =
			8 * (state == PACKET_OPEN && !ends_stretch
				     ? room
				     : MIN(room,
					   roundup(copy.packet.content_bits / 8 + STRETCH_END_BYTES,
						   MACHINE_PAGE_BYTES)));
		loss = write_copy(turn);
		turn->has_moved = true;
	}
	if (loss)
		fail(turn, loss);
	else if (state >= PACKET_LAST)
		end_stream(turn, state == PACKET_LAST ? PACKET_LAST : PACKET_STOPPED);
}

/* Returns false if there is no such block. */
static bool go_to_block(const struct turn *turn, uint32_t unit)
{
	const struct buffers *buffers = &turn->output->buffers;
	struct drain *drain = turn->drain;
	const struct packet_block *block = buffers_block(buffers, unit);
	uint32_t units = buffers_hold(buffers, unit, 1) ? block->units : 0;

	if (units > MAX_BLOCK_UNITS || !buffers_hold(buffers, unit, units))
		return false;
	if (drain->unit) {
		buffers_let_go(buffers, buffers_block(buffers, drain->unit), drain->units);
		buffers->header->frees++;
	}
	drain->unit = unit;
	drain->units = units;
	drain->is_placed &= block->role == BLOCK_REPLACES;
	if (block->role != BLOCK_BEGINS_STREAM)
		return true;
	end_stream(turn, PACKET_STOPPED);
	drain->is_list = block->control == CONTROL_OF_ANY_STRETCH;
	drain->takes_stream = drain->is_list || block->control == turn->order->control;
	if (drain->takes_stream)
		last_streams_make_room(&drain->last, turn->output);
	return true;
}

static void take_blocks(struct turn *turn)
{
	struct drain *drain = turn->drain;
	const struct drain_order *order = turn->order;

	if (!drain->unit &&
	    !go_to_block(turn, __atomic_load_n(&turn->channel->first_block, __ATOMIC_ACQUIRE)))
		return;
	/* The count only guards against a list that a process has made into a ring. */
	for (uint32_t left = turn->output->buffers.count; left; left--) {
		const struct packet_block *block =
			buffers_block(&turn->output->buffers, drain->unit);
		uint32_t next = __atomic_load_n(&block->next, __ATOMIC_ACQUIRE);
		bool may_wait = order->goal <= DRAIN_COUNTERS_TOO &&
				block->packet.begin_ticks > order->ticks;

		if (drain->takes_stream)
			take_packet(turn, &block->packet,
				    !next && order->goal == DRAIN_END_STRETCH && !drain->is_list);
		if (!go_to_block(turn, next) || may_wait)
			return;
	}
}

bool drain_channel(struct drain *drain, struct output *output,
		   const struct buffers_channel *channel, const struct drain_order *order)
{
	struct turn turn = { drain, output, channel, order, 0, false };
	enum trace_loss loss = 0;

	/* Counts must not be newer than their callers' records. */
	if (order->goal != DRAIN_RECORDS)
		turn.counter_count = copy_counters(&output->buffers, channel);
	take_blocks(&turn);
	if (turn.counter_count && drain->file.counter_bytes)
		loss = save_counters(&turn, turn.counter_count);
	if (loss)
		fail(&turn, loss);
	if (order->goal == DRAIN_END_CHANNEL ||
	    (order->goal == DRAIN_END_STRETCH && !drain->is_list))
		end_stream(&turn, PACKET_LAST);
	stream_file_rest(&drain->file);
	if (order->goal == DRAIN_END_CHANNEL)
		last_streams_unlock(&drain->last);
	return turn.has_moved;
}
