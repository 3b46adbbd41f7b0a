#include "converters/writers/report/holders.h"

#include "common/base/text.h"
#include "converters/writers/labels.h"

enum {
	MOST_CHAINS = 9,
	LEAST_PART = 100, /* of the whole: a smaller amount gets no line */
	LINE_COLUMNS = 100,
};

#define CUT " < …"

/* A path's own amount, on its way up to its root. */
struct climber {
	uint32_t at;
	int64_t amount;
};

/* A function and its callers, as far as nearly all of its amount comes the same way. */
struct chain {
	GPtrArray *functions;
	GArray *climbers;   /* at the last of those */
	int64_t amount;     /* of the climbers */
	GPtrArray *callers; /* chains, the largest first; NULL unless this one is shown */
};

static void free_chain(void *data)
{
	struct chain *chain = data;

	g_ptr_array_unref(chain->functions);
	g_array_unref(chain->climbers);
	g_clear_pointer(&chain->callers, g_ptr_array_unref);
	g_free(chain);
}

static int compare_chains(const void *left, const void *right)
{
	const struct chain *a = *(struct chain *const *)left, *b = *(struct chain *const *)right;
	const struct function *of_a = a->functions->pdata[0], *of_b = b->functions->pdata[0];

	if (a->amount != b->amount)
		return a->amount < b->amount ? 1 : -1;
	return strcmp(of_a->name, of_b->name);
}

/* Makes a chain for each function that the climbers are at, or with `climbs` for each caller. */
static GPtrArray *divide(const struct path_tree *tree, const GArray *climbers, bool climbs)
{
	GPtrArray *chains = g_ptr_array_new_with_free_func(free_chain);
	g_autoptr(GHashTable) by_function = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < climbers->len; i++) {
		struct climber climber = g_array_index(climbers, struct climber, i);

		climber.at = climbs ? tree->paths[climber.at].parent : climber.at;
		if (!climber.at)
			continue;

		void *function = (void *)tree->paths[climber.at].function;
		struct chain *chain = g_hash_table_lookup(by_function, function);

		if (!chain) {
			chain = g_new0(struct chain, 1);
			chain->functions = g_ptr_array_new();
			chain->climbers = g_array_new(FALSE, FALSE, sizeof climber);
			g_ptr_array_add(chain->functions, function);
			g_hash_table_insert(by_function, function, chain);
			g_ptr_array_add(chains, chain);
		}
		g_array_append_val(chain->climbers, climber);
		chain->amount += climber.amount;
	}
	g_ptr_array_sort(chains, compare_chains);
	return chains;
}

/* Lengthens the chain while that drops less than `least` in all, and finds its callers. */
static void show(const struct path_tree *tree, struct chain *chain, int64_t least)
{
	int64_t first_amount = chain->amount;

	for (;;) {
		chain->callers = divide(tree, chain->climbers, true);

		struct chain *most = chain->callers->len ? chain->callers->pdata[0] : NULL;

		if (!most || first_amount - most->amount >= MIN(least, first_amount / 10 + 1))
			return;
		g_ptr_array_add(chain->functions, most->functions->pdata[0]);
		g_array_unref(chain->climbers);
		chain->climbers = g_array_ref(most->climbers);
		chain->amount = most->amount;
		g_ptr_array_unref(chain->callers);
	}
}

/*
 * Shows the largest chains. Each step up halves a chain's claim to a line, or the callers of one
 * large chain would take them all.
 */
static void choose(const struct path_tree *tree, const GPtrArray *first, int64_t least)
{
	struct {
		const GPtrArray *chains;
		guint shown;
		int level;
	} lists[MOST_CHAINS + 1] = { { .chains = first } };

	for (int count = 1; count <= MOST_CHAINS; count++) {
		int64_t best_claim = -1;
		int best = 0;

		for (int i = 0; i < count; i++) {
			if (lists[i].shown == lists[i].chains->len)
				continue;

			const struct chain *next = lists[i].chains->pdata[lists[i].shown];

			if (next->amount >= least && next->amount >> lists[i].level > best_claim) {
				best_claim = next->amount >> lists[i].level;
				best = i;
			}
		}
		if (best_claim < 0)
			return;

		struct chain *chain = lists[best].chains->pdata[lists[best].shown++];

		show(tree, chain, least);
		lists[count].chains = chain->callers;
		lists[count].level = lists[best].level + 1;
	}
}

