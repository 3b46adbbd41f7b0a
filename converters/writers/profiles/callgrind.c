#include "converters/writers/profiles/callgrind.h"

#include <inttypes.h>
#include <string.h>

#include "common/base/text.h"
#include "converters/writers/numbering.h"
#include "converters/writers/profiles/profile_text.h"

/* Viewers take a function's calls and total from its callers, so the roots need one too. */
static const struct function all_threads = { .label = "[all threads]", .file = "" };

struct block {
	int64_t self[MEASURE_COUNT];
	GPtrArray *arcs; /* its calls; NULL if the function took no part */
};

struct callgrind {
	FILE *out;
	unsigned measures;
	GHashTable *files, *names;
};

/* With a number before it, a name that begins with a parenthesis is not taken for one. */
static void write_name(FILE *out, const char *key, GHashTable *numbers, const char *name)
{
	uint32_t number;
	bool is_new = number_text(numbers, name, &number);

	fprintf(out, "%s=(%u)", key, number + 1);
	/* Viewers know ??? as unknown, and would take a blank name for a reference. */
	text_write_line(out, is_new ? " " : "",
			!is_new                   ? ""
			: name[strspn(name, " ")] ? name
						  : "???");
}

/* A sum can be negative under a filter: see settle_row() in profile.c. */
static int64_t cost_of(int64_t sum)
{
	return MAX(sum, 0);
}

static void write_costs(const struct callgrind *callgrind, const int64_t *sums)
{
	for (int measure = 0; measure < MEASURE_COUNT; measure++)
		if (callgrind->measures & 1U << measure)
			fprintf(callgrind->out, " %" PRId64, cost_of(sums[measure]));
	fputc('\n', callgrind->out);
}

static bool has_total(const struct site_arc *arc)
{
	for (int measure = 0; measure < MEASURE_COUNT; measure++)
		if (arc->total[measure] > 0)
			return true;
	return false;
}

/* `file` is the one that lines refer to so far. */
static void write_call(const struct callgrind *callgrind, const struct site_arc *arc,
		       const char **file)
{
	struct source_line from =
		line_of_call(arc->caller ?: &all_threads, arc->caller ? arc->site : NULL);
	struct source_line to = line_of_function(arc->callee);
	FILE *out = callgrind->out;

	if (strcmp(from.path, *file) != 0)
		write_name(out, "fi", callgrind->files, *file = from.path);
	/* callgrind_annotate takes its folder off the names of files, except after cfi. */
	if (strcmp(to.path, *file) != 0)
		write_name(out, "cfi", callgrind->files, to.path);
	write_name(out, "cfn", callgrind->names, arc->callee->label);
	/* It also takes the cost after calls=0 for the caller's own. */
	fprintf(out, "calls=%" PRId64 " %u\n%u", MAX(arc->self[MEASURE_CALLS], 1), to.line,
		from.line);
	write_costs(callgrind, arc->total);
}

static void write_block(const struct callgrind *callgrind, const struct function *function,
			const struct block *block)
{
	struct source_line own = line_of_function(function);
	const char *file = own.path;
	FILE *out = callgrind->out;

	if (!block->arcs)
		return;
	fputc('\n', out);
	write_name(out, "fl", callgrind->files, own.path);
	write_name(out, "fn", callgrind->names, function->label);
	fprintf(out, "%u", own.line);
	write_costs(callgrind, block->self);
	for (guint i = 0; i < block->arcs->len; i++)
		write_call(callgrind, block->arcs->pdata[i], &file);
}

static void write_heading(const struct callgrind *callgrind, const struct run *run,
			  bool has_resumed)
{
	g_auto(GStrv) notes = profile_notes(run);
	g_autoptr(GString) events = g_string_new("events:");
	FILE *out = callgrind->out;

	fputs("# callgrind format\nversion: 1\ncreator: ctrace " CTRACE_VERSION "\n", out);
	text_write_line(out, "cmd: ", profile_program(run));
	for (char **note = notes; *note; note++)
		text_write_line(out, "desc: Note: ", *note);
	if (has_resumed)
		fputs("desc: Note: A site whose calls all began earlier shows 1 call. The event "
		      "'calls' does not count it.\n",
		      out);
	fputs("positions: line\n", out);
	for (int measure = 0; measure < MEASURE_COUNT; measure++) {
		const struct measure_spec *spec = &measure_specs[measure];

		if (!(callgrind->measures & 1U << measure))
			continue;
		fprintf(out, "event: %s : %s (%s)\n", spec->name, spec->name, spec->unit->name);
		g_string_append_printf(events, " %s", spec->name);
	}
	fprintf(out, "%s\n", events->str);
}

static struct block *block_of(struct block *blocks, const struct function *function)
{
	struct block *block = &blocks[function ? function->index + 1 : 0];

	block->arcs = block->arcs ?: g_ptr_array_new();
	return block;
}

/* Returns whether some arc has a cost but no calls. */
static bool fill_blocks(struct block *blocks, const struct site_graph *graph)
{
	bool has_resumed = false;

	for (guint i = 0; i < graph->arcs->len; i++) {
		struct site_arc *arc = graph->arcs->pdata[i];
		struct block *callee = block_of(blocks, arc->callee);

		for (int measure = 0; measure < MEASURE_COUNT; measure++)
			callee->self[measure] += arc->self[measure];
		if (!arc->self[MEASURE_CALLS] && !has_total(arc))
			continue;
		has_resumed |= !arc->self[MEASURE_CALLS];
		g_ptr_array_add(block_of(blocks, arc->caller)->arcs, arc);
	}
	return has_resumed;
}

void callgrind_write(FILE *out, const struct site_graph *graph, const struct run *run)
{
	g_autoptr(GHashTable) files = text_numbers_new();
	g_autoptr(GHashTable) names = text_numbers_new();
	/* The format has no negative costs. */
	struct callgrind callgrind = { out, run->measures & ~(1U << MEASURE_NET), files, names };
	struct block *blocks = g_new0(struct block, run->function_count + 1);
	int64_t totals[MEASURE_COUNT] = { 0 };

	write_heading(&callgrind, run, fill_blocks(blocks, graph));
	for (uint32_t i = 0; i <= run->function_count; i++) {
		write_block(&callgrind, i ? run->functions[i - 1] : &all_threads, &blocks[i]);
		for (int measure = 0; measure < MEASURE_COUNT; measure++)
			totals[measure] += cost_of(blocks[i].self[measure]);
		g_clear_pointer(&blocks[i].arcs, g_ptr_array_unref);
	}
	fputs("\ntotals:", out);
	write_costs(&callgrind, totals);
	g_free(blocks);
}
