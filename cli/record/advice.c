#include "cli/record/advice.h"

#include <string.h>

#include "common/base/command_line.h"
#include "common/base/units.h"
#include "converters/readers/traces.h"

enum {
	CALLS_READ = 100000, /* reading these takes about two milliseconds */
	MOST_NAMED = 5,
	TINY_NS = 100,
};

struct function_count {
	const struct function *function;
	uint64_t calls;
	uint64_t tiny_calls;
};

struct first_calls {
	struct consumer consumer;
	GArray *counts; /* by function index */
	uint64_t calls;
};

static void count_call(struct consumer *consumer, struct thread *thread, struct call *call)
{
	struct first_calls *first = (struct first_calls *)consumer;

	(void)thread;
	if (call->function->index >= first->counts->len)
		g_array_set_size(first->counts, call->function->index + 1);

	struct function_count *count =
		&g_array_index(first->counts, struct function_count, call->function->index);

	count->function = call->function;
	count->tiny_calls += !consumer->stop && call->total_ns < TINY_NS;
	count->calls += !consumer->stop;
	first->calls += !consumer->stop;
	consumer->stop = first->calls == CALLS_READ;
}

/* A function is tiny if over 90% of its calls are. One preemption could spoil a mean. */
static uint64_t tiny_calls(const struct function_count *count)
{
	return count->tiny_calls * 10 > count->calls * 9 ? count->calls : 0;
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

static void advise(GString *line, struct first_calls *first)
{
	g_autoptr(GString) globs = g_string_new("");
	uint64_t calls = 0;
	char option[1024];

	g_array_sort(first->counts, by_tiny_calls);
	for (guint i = 0; i < MIN(MOST_NAMED, first->counts->len) && calls * 2 <= first->calls;
	     i++) {
		const struct function_count *count =
			&g_array_index(first->counts, struct function_count, i);

		if (tiny_calls(count)) {
			calls += count->calls;
			append_glob(globs, count->function->bare_name);
		}
	}
	if (calls * 2 <= first->calls || globs->len > sizeof option / 2)
		return;
	/* Advising --not-inside would hide their callees too, however slow those are. */
	g_string_prepend(globs, "-fplugin-arg-ctrace-exclude=");
	command_line_quote(option, sizeof option, 1, &globs->str);
	g_string_append_printf(line,
			       ". Tiny functions make %s of the first %s calls; compiling with %s "
			       "leaves them out and keeps their callees",
			       units_percent((double)calls, (double)first->calls).text,
			       units_count(first->calls).text, option);
}

void advice_on_tiny_functions(GString *line, const char *directory)
{
	g_autoptr(GArray) counts = g_array_new(false, true, sizeof(struct function_count));
	struct first_calls first = { .consumer.leave = count_call, .counts = counts };
	struct run *run = traces_try_read(directory, false, &first.consumer);

	if (run)
		advise(line, &first);
	run_free(run);
}
