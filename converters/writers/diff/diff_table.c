#include <math.h>

#include "common/base/ansi.h"
#include "converters/writers/diff/diff.h"
#include "converters/writers/labels.h"

enum {
	CALLERS_SHOWN = 3
};

static const char *const doubt_marks[DOUBT_COUNT] = {
	[DOUBT_NONE] = "",
	[DOUBT_PROBE_COST] = " (uncertain)",
	[DOUBT_FEW_SAMPLES] = " (few samples)",
};

struct diff_table {
	struct ansi ansi;
	const struct comparison *comparison;
	const struct diff_style *style;
};

static void write_text(const struct diff_table *table, const char *text)
{
	text_write(table->ansi.out, text, table->style->markdown ? TEXT_MARKDOWN : TEXT_TERMINAL);
}

static void end_paragraph(const struct diff_table *table)
{
	ansi_colour(&table->ansi, COLOUR_PLAIN);
	fputs(table->style->markdown ? "\n\n" : "\n", table->ansi.out);
}

static struct units relative(const struct change *change)
{
	double amount = (double)change_amount(change);
	double before = fabs((double)change->self[SIDE_OLD].median);
	struct units units = { "" };

	if (change->verdict == VERDICT_NEW || change->verdict == VERDICT_GONE)
		g_strlcat(units.text, change->verdict == VERDICT_NEW ? "new" : "gone",
			  sizeof(units.text));
	else if (before == 0 && amount != 0)
		g_strlcat(units.text, "was 0", sizeof(units.text));
	else
		g_snprintf(units.text, sizeof(units.text), "%s%.24s", amount < 0 ? "-" : "+",
			   units_percent(fabs(amount), before).text);
	return units;
}

static struct units side_amount(enum measure measure, const struct change *change, enum side side)
{
	int64_t amount = change->self[side].median;

	return measure == MEASURE_CALLS ? label_calls(amount, change->calls_estimated)
					: label_amount(measure, amount);
}

static void write_whole(const struct diff_table *table, enum measure measure,
			const struct change *whole)
{
	fprintf(table->ansi.out, "%s went from %s to %s (%s%s)", measure_specs[measure].name,
		side_amount(measure, whole, SIDE_OLD).text,
		side_amount(measure, whole, SIDE_NEW).text, relative(whole).text,
		whole->verdict == VERDICT_NOISE ? ", within noise" : "");
}

static void write_gate(const struct diff_table *table, const struct gate *gate)
{
	const struct change *whole = &gate->whole;
	bool median_is_over = 100 * (double)change_amount(whole) >
			      gate->limit_percent * fabs((double)whole->self[SIDE_OLD].median);

	ansi_colour(&table->ansi, gate->failed ? COLOUR_RED : COLOUR_GREEN);
	fprintf(table->ansi.out,
		table->style->markdown ? "**%s**: " : "%s: ", gate->failed ? "FAILED" : "Passed");
	write_whole(table, gate->measure, whole);
	fprintf(table->ansi.out, "; the limit is +%g%%%s.", gate->limit_percent,
		!median_is_over || gate->failed ? ""
		: whole->is_sampling_noise
			? ", and there are too few samples to say that it was exceeded ('ctrace "
			  "record --every-call' needs none)"
			: ", and the runs vary too much to say that it was exceeded");
	end_paragraph(table);
}

static void write_summary(const struct diff_table *table, const struct run *run)
{
	const struct comparison *comparison = table->comparison;
	bool gate_says_it = false;

	for (uint32_t i = 0; i < comparison->gates->len; i++) {
		const struct gate *gate = &g_array_index(comparison->gates, struct gate, i);

		write_gate(table, gate);
		gate_says_it |= gate->measure == comparison->measure;
	}
	if (!gate_says_it) {
		fputs("In all, ", table->ansi.out);
		write_whole(table, comparison->measure, &comparison->whole);
		fputc('.', table->ansi.out);
		end_paragraph(table);
	}
	fprintf(table->ansi.out, "By function, its own %s",
		label_measure(run, comparison->measure));
	if (run->trace_count > SIDE_COUNT)
		fprintf(table->ansi.out, "; medians of %u old and %u new runs",
			comparison->trace_counts[SIDE_OLD], comparison->trace_counts[SIDE_NEW]);
	fputs(":\n\n", table->ansi.out);
}

