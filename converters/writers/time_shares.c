#include "converters/writers/time_shares.h"

#include "common/base/units.h"
#include "converters/names/shorten.h"
#include "converters/threads/idle.h"

enum {
	CONTENDED_NS = 250,
	LEAST_TOTAL_NS = 10000000, /* in a shorter run, the first call of any library dominates */
	NAMED_WAIT_DIVISOR = 50    /* a smaller part of the time is not worth an option */
};

/* Such waits make no thread idle. A lock that is free takes a few nanoseconds. */
static bool waits_for_lock_or_disk(const struct function *function, uint64_t mean_ns)
{
	static GRegex *names; /* compiled once, since every path is tested */

	if (!(function->flags & FUNCTION_LIBRARY) || mean_ns < CONTENDED_NS)
		return false;
	if (!names)
		names = g_regex_new(
			"^((pthread_(mutex|rwlock)|mtx)_(timed|clock)?(rd|wr)?lock|f(data)?sync)$",
			0, 0, NULL);
	return g_regex_match(names, function->name, 0, NULL);
}

void time_shares_add(struct time_shares *shares, const struct function *function, uint64_t self_ns,
		     uint64_t calls, bool has_caller)
{
	uint64_t mean_ns = self_ns / MAX(calls, 1);

	shares->total_ns += self_ns;
	if (!has_caller || !(function->flags & (FUNCTION_SYSTEM | FUNCTION_LIBRARY)))
		return;
	if (!idle_is_wait(shares->run->functions[function->index], mean_ns) &&
	    !waits_for_lock_or_disk(function, mean_ns)) {
		shares->system_ns += self_ns;
		return;
	}
	if (!shares->waits)
		shares->waits = g_hash_table_new(NULL, NULL);
	shares->waited_ns += self_ns;
	self_ns += GPOINTER_TO_SIZE(g_hash_table_lookup(shares->waits, function));
	g_hash_table_insert(shares->waits, (void *)function, GSIZE_TO_POINTER(self_ns));
}

static struct units share_of(const struct time_shares *shares, uint64_t ns)
{
	return units_percent((double)ns, (double)shares->total_ns);
}

static char *advise_on_waits(const struct time_shares *shares, enum advice_for output)
{
	bool is_table = output == ADVICE_FOR_TABLE;
	g_autoptr(GString) names = g_string_new(NULL);
	GString *advice = g_string_new(NULL);
	const char *sleep = NULL;

	for (uint32_t i = 0; i < shares->run->function_count; i++) {
		const struct function *function = shares->run->functions[i];

		if (GPOINTER_TO_SIZE(g_hash_table_lookup(shares->waits, function)) <=
		    shares->total_ns / NAMED_WAIT_DIVISOR)
			continue;

		g_autofree char *name = name_plain(function);

		g_string_append_printf(names, "%s%s", names->len ? "," : "", name);
		sleep = strstr(name, "sleep") ? function->name : sleep;
	}
	g_string_printf(advice, "Waiting has %s of the time.",
			share_of(shares, shares->waited_ns).text);
	if (g_regex_match_simple("cond|sem_|_(rd|wr|timed)?lock", names->str, 0, 0))
		g_string_append(advice, output == ADVICE_FOR_PAGE
						? " The tab Locks ranks the locks."
						: " 'ctrace locks' ranks the locks.");
	if (is_table && sleep)
		g_string_append_printf(advice, " -q%s shows who sleeps.", sleep);
	if (is_table)
		g_string_append_printf(advice, " -P%s leaves it out.", names->str);
	return g_string_free(advice, FALSE);
}

/* Threads also wait in other system calls, and for a processor. Returns NULL if not much. */
static char *advise_on_cpu(const struct time_shares *shares, bool has_waits, bool is_table)
{
	const struct run *run = shares->run;
	uint64_t cpu_ns = run->utime_ns + run->stime_ns - (run->raw ? 0 : run->probe_ns);
	uint64_t rest_ns = shares->total_ns - (has_waits && is_table ? shares->waited_ns : 0);

	if (!run->has_cpu_times || cpu_ns > rest_ns / 3 * 2 || rest_ns < LEAST_TOTAL_NS)
		return NULL;
	return g_strdup_printf(
		"The program had a CPU for only %s%s, so much of %s %s is waiting. %s.",
		units_duration(cpu_ns).text, run->raw ? "" : " without the probes",
		rest_ns < shares->total_ns ? "the other" : "these", units_duration(rest_ns).text,
		!(run->measures & 1U << MEASURE_RUNNING)
			? "'ctrace record --cpu' tells work from waiting"
		: is_table ? "--sort=running shows the work alone"
			   : "The measure 'running' has the work alone");
}

static char *advise_on_kernel(const struct run *run)
{
	uint64_t cpu_ns = run->utime_ns + run->stime_ns - run->probe_ns;

	if (!run->has_cpu_times || run->filter_note || run->stime_ns < LEAST_TOTAL_NS ||
	    run->stime_ns < cpu_ns / 3)
		return NULL;
	return g_strdup_printf(
		"System calls and page faults took %s of the CPU time. They count in "
		"the functions that caused them, such as printf or read.",
		units_percent((double)MIN(run->stime_ns, cpu_ns), (double)cpu_ns).text);
}

char **time_shares_advice(struct time_shares *shares, enum advice_for output)
{
	char **advice = g_new0(char *, 4), **next = advice;
	bool is_long = shares->total_ns >= LEAST_TOTAL_NS;
	bool has_waits = is_long && shares->waited_ns > shares->total_ns / 4;

	if (has_waits)
		*next++ = advise_on_waits(shares, output);
	*next = advise_on_cpu(shares, has_waits, output == ADVICE_FOR_TABLE);
	/* Where much of that time is waiting, hiding would pass it off as the callers' work. */
	if (is_long && !*advice && shares->system_ns > shares->total_ns / 2)
		*next = g_strdup_printf("Libraries and system headers have %s of the time. "
					"%s charges it to your own functions.",
					share_of(shares, shares->system_ns).text,
					output == ADVICE_FOR_PAGE ? "Switching 'System code' off"
								  : "--hide-system");
	next += *next != NULL;
	*next = output == ADVICE_FOR_TABLE ? advise_on_kernel(shares->run) : NULL;
	g_clear_pointer(&shares->waits, g_hash_table_unref);
	return advice;
}

char **time_shares_of_paths(const struct path_tree *tree, const struct run *run,
			    uint32_t calls_column, uint32_t time_column, enum advice_for output)
{
	struct time_shares shares = { .run = run };

	for (uint32_t i = 1; i < tree->count; i++)
		time_shares_add(&shares, tree->paths[i].function,
				path_weights(tree, i)[time_column],
				path_weights(tree, i)[calls_column], tree->paths[i].parent);
	return time_shares_advice(&shares, output);
}
