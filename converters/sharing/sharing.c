#include "converters/sharing/sharing.h"

#include <sys/param.h>

#include "common/base/array.h"
#include "converters/sharing/apportion.h"
#include "converters/sharing/play.h"

/*
 * How much of a counted call's cost the samples find in the callee. The rest is in the caller,
 * since an entry looks for a request after most of its work, and a return before most of its own.
 */
#define CALLEE_SHARE_OF_COST 0.1

struct span {
	struct pool pool;
	bool has_work;
	/* Of the innermost call's own code. They count only if the span proves to have work. */
	uint64_t samples;
	double sampled_ns;
};

struct sharing {
	struct run *run;
	struct thread *thread;
	struct consumer *consumer;
	struct arc_graph graph;
	struct pool_tree *trees[STRETCHES]; /* NULL until needed */
	unsigned stretch;                   /* the present one */
	struct span span;
	uint32_t *open_paths; /* by depth: in the present stretch's tree */
	uint32_t open_capacity;
	uint32_t placed_calls; /* so many of the open calls have their path there */

	/* About the last sample. */
	uint32_t last_chain; /* in the present tree; 0 if the sample is the span's */
	double spare_ns;     /* how much of its weight it may still lose */

	/* The last call that was taken from an earlier play. */
	struct pool_tree *played_tree;
	uint32_t played_path;
	uint32_t played_calls; /* on that path */

	/* Counts come in batches, which are divided among the stretches as their work was. */
	double batch_work[STRETCHES];
	double later_work[STRETCHES];
	bool has_later_work;

	bool lacked_memory;
};

static unsigned stretch_at(const struct sharing *sharing, uint64_t time_ns)
{
	return (time_ns >= sharing->consumer->cuts_ns[0]) +
	       (time_ns >= sharing->consumer->cuts_ns[1]);
}

struct sharing *sharing_new(struct run *run, struct thread *thread, struct consumer *consumer,
			    uint64_t now_ns)
{
	struct sharing *sharing = malloc(sizeof *sharing);

	if (!sharing)
		return NULL;
	*sharing = (struct sharing){ .run = run, .thread = thread, .consumer = consumer };
	sharing->stretch = stretch_at(sharing, now_ns);
	if (arc_graph_init(&sharing->graph))
		return sharing;
	sharing_free(sharing);
	return NULL;
}

void sharing_free(struct sharing *sharing)
{
	if (!sharing)
		return;
	for (unsigned i = 0; i < STRETCHES; i++)
		pool_tree_free(sharing->trees[i]);
	arc_graph_clear(&sharing->graph);
	free(sharing->open_paths);
	free(sharing);
}

/* Returns NULL when out of memory. */
static struct pool_tree *tree_of(struct sharing *sharing, unsigned stretch)
{
	if (!sharing->trees[stretch] &&
	    !(sharing->trees[stretch] = pool_tree_new(&sharing->graph, stretch)))
		sharing->lacked_memory = true;
	return sharing->trees[stretch];
}

static bool place_next_call(struct sharing *sharing, struct pool_tree *tree, struct call *call)
{
	uint32_t depth = sharing->placed_calls;

	if (depth == sharing->open_capacity) {
		if (!array_make_room(&sharing->open_paths, depth, sizeof *sharing->open_paths))
			return false;
		sharing->open_capacity++;
	}

	uint32_t path =
		pool_tree_child(tree, depth ? sharing->open_paths[depth - 1] : 0, call->site);

	sharing->open_paths[depth] = path;
	sharing->placed_calls += path != NO_PATH;
	return path != NO_PATH;
}

/* Looks paths up only when they are needed, since many calls have no counted callee. */
static inline uint32_t path_of(struct sharing *sharing, struct call *call)
{
	struct pool_tree *tree = tree_of(sharing, sharing->stretch);

	if (!tree || !call)
		return tree ? 0 : NO_PATH;
	while (sharing->placed_calls <= call->depth) {
		if (!place_next_call(sharing, tree, call - call->depth + sharing->placed_calls)) {
			sharing->lacked_memory = true;
			return NO_PATH;
		}
	}
	return sharing->open_paths[call->depth];
}

void sharing_end_span(struct sharing *sharing, struct call *innermost)
{
	struct span *span = &sharing->span;
	uint32_t path = span->has_work ? path_of(sharing, innermost) : NO_PATH;

	if (path != NO_PATH) {
		struct pool_tree *tree = sharing->trees[sharing->stretch];

		pool_add(&tree->paths[path].pool, &span->pool);
		if (span->samples)
			pool_tree_add_samples(tree, path, path, span->samples, span->sampled_ns);
	}
	/* In parts, or GCC clears it with a slow string instruction. */
	span->pool = (struct pool){ 0 };
	span->has_work = false;
	span->samples = 0;
	span->sampled_ns = 0;
	sharing->spare_ns = 0;
}

