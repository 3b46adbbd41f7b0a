#include "converters/readers/lttng/switches.h"

#include <string.h>

#include "converters/model/schedule.h"

struct received_thread {
	uint64_t id; /* pid and tid */
	GArray *changes;
};

struct received_file {
	struct switch_file file; /* its header is the newest */
	bool has_end;
	GHashTable *threads; /* by id */
	GArray *held;        /* struct held_changes, for the index */
};

struct switch_sender {
	uint64_t id;
	GHashTable *files;           /* by number */
	struct schedules *schedules; /* once asked for */
};

struct lttng_switches {
	struct run *run;
	struct trace *trace;
	GHashTable *senders; /* by id */
};

static void free_thread(void *data)
{
	struct received_thread *thread = data;

	g_array_unref(thread->changes);
	g_free(thread);
}

static void free_file(void *data)
{
	struct received_file *received = data;

	g_hash_table_unref(received->threads);
	g_array_unref(received->held);
	g_free(received);
}

static void free_sender(void *data)
{
	struct switch_sender *sender = data;

	schedules_close(sender->schedules);
	g_hash_table_unref(sender->files);
	g_free(sender);
}

struct lttng_switches *lttng_switches_new(struct run *run, struct trace *trace)
{
	struct lttng_switches *switches = g_new(struct lttng_switches, 1);

	*switches = (struct lttng_switches){
		run, trace, g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_sender)
	};
	return switches;
}

void lttng_switches_free(struct lttng_switches *switches)
{
	g_hash_table_unref(switches->senders);
	g_free(switches);
}

static struct received_file *file_of(struct lttng_switches *switches, uint64_t id, uint32_t number,
				     const struct trace_clock *clock)
{
	struct switch_sender *sender = g_hash_table_lookup(switches->senders, &id);

	if (!sender) {
		sender = g_new(struct switch_sender, 1);
		*sender = (struct switch_sender){
			.id = id, .files = g_hash_table_new_full(NULL, NULL, NULL, free_file)
		};
		g_hash_table_insert(switches->senders, &sender->id, sender);
	}
	struct received_file *received =
		g_hash_table_lookup(sender->files, GUINT_TO_POINTER(number));

	if (!received) {
		received = g_new(struct received_file, 1);
		*received = (struct received_file){
			.file.header = { .clock = *clock,
					 .file_bytes = sizeof(struct switch_header) },
			.threads = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL,
							 free_thread),
			.held = g_array_new(FALSE, FALSE, sizeof(struct held_changes)),
		};
		g_hash_table_insert(sender->files, GUINT_TO_POINTER(number), received);
	}
	return received;
}

static struct received_thread *thread_of(struct received_file *received,
					 const struct switch_block *block)
{
	uint64_t id = (uint64_t)block->pid << 32 | block->tid;
	struct received_thread *thread = g_hash_table_lookup(received->threads, &id);

	if (!thread) {
		thread = g_new(struct received_thread, 1);
		*thread =
			(struct received_thread){ id, g_array_new(FALSE, FALSE, sizeof(uint64_t)) };
		g_hash_table_insert(received->threads, &thread->id, thread);
	}
	return thread;
}

/* Drops a repeated change, except after a gap, where it makes the state known again. */
static void add_change(struct received_thread *thread, uint64_t change)
{
	GArray *changes = thread->changes;
	uint64_t last =
		changes->len ? g_array_index(changes, uint64_t, changes->len - 1) : STATE_UNKNOWN;

	change = switch_change(MAX(change, last) >> SWITCH_STATE_BITS, change % STATE_COUNT);
	if (change % STATE_COUNT != last % STATE_COUNT)
		g_array_append_val(changes, change);
}

static void note_gap(struct received_file *received)
{
	GHashTableIter each;

	received->file.is_partial = true;
	g_hash_table_iter_init(&each, received->threads);
	for (void *thread; g_hash_table_iter_next(&each, NULL, &thread);)
		add_change(thread, switch_change(received->file.header.until_ticks, STATE_UNKNOWN));
}

static bool take_blocks(struct received_file *received, const uint8_t *at, const uint8_t *end)
{
	for (struct switch_changes read; at < end;) {
		if ((size_t)(end - at) < sizeof read.block)
			return false;
		memcpy(&read.block, at, sizeof read.block);
		at += sizeof read.block;

		size_t bytes = read.block.count * sizeof *read.changes;

		if (!switch_block_is_valid(&read.block) || (size_t)(end - at) < bytes)
			return false;
		memcpy(read.changes, at, bytes);
		at += bytes;
		if (!switch_changes_are_valid(&read, &received->file.header.clock))
			return false;

		struct received_thread *thread = thread_of(received, &read.block);

		for (uint32_t i = 0; i < read.block.count; i++)
			add_change(thread, read.changes[i]);
	}
	return true;
}

/* A message that is left out for damage shows as a gap when the next one comes. */
static bool take_message(struct received_file *received, const struct switch_header *header,
			 bool is_last, const GByteArray *message)
{
	struct switch_header *newest = &received->file.header;
	uint64_t offset = header->file_bytes - (message->len - sizeof *header);

	if (memcmp(&header->clock, &newest->clock, sizeof header->clock) != 0)
		return false;
	/* Another channel or session has brought it already. */
	if (offset < newest->file_bytes || header->until_ticks < newest->until_ticks)
		return true;
	if (offset > newest->file_bytes)
		note_gap(received);
	if (!take_blocks(received, message->data + sizeof *header, message->data + message->len))
		return false;
	*newest = *header;
	received->has_end = is_last;
	return true;
}

void lttng_switches_take(struct lttng_switches *switches, uint64_t sender, uint32_t file_number,
			 bool is_last, const GByteArray *message)
{
	struct switch_header header = { 0 };

	if (message->len >= sizeof header)
		memcpy(&header, message->data, sizeof header);
	if (!switch_header_is_valid(&header) ||
	    !take_message(file_of(switches, sender, file_number, &header.clock), &header, is_last,
			  message))
		run_warn(switches->run, "%s: some context switches are damaged",
			 switches->trace->path);
}

static void index_file(void *number, void *value, void *index)
{
	struct received_file *received = value;
	GHashTableIter each;

	(void)number;
	g_hash_table_iter_init(&each, received->threads);
	for (struct received_thread *thread;
	     g_hash_table_iter_next(&each, NULL, (void **)&thread);) {
		struct held_changes held = { thread->id >> 32, thread->id,
					     (const void *)thread->changes->data,
					     thread->changes->len };

		g_array_append_val(received->held, held);
	}
	received->file.is_partial |= !received->has_end;
	if (!switch_index_add_held(index, &received->file, (const void *)received->held->data,
				   received->held->len))
		g_error("out of memory");
}

struct schedules *lttng_switches_schedules(struct lttng_switches *switches, uint64_t id)
{
	struct switch_sender *sender = g_hash_table_lookup(switches->senders, &id);
	struct switch_index index = { .run = switches->run };

	if (!sender)
		return NULL;
	if (!sender->schedules) {
		g_hash_table_foreach(sender->files, index_file, &index);
		switch_index_sort(&index);
		sender->schedules = schedules_adopt(&index, switches->trace);
	}
	return sender->schedules;
}
