#include "converters/writers/slowest/causes_text.h"

enum {
	CHAIN_COLUMNS = 150, /* a longer chain loses its middle */
	CHAIN_TAIL = 2,
	FOLDED_PERCENT = 80, /* of a chain's time must reach its last function */
	HANGING_COLUMNS = 4,
	FEW_GAPS = 3 /* where more of them fell is chance */
};

/* A line that goes on below when it is full. */
struct line {
	const struct ansi *ansi;
	size_t indent, column;
};

/* Writes `space`, or begins a new line in its place. */
static void make_room(struct line *line, const char *space, size_t columns)
{
	size_t hanging = line->indent + HANGING_COLUMNS;

	if (*space && line->column + strlen(space) + columns > LINE_COLUMNS) {
		fprintf(line->ansi->out, "\n%*s", (int)hanging, "");
		line->column = hanging;
		space = "";
	}
	fputs(space, line->ansi->out);
	line->column += strlen(space) + columns;
}

/* Writes `before`, which is ours, and a user's `text`, both on one line. */
static void put(struct line *line, const char *space, const char *before, const char *text)
{
	make_room(line, space, strlen(before) + text_length(text));
	fputs(before, line->ansi->out);
	if (*text)
		ansi_text(line->ansi, COLOUR_BOLD, "", text, "");
}

static const char *name_in(const GPtrArray *chain, guint index)
{
	const struct function *function = chain->pdata[index];

	return index + 1 == chain->len ? function->label : function->brief_name;
}

/* How many of the functions after the first must be left out. */
static guint count_hidden(const GPtrArray *chain)
{
	size_t columns = 0;
	guint hidden = 0;

	for (guint i = 0; i < chain->len; i++)
		columns += strlen(" > ") + text_length(name_in(chain, i));
	while (columns > CHAIN_COLUMNS && 1 + hidden + CHAIN_TAIL < chain->len)
		columns -= strlen(" > ") + text_length(name_in(chain, ++hidden));
	return hidden > 1 ? hidden : 0;
}

static void put_chain(struct line *line, const GPtrArray *chain)
{
	guint hidden = count_hidden(chain);

	for (guint i = 0; i < chain->len; i++) {
		if (hidden && i == 1) {
			g_autofree char *words = g_strdup_printf("> (%u more)", hidden);

			put(line, " ", words, "");
			i += hidden;
		}
		put(line, " ", i ? "> " : "", name_in(chain, i));
	}
}

static bool is_own(const struct slow_cause *cause)
{
	return cause->reason == REASON_OWN_TIME || cause->reason == REASON_OWN_OR_COUNTED ||
	       cause->reason == REASON_OWN_OR_SHORT;
}

/* What follows the function's name, to g_free(). */
static char *describe(const struct slow_cause *cause, bool has_difference)
{
	const struct callee_path *slow = &cause->slow, *usual = &cause->usual;
	struct units calls = units_count(slow->calls);
	const char *blocked = slow->blocked_ns > slow->total_ns / 2 ? ", blocked" : "";

	if (slow->has_waited && !is_own(cause))
		return g_strdup("waiting");
	switch (cause->reason) {
	case REASON_OWN_TIME:
		return g_strconcat("itself", blocked, NULL);
	case REASON_OWN_OR_COUNTED:
		return g_strconcat("itself, or in its counted callees", blocked, NULL);
	case REASON_OWN_OR_SHORT:
		return g_strconcat("itself, or in callees too short to be kept", blocked, NULL);
	case REASON_LONG_CALLS:
		return g_strdup("calls long enough to be kept");
	case REASON_COUNTED:
		return slow->samples > 1 && slow->sampled_ns > slow->total_ns / 2
			       ? g_strdup_printf("counted calls, from %s samples",
						 units_count(slow->samples).text)
			       : g_strdup("counted calls");
	case REASON_ONLY_HERE:
		return g_strdup_printf("%s(calls: %s)%s",
				       has_difference ? "not in the median call " : "", calls.text,
				       blocked);
	case REASON_BLOCKED:
		return has_difference ? g_strdup_printf("blocked (%s against %s)",
							units_duration(slow->blocked_ns).text,
							units_duration(usual->blocked_ns).text)
				      : g_strdup("blocked");
	case REASON_MORE_CALLS:
		return g_strdup_printf("more calls (%s against %s)", calls.text,
				       units_count(usual->calls).text);
	default:
		return g_strdup_printf("slower calls (%s each against %s)",
				       units_duration(slow->total_ns / MAX(slow->calls, 1)).text,
				       units_duration(usual->total_ns / MAX(usual->calls, 1)).text);
	}
}

static void put_gaps(struct line *line, const struct slow_cause *cause,
		     const struct call_context *context)
{
	g_autoptr(GPtrArray) chain = g_ptr_array_new();
	g_autofree char *words = cause->slow.gaps == 1
					 ? g_strdup("in a gap, perhaps preempted")
					 : g_strdup_printf("in %s gaps, perhaps preempted",
							   units_count(cause->slow.gaps).text);
	uint32_t path = cause->gap_path;

	put(line, " ", words, "");
	if (cause->slow.gaps > FEW_GAPS)
		return;
	do {
		g_ptr_array_insert(chain, 0, (void *)context->paths[path].function);
		path = context->paths[path].parent;
	} while (path);
	put(line, "", cause->slow.gaps == 1 ? "; the thread was in" : "; the thread was most in",
	    "");
	put_chain(line, chain);
}

