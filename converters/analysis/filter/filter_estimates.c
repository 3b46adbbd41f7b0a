#include "converters/analysis/filter/filter_estimates.h"

#include <glib.h>

/* Recursion under a large --depth has very many places. Past this, all counts are estimates. */
enum {
	MOST_STEPS = 1 << 22
};

/* What the filter makes of a call. */
enum outcome {
	LEFT_OUT = 1 << 0,
	ROOT = 1 << 1,
	UNDER_ITS_CALLER = 1 << 2,
	UNDER_ANOTHER = 1 << 3,
};

struct counted_arc {
	const struct function *callee;
	unsigned outcomes;
};

struct visit {
	const struct function *function; /* NULL outside all calls */
	struct filter_place place;
};

struct filter_estimates {
	const struct filter_rule *rule;
	GArray *visits;      /* where each function can have been */
	GHashTable *visited; /* the same, as keys */
	GHashTable *arcs;    /* by caller, an array of struct counted_arc */
	GHashTable *pairs;   /* the same, as keys */
	bool played_in_range;
	bool played_outside_range;
};

static size_t number_of(const struct function *function)
{
	return function ? function->index + 1 : 0;
}

static void add_visit(struct filter_estimates *estimates, const struct function *function,
		      struct filter_place place)
{
	/* Without --depth, it only matters whether any caller is kept. */
	place.depth = MIN(place.depth, MAX(estimates->rule->depth, 1));

	size_t key = number_of(function) << 32 | (size_t)place.depth << 5 |
		     (size_t)place.scopes << 1 | place.kept;

	if (g_hash_table_add(estimates->visited, GSIZE_TO_POINTER(key)))
		g_array_append_val(estimates->visits, ((struct visit){ function, place }));
}

struct filter_estimates *filter_estimates_new(const struct filter_rule *rule)
{
	struct filter_estimates *estimates = g_new(struct filter_estimates, 1);

	*estimates = (struct filter_estimates){
		.rule = rule,
		.visits = g_array_new(FALSE, FALSE, sizeof(struct visit)),
		.visited = g_hash_table_new(NULL, NULL),
		.arcs = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
		.pairs = g_hash_table_new(NULL, NULL),
	};
	add_visit(estimates, NULL, (struct filter_place){ 0 });
	return estimates;
}

void filter_estimates_free(struct filter_estimates *estimates)
{
	g_array_unref(estimates->visits);
	g_hash_table_unref(estimates->visited);
	g_hash_table_unref(estimates->arcs);
	g_hash_table_unref(estimates->pairs);
	g_free(estimates);
}

void filter_estimates_add(struct filter_estimates *estimates, struct call *call,
			  struct filter_place place, bool is_in_range)
{
	struct function *caller = call->depth ? call_parent(call)->function : NULL;

	estimates->played_in_range |= is_in_range;
	estimates->played_outside_range |= !is_in_range;
	add_visit(estimates, call->function, place);
	if (!(call->flags & CALL_ESTIMATED) || !call->count ||
	    !g_hash_table_add(estimates->pairs, GSIZE_TO_POINTER(number_of(caller) << 32 |
								 number_of(call->function))))
		return;

	GArray *arcs = g_hash_table_lookup(estimates->arcs, caller);

	if (!arcs)
		g_hash_table_insert(estimates->arcs, caller,
				    arcs = g_array_new(FALSE, FALSE, sizeof(struct counted_arc)));
	g_array_append_val(arcs, ((struct counted_arc){ call->function, 0 }));
}

static enum outcome outcome_of(struct filter_place caller, struct filter_place callee)
{
	if (!callee.kept)
		return LEFT_OUT;
	return caller.kept ? UNDER_ITS_CALLER : caller.depth ? UNDER_ANOTHER : ROOT;
}

/* Follows each arc from every place of its caller. Returns false if there are too many. */
static bool find_outcomes(struct filter_estimates *estimates, const uint16_t *verdicts)
{
	size_t steps = 0;

	for (guint i = 0; i < estimates->visits->len; i++) {
		struct visit caller = g_array_index(estimates->visits, struct visit, i);
		GArray *arcs = g_hash_table_lookup(estimates->arcs, caller.function);

		for (guint a = 0; arcs && a < arcs->len; a++) {
			struct counted_arc *arc = &g_array_index(arcs, struct counted_arc, a);
			struct filter_place place = filter_step(estimates->rule, caller.place,
								verdicts[arc->callee->index]);

			if (++steps > MOST_STEPS)
				return false;
			arc->outcomes |= outcome_of(caller.place, place);
			add_visit(estimates, arc->callee, place);
		}
	}
	return true;
}

static unsigned marks_for(unsigned outcomes)
{
	if (outcomes & LEFT_OUT)
		return outcomes == LEFT_OUT ? 0 : CALLS_ESTIMATED | CALLERS_ESTIMATED;
	return outcomes == ROOT || outcomes == UNDER_ITS_CALLER ? 0 : CALLERS_ESTIMATED;
}

void filter_estimates_mark(struct filter_estimates *estimates, uint16_t *verdicts)
{
	if (!estimates->played_in_range)
		return;

	/*
	 * Nor is it known when counted calls were made, so a range may have left any of them out.
	 */
	unsigned possible = estimates->played_outside_range ? LEFT_OUT : 0;
	GHashTableIter each;

	if (!find_outcomes(estimates, verdicts))
		possible = LEFT_OUT | UNDER_ANOTHER;
	g_hash_table_iter_init(&each, estimates->arcs);
	for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
		const GArray *arcs = value;

		for (guint a = 0; a < arcs->len; a++) {
			const struct counted_arc *arc = &g_array_index(arcs, struct counted_arc, a);

			verdicts[arc->callee->index] |= marks_for(arc->outcomes | possible);
		}
	}
}