/* A span that crosses a cut goes on in the next stretch's tree. */
static inline void move_to(struct sharing *sharing, struct call *innermost, uint64_t time_ns)
{
	unsigned stretch = stretch_at(sharing, time_ns);
	bool has_work = sharing->span.has_work;

	if (stretch == sharing->stretch)
		return;
	sharing_end_span(sharing, innermost);
	sharing->span.has_work = has_work;
	sharing->stretch = stretch;
	sharing->placed_calls = 0;
}

void sharing_pass(struct sharing *sharing, struct call *innermost, const struct span_part *part)
{
	move_to(sharing, innermost, part->begin_ns);
	pool_add(&sharing->span.pool, &(struct pool){ .time_ns = part->kept_ns,
						      .raw_ns = part->raw_ns,
						      .work_ns = part->work_ns,
						      .split = part->split });
}

void sharing_work(struct sharing *sharing, uint64_t units, uint64_t begin_ns, uint64_t end_ns)
{
	unsigned stretch = stretch_at(sharing, begin_ns);
	double left = (double)units;

	sharing->span.has_work = true;
	sharing->span.pool.work += units;
	for (; stretch < STRETCHES - 1 && sharing->consumer->cuts_ns[stretch] < end_ns; stretch++) {
		uint64_t cut_ns = MAX(sharing->consumer->cuts_ns[stretch], begin_ns);
		double part = left * (double)(cut_ns - begin_ns) / (double)(end_ns - begin_ns);

		sharing->later_work[stretch] += part;
		left -= part;
		begin_ns = cut_ns;
	}
	sharing->later_work[stretch] += left;
	sharing->has_later_work = true;
}

void sharing_add_piece(struct sharing *sharing, struct call *piece)
{
	move_to(sharing, call_parent(piece), piece->begin_ns);

	uint32_t path = path_of(sharing, piece);

	if (path != NO_PATH)
		sharing->trees[sharing->stretch]->paths[path].pieces++;
}

void sharing_leave(struct sharing *sharing, struct call *innermost)
{
	sharing_end_span(sharing, innermost);
	sharing->placed_calls = MIN(sharing->placed_calls, innermost->depth);
}

static struct timer_check *check_of(struct sharing *sharing, struct function *function)
{
	uint32_t vertex = arc_graph_vertex(&sharing->graph, function);

	sharing->lacked_memory |= !vertex;
	return &sharing->graph.vertices[vertex].checks[sharing->stretch];
}

void sharing_timer_sample(struct sharing *sharing, struct function *function, uint32_t time_ns)
{
	check_of(sharing, function)->timer_ns += time_ns;
}

void sharing_sample(struct sharing *sharing, struct call *innermost,
		    const struct thread_sample *sample)
{
	move_to(sharing, innermost, sample->time_ns);
	sharing->last_chain = 0;
	if (innermost && sample->has_timer)
		check_of(sharing, innermost->function)->sampled_ns += sample->interval_ns;
	if (!innermost || !sample->opened) {
		sharing->spare_ns = sample->interval_ns / 2.0;
		sharing->span.samples++;
		sharing->span.sampled_ns += sample->interval_ns;
		return;
	}

	struct call *first_piece = innermost - (sample->opened - 1);
	uint32_t owner = path_of(sharing, call_parent(first_piece)), leaf = owner;
	struct pool_tree *tree = sharing->trees[sharing->stretch];

	if (owner == NO_PATH)
		return;
	for (const struct call *piece = first_piece; piece <= innermost; piece++) {
		uint32_t child = pool_tree_child_under(tree, owner, leaf, piece->site);

		if (child == NO_PATH)
			break;
		leaf = child;
	}
	sharing->last_chain = pool_tree_add_samples(tree, owner, leaf, 1, sample->interval_ns);
	sharing->spare_ns = sharing->last_chain ? sample->interval_ns / 2.0 : 0;
}

/*
 * The wait is measured, so it must not count again in the sample's weight. The sampler sleeps for
 * at least half an interval. A longer wait also keeps later samples away, which makes up for it.
 */