static const struct slow_cause *cause_at(const GArray *causes, guint index)
{
	return &g_array_index(causes, struct slow_cause, index);
}

/* Whether the next cause alone explains this one, and says all that this one would. */
static bool folds(const GArray *causes, guint index, uint64_t head_ns)
{
	const struct slow_cause *cause = cause_at(causes, index), *next = cause + 1;

	if (index + 1 == causes->len || next->level <= cause->level ||
	    slow_cause_extra_ns(next) < head_ns / 100 * FOLDED_PERCENT)
		return false;
	for (guint i = index + 2; i < causes->len && cause_at(causes, i)->level > cause->level; i++)
		if (cause_at(causes, i)->level == next->level)
			return false;

	bool tells_of_calls = cause->reason == REASON_MORE_CALLS ||
			      (cause->reason == REASON_ONLY_HERE && cause->slow.calls > 1);

	return !tells_of_calls || (!is_own(next) && next->reason == cause->reason &&
				   next->slow.calls == cause->slow.calls);
}

/* Writes the causes of one level from `*index` on, with theirs below them. */
static bool write_level(const struct ansi *ansi, const struct kept_call *call,
			const struct explanation *explanation, guint *index, size_t indent)
{
	const GArray *causes = explanation->causes;
	bool has_difference = explanation_has_difference(explanation), has_mark = false;
	uint32_t level = cause_at(causes, *index)->level;
	/* That the median call lacks these callees has been said. */
	bool is_below_new = level && cause_at(causes, *index - 1)->reason == REASON_ONLY_HERE;

	while (*index < causes->len && cause_at(causes, *index)->level == level) {
		const struct slow_cause *cause = cause_at(causes, *index);
		g_autoptr(GPtrArray) chain = g_ptr_array_new();
		uint64_t head_ns = slow_cause_extra_ns(cause);
		struct line line = { ansi, indent, indent };

		g_ptr_array_add(chain, (void *)cause->slow.function);
		while (folds(causes, (*index)++, head_ns))
			if (!is_own(++cause))
				g_ptr_array_add(chain, (void *)cause->slow.function);
		line.column = fprintf(ansi->out, "%*s%s%s%s", (int)indent, "",
				      has_difference ? "+" : "", cause->is_uncertain ? "~" : "",
				      units_duration(slow_cause_extra_ns(cause)).text);
		if (cause->reason == REASON_PREEMPTED) {
			put(&line, " ", "", "preempted");
			put(&line, "", ": the thread waited for a CPU", "");
		} else if (cause->reason == REASON_GAPS) {
			put_gaps(&line, cause, call->context);
		} else {
			g_autofree char *words = describe(cause, has_difference && !is_below_new);

			put(&line, " ", "in", "");
			put_chain(&line, chain);
			put(&line, "", is_own(cause) || *words == '(' ? "" : ":", "");
			put(&line, " ", words, "");
		}
		fputc('\n', ansi->out);
		has_mark |= cause->is_uncertain;
		if (*index < causes->len && cause_at(causes, *index)->level > cause->level)
			has_mark |= write_level(ansi, call, explanation, index, indent + 2);
	}
	return has_mark;
}

static void write_kind(const struct ansi *ansi, const struct call_kind *kind, const char *noun)
{
	if (*kind->word)
		ansi_text(ansi, "", "\"", kind->word, "\" ");
	fputs(noun, ansi->out);
	if (!*kind->word)
		fputs(" like it", ansi->out);
}

static void write_peers(const struct ansi *ansi, const struct explanation *explanation)
{
	const struct call_kind *peers = explanation->peers, *kind = explanation->kind;
	const struct kept_call *usual = explanation->usual;
	FILE *out = ansi->out;

	if (!usual || (peers->durations.count == 1 && explanation->is_usual)) {
		fputs(INDENT "no other call to compare with; its time went:\n", out);
		return;
	}
	fputs(explanation->is_usual ? INDENT "about as slow as " : INDENT "compared with ", out);
	if (usual->flags & CALL_ORDINARY) {
		fprintf(out, "an ordinary call of %s", units_duration(usual->duration_ns).text);
		if (usual->caption)
			ansi_text(ansi, "", ", \"", usual->caption, "\"");
	} else {
		fprintf(out, "the median of %s%s ", peers->function ? "" : "all ",
			units_count(peers->durations.count).text);
		if (peers->function)
			write_kind(ansi, peers, "calls");
		else
			fputs("timed calls", out);
		fprintf(out, ", %s",
			units_duration(histogram_percentile(&peers->durations, 50)).text);
		if (kind && kind != peers && *kind->word &&
		    kind->durations.count < peers->durations.count) {
			fputs(" (too few ", out);
			write_kind(ansi, kind, "calls)");
		}
	}
	fputs(explanation->is_usual ? "; its time went:\n" : ":\n", out);
}

bool causes_write_text(const struct ansi *ansi, const struct kept_call *call,
		       const struct explanation *explanation)
{
	write_peers(ansi, explanation);
	if (explanation->causes->len)
		return write_level(ansi, call, explanation, &(guint){ 0 }, strlen(INDENT));
	fputs(INDENT "spread over many callees, none of which has a tenth\n", ansi->out);
	return false;
}
