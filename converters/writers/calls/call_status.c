#include "converters/writers/calls/call_status.h"

#include <string.h>
#include <sys/wait.h>

#include "common/base/text.h"

static const struct flag_name {
	uint32_t flag;
	const char *words;
	const char *key;
} flag_names[] = {
	{ CALL_COUNTED, "counted", "counted" },
	{ CALL_RESUMED, "resumed", "resumed" },
	{ CALL_REENTRY, "tail loop", "tail_loop" },
	{ CALL_INFERRED, "inferred end", "inferred_end" },
	{ CALL_SUSPENDED, "suspended", "suspended" },
	{ CALL_UNFINISHED, "unfinished", "unfinished" },
	{ CALL_PARTIAL, "end not kept", "end_not_kept" },
	{ CALL_THINNED, "thinned", "thinned" },
	{ CALL_ORDINARY, "ordinary", "ordinary" },
	{ 0 },
};

/* That a piece began late is part of what "counted" means, and likewise for "end not kept". */
static uint32_t shown_flags(uint32_t call_flags)
{
	if (call_flags & CALL_PARTIAL)
		call_flags &= ~CALL_SUSPENDED;
	return call_flags & CALL_COUNTED ? call_flags & ~CALL_RESUMED : call_flags;
}

void call_status_print(FILE *out, uint32_t call_flags)
{
	for (const struct flag_name *each = flag_names; call_flags && each->flag; each++)
		if (shown_flags(call_flags) & each->flag)
			fprintf(out, " [%s]", each->words);
}

const char *call_status_next_key(uint32_t call_flags, unsigned *position)
{
	while (call_flags && flag_names[*position].flag) {
		const struct flag_name *each = &flag_names[(*position)++];

		if (shown_flags(call_flags) & each->flag)
			return each->key;
	}
	return NULL;
}

void call_status_json(struct json *json, uint32_t call_flags)
{
	unsigned position = 0;

	for (const char *key; (key = call_status_next_key(call_flags, &position));)
		json_bool(json, key, true);
}

void call_values_json(struct json *json, const struct call_values *values)
{
	for (int measure = FIRST_CHARGED_MEASURE; values && measure < MEASURE_COUNT; measure++)
		if (values->of[measure])
			json_signed(json, measure_specs[measure].key, values->of[measure]);
}

void call_values_print(FILE *out, const struct call_values *values)
{
	bool any = false;

	for (int measure = FIRST_CHARGED_MEASURE; values && measure < MEASURE_COUNT; measure++) {
		/* Net is only the difference of allocated and freed, which are printed. */
		if (measure == MEASURE_NET || !values->of[measure])
			continue;
		fprintf(out, "%s%s %s", any ? ", " : "  (", measure_specs[measure].name,
			measure_specs[measure].unit->format(values->of[measure]).text);
		any = true;
	}
	if (any)
		fputc(')', out);
}

void call_status_print_warnings(FILE *out, const struct run *run)
{
	for (uint32_t i = 0; i < run->warning_count; i++)
		text_write_line(out, "ctrace: warning: ", run->warnings[i]);
	if (!run->complete)
		fputs("ctrace: warning: the trace is incomplete: calls are missing\n", out);
}

void call_status_json_run(struct json *json, const struct run *run)
{
	json_bool(json, "complete", run->complete);
	if (run->shows_kept)
		json_text(json, "kept_by", run->kept_options);
	if (run->filter_note && (run->recording_filters || run->reading_filters)) {
		json_begin_object(json, "filters");
		if (run->recording_filters)
			json_text(json, "recording", run->recording_filters);
		if (run->reading_filters)
			json_text(json, "reading", run->reading_filters);
		json_end_object(json);
	}
	if (!run->warning_count)
		return;
	json_begin_array(json, "warnings");
	for (uint32_t i = 0; i < run->warning_count; i++)
		json_text(json, NULL, run->warnings[i]);
	json_end_array(json);
}

const char *call_status_times(const struct run *run)
{
	return run->sampled ? "sampled" : run->counted_calls ? "mixed" : "measured";
}

void call_status_json_doubt(struct json *json, enum doubt doubt)
{
	if (doubt)
		json_bool(json, "uncertain", true);
	if (doubt == DOUBT_FEW_SAMPLES)
		json_bool(json, "few_samples", true);
}

void call_status_warn_of_counted(struct run *run)
{
	if (run->counted_calls)
		run_warn(run,
			 "%s of %s calls were only counted, and are not shown, except for the ends "
			 "of "
			 "those that were slow or had timed callees ('ctrace record --every-call' "
			 "times them all)",
			 units_count(run->counted_calls).text, units_count(run->calls).text);
}

void call_status_json_figures(struct json *json, const struct run *run)
{
	call_status_json_run(json, run);
	json_text(json, "times", call_status_times(run));
	json_bool(json, "raw", run->raw);
	json_bool(json, "filtered", run->filtered);
}

const char *call_status_death(const struct process *process, char buffer[STATUS_DEATH_BYTES])
{
	if (process->fate != PROCESS_REAPED || !WIFSIGNALED(process->wait_status))
		return NULL;

	int number = WTERMSIG(process->wait_status);
	const char *name = sigabbrev_np(number);

	if (name)
		snprintf(buffer, STATUS_DEATH_BYTES, "killed by SIG%s", name);
	else
		snprintf(buffer, STATUS_DEATH_BYTES, "killed by signal %d", number);
	return buffer;
}

void call_status_json_kind(struct json *json, const struct function *function)
{
	if (function->flags & FUNCTION_LIBRARY)
		json_bool(json, "library", true);
	if (function->flags & FUNCTION_REGION)
		json_bool(json, "region", true);
}
