#include "runtime/calls/commit.h"

#include "runtime/session/packet.h"
#include "runtime/sys/kernel.h"

/* If a handler jumps away, its decoy is never freed. After this many, every probe is masked. */
enum {
	MAX_DECOYS_LEFT = 64
};

typedef uint64_t unaligned_word __attribute__((aligned(1), may_alias));

static void signal_fence(void)
{
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
}

static bool store_and_advance(struct recorder *recorder, uint64_t from, uint64_t to,
			      const unaligned_word *records, size_t bytes, struct open_call *slots,
			      const struct open_call *calls, size_t count)
{
	struct trace_packet *packet = recorder->streams[STREAM_MAIN].packet;
	unaligned_word *room = (unaligned_word *)((char *)packet + position_bytes(from));

	signal_fence();
	if (recorder->position != from)
		return false;
	signal_fence();
	for (size_t i = 0; i * sizeof *room < bytes; i++)
		room[i] = records[i];
	/* Stores whole words, since a signal handler may read the slot meanwhile. */
	for (size_t i = 0; i < count * sizeof *calls / sizeof *room; i++)
		((volatile unaligned_word *)slots)[i] = ((const unaligned_word *)calls)[i];
	signal_fence();
	if (!machine_replace(&recorder->position, from, to))
		return false;
	packet_publish(packet, position_bytes(to), position_calls(to));
	return true;
}

bool commit_all(struct recorder *recorder, uint64_t from, uint64_t to, const void *records,
		size_t bytes, struct open_call *slots, const struct open_call *calls, size_t count)
{
	/* The plan's address identifies this commit: no other running commit has the same one. */
	uint64_t self = (uintptr_t)records;

	if (!machine_replace(&recorder->commit.running, 0, self))
		return false;
	signal_fence();

	bool done = store_and_advance(recorder, from, to, records, bytes, slots, calls, count);

	signal_fence();
	if (!machine_replace(&recorder->commit.running, self, 0))
		machine_replace(&recorder->commit.decoy_user, self, 0);
	return done;
}

static size_t calls_bytes(uint32_t depth_limit)
{
	return (depth_limit + 1) * sizeof(struct open_call);
}

/*
 * Frees the last decoy if its commit has finished. Returns its shadow stack if that can be reused.
 */
static struct open_call *reclaim_decoy(struct recorder *recorder)
{
	struct commit_state *state = &recorder->commit;

	if (state->decoy_user) {
		state->gave_up = ++state->decoys_left >= MAX_DECOYS_LEFT;
		return NULL;
	}
	if (state->decoy_packet)
		state->decoy_storage->free_moved(state->decoy_packet, state->decoy_packet_bytes);
	/* A shadow stack is never unmapped, since an interrupted plan may be reading it. */
	return state->decoy_depth_limit == recorder->depth_limit ? state->decoy_calls : NULL;
}

bool commit_abort_interrupted(struct recorder *recorder)
{
	struct commit_state *state = &recorder->commit;

	if (!state->running)
		return false;

	struct stream *stream = &recorder->streams[STREAM_MAIN];
	struct open_call *calls = reclaim_decoy(recorder);

	state->decoy_user = state->running;
	state->running = 0;
	state->decoy_calls = recorder->shadow_stack;
	state->decoy_depth_limit = recorder->depth_limit;
	state->decoy_packet = stream->packet;
	state->decoy_storage = stream->storage;
	state->decoy_packet_bytes = stream->mapped_bytes;
	if (stream->packet)
		stream->storage->move(stream);
	if (calls || (calls = kernel_allocate(calls_bytes(recorder->depth_limit)))) {
		__builtin_memcpy(calls, recorder->shadow_stack,
				 calls_bytes(position_depth(recorder->position)));
		recorder->shadow_stack = calls;
	} else {
		recorder_give_up(recorder, LOSS_NO_MEMORY);
		state->decoy_calls = NULL;
	}
	return true;
}
