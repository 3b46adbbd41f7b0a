/* Plays a tree to a consumer, as call.h describes. */
#include "converters/sharing/play.h"

#include <stdlib.h>
#include <sys/param.h>

/* Only the paths that are played are linked. Since the root is nobody's child, 0 ends a list. */
struct played_path {
	uint32_t first_child;
	uint32_t next_sibling;
	uint32_t height;
};

struct player {
	struct pool_tree *tree;
	struct consumer *consumer;
	struct thread *thread;
	uint64_t time_ns;
	struct played_path *played;
	struct call *calls;
	uint32_t depth;
};

static bool has_news(const struct pool_path *path)
{
	return path->count || path->pool.work || path->self_ns || path->samples ||
	       path->self_split.running_ns || path->self_split.blocked_ns ||
	       path->self_split.preempted_ns;
}

static void link_paths(const struct pool_tree *tree, struct played_path *played)
{
	for (uint32_t i = tree->path_count; --i;) {
		struct played_path *parent = &played[tree->paths[i].parent];

		if (!played[i].first_child && !has_news(&tree->paths[i]))
			continue;
		played[i].next_sibling = parent->first_child;
		parent->first_child = i;
		parent->height = MAX(parent->height, played[i].height + 1);
	}
}

static void charge(struct player *player, enum measure measure, int64_t amount)
{
	struct consumer *consumer = player->consumer;

	if (!amount)
		return;
	if (player->depth && !call_charge(&player->calls[player->depth - 1], measure, amount))
		player->tree->lacked_memory = true;
	if (consumer->charge)
		consumer->charge(consumer, player->thread, measure, amount, player->time_ns);
}

static void charge_split(struct player *player, const struct time_split *split)
{
	charge(player, MEASURE_RUNNING, split->running_ns);
	charge(player, MEASURE_BLOCKED, split->blocked_ns);
	charge(player, MEASURE_PREEMPTED, split->preempted_ns);
}

static void enter(struct player *player, uint32_t number)
{
	const struct pool_path *path = &player->tree->paths[number];
	const struct site *site = path_site(player->tree, number);
	struct call *call = &player->calls[player->depth];

	*call = (struct call){ .site = site,
			       .depth = player->depth++,
			       .flags = CALL_SUMMED | CALL_ESTIMATED,
			       .function = site->function,
			       .begin_ns = player->time_ns,
			       .cost_ns = path->cost_ns,
			       .count = path->count,
			       .samples = MIN(path->samples, UINT32_MAX) };
	if (player->consumer->enter)
		player->consumer->enter(player->consumer, player->thread, call);
	charge_split(player, &path->self_split);
}

static void leave(struct player *player, uint32_t number)
{
	struct call *call = &player->calls[--player->depth];

	call->end_ns = player->time_ns;
	call->self_ns = player->tree->paths[number].self_ns;
	call->total_ns = player->tree->paths[number].total_ns;
	call_weigh_share(call, 1);
	if (player->consumer->leave)
		player->consumer->leave(player->consumer, player->thread, call);
	player->tree->lacked_memory |= !call_pass_amounts_up(call, true);
}

/* Depth first, without recursion. */
static void play_paths(struct player *player)
{
	const struct played_path *played = player->played;

	charge_split(player, &player->tree->paths[0].self_split);
	for (uint32_t at = played[0].first_child; at;) {
		enter(player, at);
		if (played[at].first_child) {
			at = played[at].first_child;
			continue;
		}
		for (; at && !played[at].next_sibling; at = player->tree->paths[at].parent)
			leave(player, at);
		if (at)
			leave(player, at);
		at = played[at].next_sibling;
	}
}

void play_tree(struct pool_tree *tree, struct consumer *consumer, struct thread *thread,
	       uint64_t time_ns)
{
	struct player player = { tree, consumer, thread, time_ns,
				 .played = calloc(tree->path_count, sizeof *player.played) };

	if (player.played) {
		link_paths(tree, player.played);
		player.calls = calloc(player.played[0].height + 1, sizeof *player.calls);
	}
	if (player.calls)
		play_paths(&player);
	else
		tree->lacked_memory = true;
	free(player.played);
	free(player.calls);
}
