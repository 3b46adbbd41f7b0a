/* Recognises the same function in different builds, although its line or its source has changed. */
#include <string.h>

#include "converters/model/run.h"
#include "converters/model/run_internal.h"

/*
 * The functions that have the same name and the same base name of their file. They count as one
 * function, unless a single trace has two of them. For that case, a second family groups them by
 * the file's name as it is shown.
 */
struct family {
	const struct function *first;
	const struct function *latest;
	uint32_t latest_trace;
	bool ambiguous; /* some trace has two of them */
};

/* Finds or adds it. Returns NULL when out of memory. */
static struct family *family_by(struct run *run, const struct function *function,
				bool by_shown_name)
{
	const char *file =
		run_string(run, by_shown_name ? function->file : basename(function->file));
	struct set_key key =
		SET_KEY(by_shown_name, (uintptr_t)function->source_name, (uintptr_t)file);

	if (!file)
		return NULL;
	return copy_set_find(&run->lookup->families, key)
		       ?: copy_set_add(&run->lookup->families, key,
				       &(struct family){ .first = function },
				       sizeof(struct family));
}

static bool join_family(struct run *run, const struct function *function, bool by_shown_name)
{
	struct family *family = family_by(run, function, by_shown_name);

	if (!family)
		return false;
	if (family->latest && family->latest != function &&
	    family->latest_trace == run->trace_count)
		family->ambiguous = true;
	family->latest = function;
	family->latest_trace = run->trace_count;
	return true;
}

bool run_join_family(struct run *run, const struct function *function)
{
	return join_family(run, function, false);
}

void run_join_shown_families(struct run *run)
{
	for (uint32_t i = 0; i < run->function_count; i++)
		if (run->functions[i]->last_trace == run->trace_count)
			join_family(run, run->functions[i], true);
}

static const struct family *family_of(struct run *run, const struct function *function)
{
	for (int by_shown_name = 0; by_shown_name < 2; by_shown_name++) {
		const struct family *family = family_by(run, function, by_shown_name);

		if (family && family->latest && !family->ambiguous)
			return family;
	}
	return NULL;
}

void run_merge_families(struct run *run)
{
	for (uint32_t i = 0; i < run->function_count; i++) {
		const struct family *family = family_of(run, run->functions[i]);

		if (!family || family->first == run->functions[i])
			continue;
		run->functions[i]->merged = family->first;
		function_add_sums(run->functions[family->first->index], run->functions[i]);
	}
}
