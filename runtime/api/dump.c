#include "runtime/api/outputs.h"

#include <errno.h>

#include "common/base/array.h"
#include "converters/writers/calls/call_writer.h"
#include "runtime/api/playback.h"

/* What the calls of one function share. */
struct shared_texts {
	char *class_name;
	const char **groups; /* the names follow the pointers */
};

struct dump {
	struct ctrace_profile profile;
	struct run *run;            /* has the names of functions and files */
	struct shared_texts *texts; /* by function */
	uint32_t text_count;
};

struct dumper {
	struct consumer consumer;
	struct dump *dump;
	char caption[CAPTION_TEXT_BYTES];
};

static double microseconds(const struct ctrace_profile *profile, uint64_t ns)
{
	return profile->flags & CTRACE_FLAG_TIME ? ns / 1000.0 : -1;
}

static long heap_change(const struct ctrace_profile *profile, int64_t bytes)
{
	return profile->flags & CTRACE_FLAG_MEMORY ? bytes : CTRACE_NO_BYTES;
}

static const char **split_groups(const char *joined)
{
	size_t count = 1;

	for (const char *at = joined; *at; at++)
		count += *at == ',';

	size_t size = strlen(joined) + 1;
	const char **groups = calloc(1, (count + 1) * sizeof *groups + size);
	char *rest = groups ? memcpy(groups + count + 1, joined, size) : NULL;

	for (size_t i = 0; rest; i++)
		groups[i] = strsep(&rest, ",");
	return groups;
}

static const struct shared_texts *texts_of(struct dump *dump, const struct function *function)
{
	while (dump->text_count <= function->index) {
		if (!array_make_room(&dump->texts, dump->text_count, sizeof *dump->texts))
			return NULL;
		dump->texts[dump->text_count++] = (struct shared_texts){ 0 };
	}

	struct shared_texts *texts = &dump->texts[function->index];

	if (*function->groups && !texts->groups &&
	    !(texts->groups = split_groups(function->groups)))
		return NULL;
	if (function->flags & FUNCTION_MEMBER && !texts->class_name &&
	    !(texts->class_name =
		      strndup(function->bare_name, forp_class_length(function->bare_name))))
		return NULL;
	return texts;
}

static bool append(struct ctrace_profile *profile, const struct ctrace_entry *entry)
{
	if (!array_make_room(&profile->stack, profile->count, sizeof *entry))
		return false;
	profile->stack[profile->count++] = *entry;
	return true;
}

static void enter(struct consumer *consumer, struct thread *thread, struct call *call)
{
	struct dumper *dumper = (struct dumper *)consumer;
	struct ctrace_profile *profile = &dumper->dump->profile;
	const struct shared_texts *texts = texts_of(dumper->dump, call->function);
	bool has_site = *call->site->file;

	call->data.number = profile->count;
	if (consumer->stop || !texts ||
	    !append(profile, &(struct ctrace_entry){
				     .file = has_site ? call->site->file : NULL,
				     .lineno = has_site ? (int)call->site->line : -1,
				     .function = forp_function_name(call->function),
				     .class_name = texts->class_name,
				     .groups = texts->groups,
				     .level = call->depth + 1,
				     .parent = call->depth ? call_parent(call)->data.number : 0,
				     .tid = thread->tid,
				     .highlight = !!(call->function->flags & FUNCTION_HIGHLIGHT),
			     }))
		consumer->stop = true;
}

static void leave(struct consumer *consumer, struct thread *thread, struct call *call)
{
	struct ctrace_profile *profile = &((struct dumper *)consumer)->dump->profile;

	(void)thread;
	if (consumer->stop)
		return;

	struct ctrace_entry *entry = &profile->stack[call->data.number];
	const char *caption = call_caption(call, ((struct dumper *)consumer)->caption);

	if (caption && !(entry->caption = strdup(caption)))
		consumer->stop = true;
	entry->usec = microseconds(profile, call->total_ns);
	entry->bytes = heap_change(profile, call_total(call, MEASURE_NET));
	entry->unfinished = !!(call->flags & CALL_UNFINISHED);
}

static bool add_totals(struct dump *dump, const struct playback *playback)
{
	struct ctrace_profile *profile = &dump->profile;
	const struct run *run = playback->run;
	const char **warnings = calloc(run->warning_count + 1, sizeof *warnings);

	if (!warnings)
		return false;
	for (uint32_t i = 0; i < run->warning_count; i++)
		warnings[i] = run->warnings[i];
	profile->warnings = warnings;
	profile->complete = run->complete;
	profile->utime = run->has_cpu_times ? (long)(run->utime_ns / 1000) : -1;
	profile->stime = run->has_cpu_times ? (long)(run->stime_ns / 1000) : -1;
	profile->stack[0].file = forp_main_file(run);
	profile->stack[0].usec = microseconds(profile, run->wall_ns);
	profile->stack[0].bytes = heap_change(profile, run->allocated.bytes - run->freed.bytes);
	for (size_t i = 0; i < profile->count; i++)
		profile->stack[i].pusec = microseconds(profile, playback->probe_ns[i]);
	return true;
}

static int fill(struct dumper *dumper, const struct api_state *state)
{
	static const struct ctrace_entry root = {
		.function = "{main}", .lineno = -1, .parent = -1, .tid = -1
	};
	struct dump *dump = dumper->dump;
	struct playback playback;

	dump->profile.flags = state->flags;
	dumper->consumer = (struct consumer){ .enter = enter, .leave = leave };
	if (!append(&dump->profile, &root))
		return -ENOMEM;

	int failure = playback_run(&playback, state, &dumper->consumer);

	if (!failure && (dumper->consumer.stop || !add_totals(dump, &playback)))
		failure = -ENOMEM;
	dump->run = playback.run;
	playback.run = NULL;
	playback_free(&playback);
	return failure;
}

int dump_make(const struct api_state *state, struct ctrace_profile **profile)
{
	struct dump *dump = calloc(1, sizeof *dump);
	struct dumper *dumper = malloc(sizeof *dumper);
	int failure = -ENOMEM;

	if (dump && dumper) {
		dumper->dump = dump;
		failure = fill(dumper, state);
	}
	free(dumper);
	if (failure)
		dump_free((struct ctrace_profile *)dump);
	else
		*profile = &dump->profile;
	return failure;
}

void dump_free(struct ctrace_profile *profile)
{
	struct dump *dump = (struct dump *)profile;

	if (!dump)
		return;
	for (size_t i = 0; i < profile->count; i++)
		free((char *)profile->stack[i].caption);
	for (uint32_t i = 0; i < dump->text_count; i++) {
		free(dump->texts[i].class_name);
		free(dump->texts[i].groups);
	}
	free(dump->texts);
	free(profile->stack);
	free((void *)profile->warnings);
	run_free(dump->run);
	free(dump);
}
