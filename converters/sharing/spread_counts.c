/*
 * Spreads the exact count of each arc over the paths that end in its caller.
 *
 * Each piece was one call on its path. The other calls follow the time that samples gave the arc's
 * paths. Where samples are few, they follow how busy the caller's paths were, which is known only
 * once the caller's own calls are spread. So callers are taken before their callees.
 */
#include <sys/param.h>

#include "common/base/array.h"
#include "converters/sharing/apportion.h"
#include "converters/sharing/play.h"

enum {
	CONVINCING_SAMPLES = 8, /* of an arc, to go by them alone */
	MAX_GUESSES = 16        /* about how many paths an arc may get without evidence */
};

struct vertex_place {
	uint32_t first_path;
	uint32_t reached_by; /* the arc by which the search first came to it */
	uint32_t next_arc;   /* that the search has yet to follow */
	bool is_reached;
};

struct path_links {
	uint32_t next_of_vertex;
	uint32_t next_of_arc;
};

/* A path of the caller, and its share of the calls that lack evidence. */
struct guess {
	uint32_t path;
	double share;
};

/* All lists of paths end with NO_PATH. */
struct spreading {
	struct pool_tree *tree;
	struct arc_graph *graph;
	struct run *run;
	struct vertex_place *places;
	uint32_t *first_of_arc;
	uint32_t listed_arcs; /* later ones lead to made-up roots, and have no calls */
	struct path_links *links;
	uint32_t linked;
	uint32_t *order; /* of the vertices, callees first */
	uint32_t ordered;
	uint32_t *route;
	struct guess guesses[MAX_GUESSES + 1];
	uint32_t guess_count;
};

static void link_new_paths(struct spreading *spreading)
{
	struct pool_tree *tree = spreading->tree;

	for (; spreading->linked < tree->path_count; spreading->linked++) {
		uint32_t number = spreading->linked;
		const struct pool_path *path = &tree->paths[number];

		if (!array_make_room(&spreading->links, number, sizeof *spreading->links)) {
			tree->lacked_memory = true;
			return;
		}
		spreading->links[number].next_of_vertex =
			spreading->places[path->vertex].first_path;
		spreading->places[path->vertex].first_path = number;
		if (path->arc >= spreading->listed_arcs)
			continue;
		spreading->links[number].next_of_arc = spreading->first_of_arc[path->arc];
		spreading->first_of_arc[path->arc] = number;
	}
}

/* Depth first, without recursion. */
static void search_from(struct spreading *spreading, uint32_t start)
{
	const struct known_arc *arcs = spreading->graph->arcs;

	if (spreading->places[start].is_reached)
		return;
	spreading->places[start].is_reached = true;
	for (uint32_t at = start;;) {
		struct vertex_place *place = &spreading->places[at];
		uint32_t arc = place->next_arc;

		if (!arc) {
			spreading->order[spreading->ordered++] = at;
			if (at == start)
				return;
			at = arcs[place->reached_by].caller;
			continue;
		}
		place->next_arc = arcs[arc].next;
		if (spreading->places[arcs[arc].callee].is_reached)
			continue;
		at = arcs[arc].callee;
		spreading->places[at].is_reached = true;
		spreading->places[at].reached_by = arc;
	}
}

/* In a trace that lacks its start, some functions have no known caller. */
static void order_vertices(struct spreading *spreading)
{
	const struct arc_graph *graph = spreading->graph;

	for (uint32_t i = 0; i < graph->vertex_count; i++)
		if (!graph->vertices[i].is_called)
			search_from(spreading, i);
	for (uint32_t i = 0; i < graph->vertex_count; i++)
		search_from(spreading, i);
}

static uint32_t add_root(struct spreading *spreading, uint32_t vertex)
{
	struct site like = { .function = spreading->graph->vertices[vertex].function };
	const struct site *site = run_site(spreading->run, &like);

	spreading->tree->lacked_memory |= !site;
	return site ? pool_tree_exact_child(spreading->tree, 0, site) : NO_PATH;
}

/* Gives the vertex a path if it has none, along known arcs from the nearest caller that has one. */
static void ensure_path(struct spreading *spreading, uint32_t vertex)
{
	uint32_t length = 0;

	while (spreading->places[vertex].first_path == NO_PATH &&
	       spreading->places[vertex].reached_by) {
		spreading->route[length++] = spreading->places[vertex].reached_by;
		vertex = spreading->graph->arcs[spreading->places[vertex].reached_by].caller;
	}

	uint32_t path = spreading->places[vertex].first_path;

	if (path == NO_PATH)
		path = add_root(spreading, vertex);
	while (length && path != NO_PATH)
		path = pool_tree_exact_child(
			spreading->tree, path,
			spreading->graph->arcs[spreading->route[--length]].site);
	link_new_paths(spreading);
}

/* Never 0, so that paths without any evidence share alike. */
static double busyness(const struct pool_path *path)
{
	return (double)path->pool.work + (double)path->count + 1e-6;
}

