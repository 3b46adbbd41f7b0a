#include "cli/record/advice.h"

#include <string.h>

#include "common/base/command_line.h"
#include "common/base/units.h"
#include "converters/readers/traces.h"

enum {
	CALLS_READ = 100000, /* two milliseconds' worth */
	MOST_NAMED = 5,
	TINY_NS = 100,
};

struct tally {
	const struct function *function;
	uint64_t calls;
	uint64_t tiny_calls;
};

struct sample {
	struct consumer consumer;
	GArray *tallies; /* by function index */
	uint64_t calls;
};

static void count_call(struct consumer *consumer, struct thread *thread, struct call *call)
{
	struct sample *sample = (struct sample *)consumer;

	(void)thread;
	if (call->function->index >= sample->tallies->len)
		g_array_set_size(sample->tallies, call->function->index + 1);

	struct tally *tally = &g_array_index(sample->tallies, struct tally, call->function->index);

	tally->function = call->function;
	tally->tiny_calls += !consumer->stop && call->total_ns < TINY_NS;
	tally->calls += !consumer->stop;
	sample->calls += !consumer->stop;
	consumer->stop = sample->calls == CALLS_READ;
}

/* Not by the mean, which one preemption can spoil. */
static uint64_t tiny_calls(const struct tally *tally)
{
	return tally->tiny_calls * 10 > tally->calls * 9 ? tally->calls : 0;
}

static int by_tiny_calls(const void *a, const void *b)
{
	return (tiny_calls(a) < tiny_calls(b)) - (tiny_calls(a) > tiny_calls(b));
}

static void append_glob(GString *globs, const char *name)
{
	if (globs->len)
		g_string_append_c(globs, ',');
	for (; *name; name++)
		g_string_append_printf(globs, "%s%c", strchr("*?[\\,", *name) ? "\\" : "", *name);
}

static void advise(GString *line, struct sample *sample)
{
	g_autoptr(GString) globs = g_string_new("");
	uint64_t calls = 0;
	char option[1024];

	g_array_sort(sample->tallies, by_tiny_calls);
	for (guint i = 0; i < MIN(MOST_NAMED, sample->tallies->len) && calls * 2 <= sample->calls;
	     i++) {
		const struct tally *tally = &g_array_index(sample->tallies, struct tally, i);

		if (tiny_calls(tally)) {
			calls += tally->calls;
			append_glob(globs, tally->function->bare_name);
		}
	}
	if (calls * 2 <= sample->calls || globs->len > sizeof option / 2)
		return;
	/* Not --not-inside, which would hide their callees too, however slow. */
	g_string_prepend(globs, "-fplugin-arg-ctrace-exclude=");
	command_line_quote(option, sizeof option, 1, &globs->str);
	g_string_append_printf(line,
			       ". Tiny functions make %s of the first %s calls; compiling with %s "
			       "leaves them out and keeps their callees",
			       units_percent((double)calls, (double)sample->calls).text,
			       units_count(sample->calls).text, option);
}

void advice_on_tiny_functions(GString *line, const char *directory)
{
	g_autoptr(GArray) tallies = g_array_new(false, true, sizeof(struct tally));
	struct sample sample = { .consumer.leave = count_call, .tallies = tallies };
	struct run *run = traces_try_read(directory, false, &sample.consumer);

	if (run)
		advise(line, &sample);
	run_free(run);
}
