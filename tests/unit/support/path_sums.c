#include "tests/unit/support/path_sums.h"

#include <inttypes.h>
#include <stdio.h>

static void enter(struct consumer *self, struct thread *thread, struct call *call)
{
	struct path_sums *sums = (struct path_sums *)self;

	(void)thread;
	g_assert_true(!call->depth == !sums->path->len);
	if (call->depth)
		g_assert_false((call->flags ^ call_parent(call)->flags) & CALL_ESTIMATED);
	g_string_append_printf(sums->path, "%s%s", call->depth ? "/" : "", call->function->name);
	call->data.number = 0;
}

static void add(struct path_sums *sums, const struct call *call)
{
	struct path_sum *sum = g_tree_lookup(sums->sums, sums->path->str);

	if (!sum) {
		sum = g_new0(struct path_sum, 1);
		g_tree_insert(sums->sums, g_strdup(sums->path->str), sum);
	}
	for (int measure = 0; measure < MEASURE_COUNT; measure++)
		sum->of[measure] += call_self(call, measure);
	sum->samples += call->flags & CALL_ESTIMATED ? call->samples : 0;
}

static void leave(struct consumer *self, struct thread *thread, struct call *call)
{
	struct path_sums *sums = (struct path_sums *)self;
	bool is_played = call->flags & CALL_ESTIMATED;

	(void)thread;
	g_assert_cmpint((int64_t)call->total_ns, >=, 0);
	g_assert_cmpuint(call->self_ns + call->data.number, ==, call->total_ns);
	if (call->depth)
		call_parent(call)->data.number += call->total_ns;
	sums->played_calls += is_played;
	if (!sums->between_cuts ||
	    (is_played && call->begin_ns >= self->cuts_ns[0] && call->end_ns < self->cuts_ns[1]))
		add(sums, call);
	g_string_truncate(sums->path,
			  sums->path->len - strlen(call->function->name) - !!call->depth);
}

static int compare_paths(const void *a, const void *b, void *unused)
{
	(void)unused;
	return strcmp(a, b);
}

struct path_sums path_sums_new(void)
{
	return (struct path_sums){ { .enter = enter, .leave = leave, .takes_sums = true },
				   .sums = g_tree_new_full(compare_paths, NULL, g_free, g_free),
				   .path = g_string_new(NULL) };
}

void path_sums_clear(struct path_sums *sums)
{
	g_tree_unref(sums->sums);
	g_string_free(sums->path, TRUE);
}

struct path_sum path_sums_at(const struct path_sums *sums, const char *path)
{
	const struct path_sum *sum = g_tree_lookup(sums->sums, path);

	return sum ? *sum : (struct path_sum){ 0 };
}

bool path_sums_are(const struct path_sums *sums, const char *expected)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (GTreeNode *node = g_tree_node_first(sums->sums); node; node = g_tree_node_next(node)) {
		const struct path_sum *sum = g_tree_node_value(node);

		g_string_append_printf(text, "%s%s %" PRId64 " %" PRId64, text->len ? ", " : "",
				       (char *)g_tree_node_key(node), sum->of[MEASURE_CALLS],
				       sum->of[MEASURE_TIME]);
	}
	if (strcmp(text->str, expected) == 0)
		return true;
	fprintf(stderr, "\nexpected: %s\n     got: %s\n", expected, text->str);
	return false;
}
