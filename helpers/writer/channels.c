#include "helpers/writer/channels.h"

#include <string.h>
#include <sys/param.h>

#include "common/format/clock.h"
#include "helpers/sampler/sampler.h"
#include "runtime/sys/clock.h"

enum {
	/* A pool may rename its threads for each task, and the status file must stay small. */
	MAX_NOTES_WHILE_RUNNING = 16,
	LONGEST_NAME_PAUSE_NS = 1000000000,
	MAX_OTHERS_READ = 16,
};

struct round {
	struct watched_channel *channels;
	uint32_t count;
	const struct processes *processes;
	struct output *output;
	uint64_t now_ns;
};

/* Returns whether the name is new. */
static bool read_name(const struct round *round, uint32_t index, bool is_final)
{
	const struct buffers_channel *shared = &round->output->buffers.channels[index];
	struct watched_process *process = processes_at(round->processes, shared->owner);
	struct watched_name *name = &round->channels[index].name;
	uint32_t tid = __atomic_load_n(&shared->tid, __ATOMIC_ACQUIRE);

	if (!process || !tid)
		return false;
	if (name->tid != tid) {
		*name = (struct watched_name){ tid, .seen_ns = round->now_ns };
		memcpy(name->text, shared->name, sizeof name->text);
	}
	name->due_ns =
		round->now_ns + MIN((round->now_ns - name->seen_ns) / 4, LONGEST_NAME_PAUSE_NS);

	struct trace_note note = { NOTE_THREAD_NAME, process->sought.pid, tid,
				   .pid_namespace = process->pid_namespace,
				   .ticks = clock_ticks() };

	if (!process_thread_name(&process->sought, round->output->segment, tid, note.name) ||
	    memcmp(note.name, name->text, sizeof note.name) == 0)
		return false;
	if (is_final || name->notes++ < MAX_NOTES_WHILE_RUNNING) {
		memcpy(name->text, note.name, sizeof note.name);
		output_note(round->output, &note);
	}
	return true;
}

/* A thread is mostly named just after it starts, and new channels have been read anyway. */
static void read_others(const struct round *round, uint32_t index)
{
	const struct buffers_channel *shared = round->output->buffers.channels;

	for (uint32_t other = round->count, read = 0; other-- && read < MAX_OTHERS_READ;) {
		if (other != index && shared[other].owner == shared[index].owner) {
			read_name(round, other, false);
			read++;
		}
	}
}

static void watch_name(const struct round *round, uint32_t index, bool has_moved, bool is_exiting)
{
	struct buffers_channel *shared = &round->output->buffers.channels[index];
	const struct watched_name *name = &round->channels[index].name;
	enum name_request request =
		shared->name_request
			? __atomic_exchange_n(&shared->name_request, 0, __ATOMIC_RELAXED)
			: 0;
	bool is_final = is_exiting || request == NAME_AT_END;

	if (!request && !is_final && name->tid == shared->tid &&
	    !(has_moved && round->now_ns >= name->due_ns))
		return;
	if (!read_name(round, index, is_final) && request == NAME_OF_ANY)
		read_others(round, index);
}

/* The blocks of a dead process are freed with it. */
static void free_channel(const struct round *round, uint32_t index, bool frees_block)
{
	const struct buffers *buffers = &round->output->buffers;
	struct buffers_channel *shared = &buffers->channels[index];
	struct watched_channel *channel = &round->channels[index];

	if (channel->is_sampled)
		sampler_remove(shared);
	if (frees_block)
		buffers_free(buffers, channel->drain.unit, channel->drain.units);
	*channel = (struct watched_channel){ 0 };
	*shared = (struct buffers_channel){ .owner = shared->owner };
	__atomic_store_n(&shared->owner, 0, __ATOMIC_RELEASE);
}

static void take_turn(const struct round *round, uint32_t index, struct drain_order order)
{
	struct output *output = round->output;
	const struct buffers_channel *shared = &output->buffers.channels[index];
	struct watched_channel *channel = &round->channels[index];
	const struct watched_process *process =
		processes_at(round->processes, __atomic_load_n(&shared->owner, __ATOMIC_ACQUIRE));

	if (!process)
		return;
	if (process->is_dead || __atomic_load_n(&shared->is_closed, __ATOMIC_ACQUIRE))
		order.goal = DRAIN_END_CHANNEL;
	else if (process->is_exiting)
		order.goal = MAX(order.goal, DRAIN_COUNTERS_TOO);

	bool has_moved = drain_channel(&channel->drain, output, shared, &order);

	if (order.goal == DRAIN_END_CHANNEL) {
		free_channel(round, index, !process->is_dead);
		return;
	}
	watch_name(round, index, has_moved || order.goal != DRAIN_RECORDS, process->is_exiting);
	if (!channel->is_sampled && buffers_counters_of(&output->buffers, shared))
		channel->is_sampled = sampler_add(&output->buffers, output->segment, shared);
}

void channels_drain(struct watched_channel *channels, const struct processes *processes,
		    struct output *output, const struct drain_order *order)
{
	const struct buffers *buffers = &output->buffers;
	const struct round round = { channels, MIN(buffers->header->channel_count, buffers->count),
				     processes, output, monotonic_ns() };

	for (uint32_t i = 0; i < round.count; i++)
		take_turn(&round, i, *order);
}