static char *name_at(const struct chain *chain, guint index)
{
	const struct function *function = chain->functions->pdata[index];

	return label_escape(index ? function->brief_name : function->label);
}

/* What does not fit goes on in one more line, and the rest is left out. */
static void write_names(FILE *out, const struct chain *chain, size_t indent)
{
	size_t column = indent;
	bool has_wrapped = false;

	for (guint i = 0; i < chain->functions->len; i++) {
		g_autofree char *name = name_at(chain, i);
		size_t width = text_length(name) + (i ? strlen(" < ") : 0);

		if (i && column + width + text_length(CUT) > LINE_COLUMNS) {
			if (has_wrapped) {
				fputs(CUT, out);
				break;
			}
			column = fprintf(out, "\n%*s", (int)indent - 1, "") - 1;
			has_wrapped = true;
		}
		fprintf(out, "%s%s", i ? " < " : "", name);
		column += width;
	}
	fputc('\n', out);
}

static void write_chains(FILE *out, const GPtrArray *chains, enum measure measure, uint64_t whole,
			 int level)
{
	for (guint i = 0; i < chains->len; i++) {
		const struct chain *chain = chains->pdata[i];

		if (!chain->callers)
			break;
		write_names(out, chain,
			    fprintf(out, "%10s %6s  %*s", label_amount(measure, chain->amount).text,
				    units_percent(chain->amount, whole).text,
				    level ? 2 * level + 2 : 0, level ? "< " : ""));
		write_chains(out, chain->callers, measure, whole, level + 1);
	}
}

static void write_peak(FILE *out, const struct run *run, uint64_t in_calls)
{
	uint32_t heaps;
	const struct process *largest = run_largest_heap(run, &heaps);
	uint64_t rest = run->peak.bytes - MIN(in_calls, run->peak.bytes);

	if (heaps > 1)
		fprintf(out, "The peaks of %s processes' heaps add up to %s; the highest is %s.\n",
			units_count(heaps).text, units_bytes(run->peak.bytes).text,
			units_bytes(largest->peak.bytes).text);
	else
		fprintf(out, "The heap's peak is %s%s%s.\n", units_bytes(run->peak.bytes).text,
			heaps && largest->peak_ns ? ", at " : "",
			heaps && largest->peak_ns ? units_duration(largest->peak_ns).text : "");
	if (rest && rest >= run->peak.bytes / LEAST_PART)
		fprintf(out, "Of that, %s was allocated outside %s.\n", units_bytes(rest).text,
			run->filter_note ? "the calls that the filters keep" : "all probed calls");
}

void holders_write(FILE *out, const struct path_tree *tree, const struct run *run)
{
	g_autoptr(GArray) climbers = g_array_new(FALSE, FALSE, sizeof(struct climber));
	enum measure measure = tree->columns[0].measure;
	const char *name = measure_specs[measure].name;
	int64_t amount = 0;

	for (uint32_t i = 1; i < tree->count; i++) {
		struct climber climber = { i, path_weights(tree, i)[0] };

		if (climber.amount > 0) {
			g_array_append_val(climbers, climber);
			amount += climber.amount;
		}
	}

	g_autoptr(GPtrArray) chains = divide(tree, climbers, false);

	if (measure == MEASURE_PEAK)
		write_peak(out, run, amount);
	else if (measure == MEASURE_ALLOCATIONS)
		fprintf(out, "The calls allocated %s blocks.\n", units_count(amount).text);
	else
		fprintf(out, "The calls %s %s.\n", name,
			amount ? units_bytes(amount).text : "nothing");
	if (chains->len)
		fputs("These allocated most of it (a < b is a, called by b):\n\n", out);
	choose(tree, chains, MAX(amount / LEAST_PART, 1));
	write_chains(out, chains, measure,
		     measure == MEASURE_PEAK ? run->peak.bytes : (uint64_t)amount, 0);
	if (chains->len)
		fprintf(out,
			"\n'ctrace flame --weight=%s' draws every path, from the outermost "
			"caller.\n",
			name);
	fputc('\n', out);
}