/* If the caller has many paths, the busiest of each run of them stands for that run. */
static void make_guesses(struct spreading *spreading, uint32_t vertex)
{
	const struct pool_path *paths = spreading->tree->paths;
	uint32_t first = spreading->places[vertex].first_path, count = 0;
	struct guess guess = { NO_PATH, 0 };
	double sum = 0;

	for (uint32_t at = first; at != NO_PATH; at = spreading->links[at].next_of_vertex) {
		sum += busyness(&paths[at]);
		count++;
	}
	spreading->guess_count = 0;
	for (uint32_t at = first, next; at != NO_PATH; at = next) {
		bool has_room = spreading->guess_count < MAX_GUESSES;

		next = spreading->links[at].next_of_vertex;
		if (guess.path == NO_PATH || busyness(&paths[at]) > busyness(&paths[guess.path]))
			guess.path = at;
		guess.share += busyness(&paths[at]) / sum;
		if (next == NO_PATH ||
		    (has_room && (count <= MAX_GUESSES || guess.share * MAX_GUESSES >= 1))) {
			spreading->guesses[spreading->guess_count++] = guess;
			guess = (struct guess){ NO_PATH, 0 };
		}
	}
}

static double weigh_pieces(const struct pool_path *path)
{
	return (double)path->pieces;
}

static double weigh_time(const struct pool_path *path)
{
	return (double)path->total_ns;
}

typedef double path_weight(const struct pool_path *path);

static double weigh_arc(const struct spreading *spreading, uint32_t arc, path_weight *weigh)
{
	double sum = 0;

	for (uint32_t at = spreading->first_of_arc[arc]; at != NO_PATH;
	     at = spreading->links[at].next_of_arc)
		sum += weigh(&spreading->tree->paths[at]);
	return sum;
}

static void spread_by(struct spreading *spreading, uint32_t arc, path_weight *weigh, uint64_t calls)
{
	struct apportioning whole = { calls, weigh_arc(spreading, arc, weigh) };

	for (uint32_t at = spreading->first_of_arc[arc], next; at != NO_PATH; at = next) {
		struct pool_path *path = &spreading->tree->paths[at];

		next = spreading->links[at].next_of_arc;
		path->count += apportion(&whole, weigh(path), next == NO_PATH);
	}
}

static void spread_by_guesses(struct spreading *spreading, uint32_t arc, uint64_t calls)
{
	struct apportioning whole = { calls, 1 };

	for (uint32_t i = 0; i < spreading->guess_count; i++) {
		const struct guess *guess = &spreading->guesses[i];
		uint64_t part = apportion(&whole, guess->share, i + 1 == spreading->guess_count);
		uint32_t path = part ? pool_tree_exact_child(spreading->tree, guess->path,
							     spreading->graph->arcs[arc].site)
				     : NO_PATH;

		if (path != NO_PATH)
			spreading->tree->paths[path].count += part;
	}
	link_new_paths(spreading);
}

static void spread_arc(struct spreading *spreading, uint32_t arc, uint64_t calls)
{
	struct apportioning rest = { calls, (double)calls };
	double enough_ns = CONVINCING_SAMPLES * pool_tree_interval_ns(spreading->tree);
	double sampled_ns = weigh_arc(spreading, arc, weigh_time);

	spread_by(spreading, arc, weigh_pieces,
		  apportion(&rest, weigh_arc(spreading, arc, weigh_pieces), false));
	rest.weight_left = enough_ns;
	if (sampled_ns > 0)
		spread_by(spreading, arc, weigh_time, apportion(&rest, sampled_ns, false));
	spread_by_guesses(spreading, arc, rest.left);
}

static void spread_from(struct spreading *spreading, uint32_t vertex)
{
	const struct arc_graph *graph = spreading->graph;
	bool has_guesses = false;

	for (uint32_t arc = graph->vertices[vertex].first_arc; arc; arc = graph->arcs[arc].next) {
		uint64_t calls = graph->arcs[arc].calls[spreading->tree->stretch];

		if (!calls)
			continue;
		if (!has_guesses) {
			ensure_path(spreading, vertex);
			make_guesses(spreading, vertex);
			has_guesses = true;
		}
		spread_arc(spreading, arc, calls);
	}
}

void spread_counts(struct pool_tree *tree, struct run *run)
{
	struct arc_graph *graph = tree->graph;
	struct spreading spreading = {
		.tree = tree,
		.graph = graph,
		.run = run,
		.places = calloc(graph->vertex_count, sizeof *spreading.places),
		.first_of_arc = calloc(graph->arc_count, sizeof(uint32_t)),
		.listed_arcs = graph->arc_count,
		.links = calloc(1, sizeof *spreading.links),
		.order = calloc(graph->vertex_count, sizeof(uint32_t)),
		.route = calloc(graph->vertex_count, sizeof(uint32_t)),
	};

	if (spreading.places && spreading.first_of_arc && spreading.links && spreading.order &&
	    spreading.route) {
		for (uint32_t i = 0; i < graph->vertex_count; i++)
			spreading.places[i] =
				(struct vertex_place){ NO_PATH,
						       .next_arc = graph->vertices[i].first_arc };
		for (uint32_t i = 0; i < graph->arc_count; i++)
			spreading.first_of_arc[i] = NO_PATH;
		link_new_paths(&spreading);
		order_vertices(&spreading);
		while (spreading.ordered)
			spread_from(&spreading, spreading.order[--spreading.ordered]);
	} else {
		tree->lacked_memory = true;
	}
	free(spreading.places);
	free(spreading.first_of_arc);
	free(spreading.links);
	free(spreading.order);
	free(spreading.route);
}
