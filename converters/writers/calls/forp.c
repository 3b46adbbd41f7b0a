/*
 * forp's dump lists calls in the order of their entries, each with its duration. A duration is
 * known only when the call ends, so the entries wait in a spill buffer, and are patched there.
 */
#include <stdlib.h>
#include <string.h>

#include "common/base/spill_buffer.h"
#include "converters/writers/calls/call_status.h"
#include "converters/writers/calls/call_writer.h"

struct forp_entry {
	struct outcome {
		uint64_t total_ns;
		int64_t bytes;
		uint32_t flags;
		uint32_t depth;
		uint64_t caption_offset;
		uint64_t caption_size; /* with the final zero byte; 0 without a caption */
	} outcome;
	uint64_t parent;
	uint32_t site;
	uint32_t thread;
};

struct forp {
	struct call_writer writer;
	uint64_t count;
	int64_t heap_bytes;
	const uint64_t *probe_ns;
	void (*write_inspect)(struct json *, const void *);
	const void *inspect_argument;
	char text[CAPTION_TEXT_BYTES];
	struct json json;
	struct spill_buffer entries;  /* struct forp_entry, from index 1 of `stack` on */
	struct spill_buffer captions; /* in the order of the calls' ends */
};

/* Returns 0 or an errno value. */
static int spill_failure(const struct forp *forp)
{
	return forp->entries.failure ?: forp->captions.failure;
}

/* A call's data.number has its index in `stack`, and above that the number of its callers there. */
enum {
	LEVEL_SHIFT = 40
};

static uint64_t index_in(uint64_t number)
{
	return number & ((1ULL << LEVEL_SHIFT) - 1);
}

static void enter(struct consumer *consumer, struct thread *thread, struct call *call)
{
	struct forp *forp = (struct forp *)consumer;
	uint64_t parent = call->depth ? call_parent(call)->data.number : 0;
	struct forp_entry entry;

	call->data.number = parent;
	if (call->function->flags & FUNCTION_LIBRARY)
		return;
	memset(&entry, 0, sizeof(entry));
	entry.parent = index_in(parent);
	entry.site = call->site->index;
	entry.thread = thread->index;
	call->data.number = ++forp->count | (parent ? (parent >> LEVEL_SHIFT) + 1 : 0)
						    << LEVEL_SHIFT;
	/* The place of a piece that was dropped is used again. */
	if (forp->count * sizeof(entry) <= forp->entries.size)
		spill_buffer_patch(&forp->entries, (forp->count - 1) * sizeof(entry), &entry,
				   sizeof(entry));
	else
		spill_buffer_append(&forp->entries, &entry, sizeof(entry));
	if (spill_failure(forp))
		consumer->stop = true;
}

static void leave(struct consumer *consumer, struct thread *thread, struct call *call)
{
	struct forp *forp = (struct forp *)consumer;
	uint64_t offset = (index_in(call->data.number) - 1) * sizeof(struct forp_entry);
	struct outcome outcome = { call->total_ns,
				   call_total(call, MEASURE_NET),
				   call->flags,
				   call->data.number >> LEVEL_SHIFT,
				   0,
				   0 };

	(void)thread;
	if (call->function->flags & FUNCTION_LIBRARY)
		return;
	if (call_caption(call, forp->text)) {
		outcome.caption_size = strlen(forp->text) + 1;
		outcome.caption_offset =
			spill_buffer_append(&forp->captions, forp->text, outcome.caption_size);
	}
	if (call_is_brief_piece(call) && index_in(call->data.number) == forp->count &&
	    !(call->flags & CALL_CAPTIONED))
		forp->count--;
	else
		spill_buffer_patch(&forp->entries, offset, &outcome, sizeof(outcome));
}

static void charge(struct consumer *consumer, struct thread *thread, enum measure measure,
		   int64_t amount, uint64_t time_ns)
{
	(void)thread;
	(void)time_ns;
	if (measure == MEASURE_NET)
		((struct forp *)consumer)->heap_bytes += amount;
}

static void write_groups(struct json *json, const char *groups)
{
	json_begin_array(json, "groups");
	while (*groups) {
		size_t length = strcspn(groups, ",");

		json_text_part(json, NULL, groups, length);
		groups += length + (groups[length] == ',');
	}
	json_end_array(json);
}

static bool names_an_operator(const char *name)
{
	return strncmp(name, "operator", 8) == 0 && strchr(" ()[]<>=!+-*/%^&|~,", name[8]);
}

size_t forp_class_length(const char *bare_name)
{
	size_t length = 0;
	int brackets = 0;

	if (names_an_operator(bare_name))
		return 0;
	for (const char *at = bare_name; *at; at++) {
		brackets += !!strchr("<({", *at) - !!strchr(">)}", *at);
		if (brackets || strncmp(at, "::", 2) != 0)
			continue;
		length = at - bare_name;
		if (names_an_operator(at + 2))
			break;
	}
	return length;
}

const char *forp_function_name(const struct function *function)
{
	if (*function->alias || !(function->flags & FUNCTION_MEMBER))
		return function->name;

	size_t class_length = forp_class_length(function->bare_name);

	return function->bare_name + (class_length ? class_length + strlen("::") : 0);
}