static void write_cells(const struct diff_table *table, const char *const cells[6])
{
	static const int widths[] = { 12, 8, 11, 11, 11, 11 };

	for (size_t i = 0; i < G_N_ELEMENTS(widths); i++)
		if (table->style->markdown)
			fprintf(table->ansi.out, "| %s ", cells[i]);
		else
			fprintf(table->ansi.out, "%*s ", widths[i], cells[i]);
	fputs(table->style->markdown ? "| " : " ", table->ansi.out);
}

static void write_callers(const struct diff_table *table, uint32_t path)
{
	const struct path *paths = table->comparison->tree->paths;

	ansi_colour(&table->ansi, COLOUR_FAINT);
	for (int level = 0; (path = paths[path].parent) && level < CALLERS_SHOWN; level++) {
		write_text(table, level ? " < " : table->style->markdown ? "" : "  most under ");
		write_text(table, paths[path].function->name);
	}
	ansi_colour(&table->ansi, COLOUR_PLAIN);
}

static void write_row(const struct diff_table *table, const struct change *change)
{
	enum measure measure = table->comparison->measure;

	ansi_colour(&table->ansi, change_amount(change) > 0 ? COLOUR_RED : COLOUR_BLUE);
	write_cells(table,
		    (const char *[]){
			    label_change(measure, change_amount(change)).text,
			    relative(change).text,
			    side_amount(measure, change, SIDE_OLD).text,
			    side_amount(measure, change, SIDE_NEW).text,
			    label_calls(change->calls[SIDE_OLD], change->calls_estimated).text,
			    label_calls(change->calls[SIDE_NEW], change->calls_estimated).text,
		    });
	ansi_colour(&table->ansi, COLOUR_PLAIN);
	write_text(table, change->function->name);
	fputs(doubt_marks[change->doubt], table->ansi.out);
	fputs(table->style->markdown ? " | " : "", table->ansi.out);
	write_callers(table, change->path);
	fputs(table->style->markdown ? " |\n" : "\n", table->ansi.out);
}

static void write_heading(const struct diff_table *table)
{
	write_cells(table,
		    (const char *[]){ "change", "%", "old", "new", "old calls", "new calls" });
	fputs(table->style->markdown
		      ? "function | most under |\n|--:|--:|--:|--:|--:|--:|---|---|\n"
		      : "function\n",
	      table->ansi.out);
}

void diff_write_table(FILE *out, const struct comparison *comparison, const struct run *run,
		      const struct diff_style *style)
{
	const struct diff_table table = { { out, style->colour }, comparison, style };
	uint32_t changed = 0;
	uint32_t noisy = 0;
	bool has_doubt[DOUBT_COUNT] = { false };

	write_summary(&table, run);
	for (uint32_t i = 0; i < comparison->changes->len; i++) {
		const struct change *change = &g_array_index(comparison->changes, struct change, i);

		if (change->verdict == VERDICT_NOISE) {
			noisy++;
			continue;
		}
		if (!changed++)
			write_heading(&table);
		if (style->rows && changed > style->rows)
			continue;
		write_row(&table, change);
		has_doubt[change->doubt] = true;
	}
	if (!changed)
		fputs("No function changed.\n", out);
	for (enum doubt doubt = DOUBT_NONE + 1; doubt < DOUBT_COUNT; doubt++)
		if (has_doubt[doubt])
			fprintf(out, "\nThose marked%s have %s.\n",
				has_doubt[DOUBT_FEW_SAMPLES] ? doubt_marks[doubt] : "",
				label_doubts[doubt]);
	if (style->rows && changed > style->rows)
		fprintf(out, "\nSmaller changes, which --top 0 lists: %u.\n",
			changed - style->rows);
	if (noisy)
		fprintf(out, "\nFunctions that differ only within noise: %u.\n", noisy);
	if (!run->complete)
		fputs("\nA trace is incomplete, so these figures lack calls.\n", out);
	if (run->filter_note) {
		fputc('\n', out);
		write_text(&table, run->filter_note);
		fputc('\n', out);
	}
	/* On a terminal, standard error has them. */
	for (uint32_t i = 0; style->markdown && i < run->warning_count; i++) {
		fputs("\n> ", out);
		write_text(&table, run->warnings[i]);
		fputc('\n', out);
	}
}
