#include "converters/readers/lttng/switches.h"

#include <string.h>

#include "converters/model/schedule.h"

struct received_file {
	struct switch_file file; /* its header is the newest */
	bool has_end;
	GHashTable *threads; /* a GArray of changes, by pid << 32 | tid */
};

struct switch_sender {
	GHashTable *files;           /* by number */
	struct schedules *schedules; /* once asked for */
	int64_t shift_ns;
};

struct lttng_switches {
	struct run *run;
	struct trace *trace;
	GHashTable *senders; /* by id */
};

static void free_file(void *data)
{
	struct received_file *received = data;

	g_hash_table_unref(received->threads);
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

	*switches = (struct lttng_switches){ run, trace,
					     g_hash_table_new_full(NULL, NULL, NULL, free_sender) };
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
	struct switch_sender *sender = g_hash_table_lookup(switches->senders, GSIZE_TO_POINTER(id));

	if (!sender) {
		sender = g_new0(struct switch_sender, 1);
		sender->files = g_hash_table_new_full(NULL, NULL, NULL, free_file);
		g_hash_table_insert(switches->senders, GSIZE_TO_POINTER(id), sender);
	}
	struct received_file *received =
		g_hash_table_lookup(sender->files, GUINT_TO_POINTER(number));

	if (!received) {
		received = g_new0(struct received_file, 1);
		received->file.header.clock = *clock;
		received->file.header.file_bytes = sizeof(struct switch_header);
		received->threads =
			g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
		g_hash_table_insert(sender->files, GUINT_TO_POINTER(number), received);
	}
	return received;
}

static GArray *changes_of(struct received_file *received, const struct switch_block *block)
{
	void *id = GSIZE_TO_POINTER((uint64_t)block->pid << 32 | block->tid);
	GArray *changes = g_hash_table_lookup(received->threads, id);

	if (!changes) {
		changes = g_array_new(FALSE, FALSE, sizeof(uint64_t));
		g_hash_table_insert(received->threads, id, changes);
	}
	return changes;
}

/* Drops a repeated change, except after a gap, where it makes the state known again. */
static void add_change(GArray *changes, uint64_t change)
{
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
	for (void *changes; g_hash_table_iter_next(&each, NULL, &changes);)
		add_change(changes,
			   switch_change(received->file.header.until_ticks, STATE_UNKNOWN));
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

		GArray *changes = changes_of(received, &read.block);

		for (uint32_t i = 0; i < read.block.count; i++)
			add_change(changes, read.changes[i]);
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

void lttng_switches_shift(struct lttng_switches *switches, uint64_t id, int64_t shift_ns)
{
	struct switch_sender *sender = g_hash_table_lookup(switches->senders, GSIZE_TO_POINTER(id));

	if (sender)
		sender->shift_ns = shift_ns;
}

static void index_file(struct received_file *received, int64_t shift_ns, struct switch_index *index)
{
	GHashTableIter each;
	void *id;

	received->file.header.clock.epoch_ns += shift_ns;
	g_hash_table_iter_init(&each, received->threads);
	for (GArray *changes; g_hash_table_iter_next(&each, &id, (void **)&changes);) {
		struct switch_place thread = { (uintptr_t)id >> 32, (uintptr_t)id,
					       .held = (const void *)changes->data,
					       .held_count = changes->len };

		if (!switch_index_add_held(index, thread, &received->file.header.clock))
			g_error("out of memory");
	}
	received->file.is_partial |= !received->has_end;
	if (!switch_index_add_file(index, &received->file))
		g_error("out of memory");
}

struct schedules *lttng_switches_schedules(struct lttng_switches *switches, uint64_t id)
{
	struct switch_sender *sender = g_hash_table_lookup(switches->senders, GSIZE_TO_POINTER(id));
	struct switch_index index = { .run = switches->run };

	if (!sender)
		return NULL;
	if (!sender->schedules) {
		GHashTableIter each;

		g_hash_table_iter_init(&each, sender->files);
		for (void *received; g_hash_table_iter_next(&each, NULL, &received);)
			index_file(received, sender->shift_ns, &index);
		switch_index_sort(&index);
		sender->schedules = schedules_adopt(&index, switches->trace);
	}
	return sender->schedules;
}
