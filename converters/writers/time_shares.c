#include "converters/writers/time_shares.h"

#include "common/base/units.h"
#include "converters/names/shorten.h"
#include "converters/threads/idle.h"

enum {
	LEAST_TOTAL_NS = 10000000 /* in a shorter run, the first call of any library dominates */
};

void time_shares_add(struct time_shares *shares, const struct function *function, uint64_t self_ns,
		     uint64_t calls, bool has_caller)
{
	shares->total_ns += self_ns;
	if (!has_caller || !(function->flags & (FUNCTION_SYSTEM | FUNCTION_LIBRARY)))
		return;
	if (idle_is_wait(shares->run->functions[function->index], self_ns / MAX(calls, 1)))
		idle_add_wait(&shares->waits, function, self_ns);
	else
		shares->system_ns += self_ns;
}

char *time_shares_advice(const struct time_shares *shares, bool is_table)
{
	double total_ns = (double)shares->total_ns;

	if (shares->total_ns < LEAST_TOTAL_NS)
		return NULL;
	if (shares->system_ns > shares->total_ns / 2)
		return g_strdup_printf("Libraries and system headers have %s of the time. "
				       "--hide-system charges it to your own functions.",
				       units_percent((double)shares->system_ns, total_ns).text);
	if (shares->waits.waited_ns <= shares->total_ns / 3)
		return NULL;

	g_autofree char *name = name_plain(shares->waits.waits_in);
	g_autofree char *remedy =
		is_table ? g_strdup_printf("-P%s leaves that out", name)
		: shares->run->measures & 1U << MEASURE_RUNNING
			? g_strdup("The measure 'running' has the work alone")
			: g_strdup("'ctrace record --cpu' adds the measure 'running'");

	return g_strdup_printf("Waiting has %s of the time, mostly in %s. %s%s.",
			       units_percent((double)shares->waits.waited_ns, total_ns).text, name,
			       remedy,
			       strstr(name, "cond") || strstr(name, "sem_")
				       ? ", and 'ctrace locks' says what was waited for"
				       : "");
}

char *time_shares_of_paths(const struct path_tree *tree, const struct run *run,
			   uint32_t calls_column, uint32_t time_column)
{
	struct time_shares shares = { .run = run };

	for (uint32_t i = 1; i < tree->count; i++)
		time_shares_add(&shares, tree->paths[i].function,
				path_weights(tree, i)[time_column],
				path_weights(tree, i)[calls_column], tree->paths[i].parent);
	return time_shares_advice(&shares, false);
}