const char *forp_main_file(const struct run *run)
{
	for (uint32_t i = 0; i < run->function_count; i++)
		if (strcmp(run->functions[i]->symbol, "main") == 0 && *run->functions[i]->file)
			return run->functions[i]->file;
	/* A collection leaves out the calls that were under way, but knows where they call from. */
	for (uint32_t i = 0; i < run->site_count; i++) {
		const struct site *site = run->sites[i];

		if (*site->file || *site->function->file)
			return *site->file ? site->file : site->function->file;
	}
	return NULL;
}

static void write_entry(struct forp *forp, const struct run *run, const struct forp_entry *entry,
			uint64_t index)
{
	struct json *json = &forp->json;
	const struct site *site = run->sites[entry->site];
	const struct function *function = site->function;
	const struct thread *thread = run->threads[entry->thread];

	json_line(json);
	json_begin_object(json, NULL);
	if (*site->file) {
		json_text(json, "file", site->file);
		json_unsigned(json, "lineno", site->line);
	}
	json_text(json, "function", forp_function_name(function));
	if (function->flags & FUNCTION_MEMBER)
		json_text_part(json, "class", function->bare_name,
			       forp_class_length(function->bare_name));
	if (*function->groups)
		write_groups(json, function->groups);
	if (entry->outcome.caption_size)
		json_text(json, "caption", forp->text);
	if (run->measures & 1U << MEASURE_TIME) {
		json_thousandths(json, "usec", entry->outcome.total_ns);
		json_thousandths(json, "pusec",
				 forp->probe_ns ? forp->probe_ns[index]
						: (thread_mean_cost_ps(thread) + 500) / 1000);
	}
	if (run->measures & 1U << MEASURE_NET)
		json_signed(json, "bytes", entry->outcome.bytes);
	json_unsigned(json, "level", entry->outcome.depth + 1);
	json_unsigned(json, "parent", entry->parent);
	if (run->thread_count > 1)
		json_unsigned(json, "tid", thread->tid);
	if (function->flags & FUNCTION_HIGHLIGHT)
		json_bool(json, "highlight", true);
	call_status_json(json, entry->outcome.flags);
	json_end_object(json);
}

static void write_stack(struct forp *forp, const struct run *run)
{
	struct json *json = &forp->json;
	const char *main_file = forp_main_file(run);
	struct forp_entry entry;

	json_begin_array(json, "stack");
	json_line(json);
	json_begin_object(json, NULL);
	if (main_file)
		json_text(json, "file", main_file);
	json_text(json, "function", "{main}");
	if (run->measures & 1U << MEASURE_TIME)
		json_thousandths(json, "usec", run->wall_ns - run->outside_range_ns);
	if (run->measures & 1U << MEASURE_TIME && forp->probe_ns)
		json_thousandths(json, "pusec", forp->probe_ns[0]);
	if (run->measures & 1U << MEASURE_NET)
		json_signed(json, "bytes",
			    run->shows_kept ? (int64_t)(run->allocated.bytes - run->freed.bytes)
					    : forp->heap_bytes);
	json_unsigned(json, "level", 0);
	json_end_object(json);
	for (uint64_t i = 0; i < forp->count && !json->failure; i++) {
		if (!spill_buffer_read(&forp->entries, i * sizeof(entry), &entry, sizeof(entry)) ||
		    !spill_buffer_read(&forp->captions, entry.outcome.caption_offset, forp->text,
				       entry.outcome.caption_size))
			break;
		write_entry(forp, run, &entry, i + 1);
	}
	json_end_array(json);
}

static int finish(struct call_writer *writer, struct run *run)
{
	struct forp *forp = (struct forp *)writer;
	struct json *json = &forp->json;

	spill_buffer_rewind(&forp->entries);
	spill_buffer_rewind(&forp->captions);
	if (spill_failure(forp))
		return spill_failure(forp);
	json_begin_object(json, NULL);
	if (run->has_cpu_times) {
		json_unsigned(json, "utime", run->utime_ns / 1000);
		json_unsigned(json, "stime", run->stime_ns / 1000);
	}
	call_status_warn_of_counted(run);
	if (run->counted_calls)
		json_text(json, "times", call_status_times(run));
	if (run->warning_count || run->filter_note)
		call_status_json_run(json, run);
	write_stack(forp, run);
	if (spill_failure(forp))
		return spill_failure(forp);
	json_begin_object(json, "inspect");
	if (forp->write_inspect)
		forp->write_inspect(json, forp->inspect_argument);
	json_end_object(json);
	json_end_object(json);
	return json_close(json);
}

void forp_set_inspect(struct call_writer *forp, void (*write_members)(struct json *, const void *),
		      const void *argument)
{
	((struct forp *)forp)->write_inspect = write_members;
	((struct forp *)forp)->inspect_argument = argument;
}

void forp_set_probe_costs(struct call_writer *forp, const uint64_t *probe_ns)
{
	((struct forp *)forp)->probe_ns = probe_ns;
}

static void free_forp(struct call_writer *writer)
{
	spill_buffer_close(&((struct forp *)writer)->entries);
	spill_buffer_close(&((struct forp *)writer)->captions);
	free(writer);
}

struct call_writer *forp_new(FILE *out)
{
	struct forp *forp = calloc(1, sizeof(*forp));

	if (!forp)
		return NULL;
	forp->writer = (struct call_writer){
		.consumer = { .enter = enter, .leave = leave, .charge = charge },
		.finish = finish,
		.free = free_forp,
	};
	json_open(&forp->json, out);
	return &forp->writer;
}