void sharing_wait(struct sharing *sharing, uint64_t wait_ns)
{
	double lost_ns = MIN((double)wait_ns, sharing->spare_ns);

	if (lost_ns <= 0)
		return;
	sharing->spare_ns -= lost_ns;
	if (sharing->last_chain)
		sharing->trees[sharing->stretch]->chains[sharing->last_chain].weight_ns -= lost_ns;
	else
		sharing->span.sampled_ns -= lost_ns;
}

/* Returns the sum of the batch's weights, which is not 0. */
static double weigh_batch(struct sharing *sharing)
{
	double sum = 0;

	for (unsigned i = 0; i < STRETCHES; i++) {
		if (sharing->has_later_work)
			sharing->batch_work[i] = sharing->later_work[i];
		sharing->later_work[i] = 0;
		sum += sharing->batch_work[i];
	}
	sharing->has_later_work = false;
	return sum > 0 ? sum : (sharing->batch_work[sharing->stretch] = 1);
}

void sharing_count(struct sharing *sharing, const struct arc_counter *counter, uint64_t calls,
		   double cost_ns)
{
	struct arc_graph *graph = &sharing->graph;
	uint32_t number = arc_graph_arc(graph, counter->caller, counter->site);
	struct known_arc *arc = &graph->arcs[number];
	struct apportioning whole = { calls, weigh_batch(sharing) };
	unsigned last = STRETCHES - 1;

	sharing->lacked_memory |= !number;
	while (sharing->batch_work[last] <= 0)
		last--;
	for (unsigned i = 0; number && i <= last; i++) {
		uint64_t part = apportion(&whole, sharing->batch_work[i], i == last);
		double part_ns = cost_ns * (double)part / (double)calls;

		if (!part || !tree_of(sharing, i))
			continue;
		arc->calls[i] += counter_counts_calls(counter) ? part : 0;
		graph->vertices[arc->callee].cost_ns[i] += part_ns * CALLEE_SHARE_OF_COST;
		graph->vertices[arc->caller].cost_ns[i] += part_ns * (1 - CALLEE_SHARE_OF_COST);
	}
}

bool sharing_take_played(struct sharing *sharing, const struct call *call)
{
	struct pool_tree *tree = sharing->played_tree ?: tree_of(sharing, sharing->stretch);

	if (!tree || call->depth > sharing->played_calls)
		return false;
	sharing->played_tree = tree;
	for (; sharing->played_calls > call->depth; sharing->played_calls--)
		sharing->played_path = tree->paths[sharing->played_path].parent;

	uint32_t path = pool_tree_exact_child(tree, sharing->played_path, call->site);

	if (path == NO_PATH)
		return false;
	sharing->played_path = path;
	sharing->played_calls++;
	tree->paths[path].count += call->count;
	tree->paths[path].self_ns += call->self_ns;
	tree->paths[path].samples += call->samples;
	return true;
}

void sharing_keep_path(struct sharing *sharing, struct call *innermost)
{
	path_of(sharing, innermost);
}

void sharing_merge(struct sharing *into, const struct sharing *from)
{
	into->lacked_memory |= from->lacked_memory || !arc_graph_merge(&into->graph, &from->graph);
	for (unsigned i = 0; i < STRETCHES; i++)
		if (from->trees[i] && tree_of(into, i))
			pool_tree_merge(into->trees[i], from->trees[i]);
}

static void play_stretch(struct sharing *sharing, struct pool_tree *tree, uint64_t now_ns)
{
	const uint64_t *cuts_ns = sharing->consumer->cuts_ns;
	unsigned stretch = tree->stretch;

	if (stretch < STRETCHES - 1 && cuts_ns[stretch])
		now_ns = MIN(now_ns, cuts_ns[stretch] - 1);
	if (stretch)
		now_ns = MAX(now_ns, cuts_ns[stretch - 1]);
	share_time(tree);
	spread_counts(tree, sharing->run);
	play_tree(tree, sharing->consumer, sharing->thread, now_ns);
	sharing->lacked_memory |= tree->lacked_memory;
	if (tree->was_full)
		run_warn(sharing->run,
			 "a thread has too many call paths: counts are exact, but some time of "
			 "counted functions is shown on another path");
}

void sharing_play(struct sharing *sharing, uint64_t now_ns)
{
	sharing_end_span(sharing, NULL);
	for (unsigned i = 0; i < STRETCHES; i++)
		if (sharing->trees[i])
			play_stretch(sharing, sharing->trees[i], now_ns);
	if (sharing->lacked_memory)
		run_lose(sharing->run, "out of memory: some counted calls are missing");
}
