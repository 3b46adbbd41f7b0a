#include "common/base/ansi.h"
#include "converters/writers/diff/diff.h"
#include "converters/writers/diff/diff_phrases.h"
#include "converters/writers/labels.h"

enum {
	CALLERS_SHOWN = 3
};

enum column {
	COLUMN_CHANGE,
	COLUMN_RELATIVE,
	COLUMN_INTERVAL,
	COLUMN_OLD,
	COLUMN_NEW,
	COLUMN_OLD_CALLS,
	COLUMN_NEW_CALLS,
	COLUMN_COUNT
};

struct row {
	struct phrase cells[COLUMN_COUNT];
};

static const struct row heading = { { { "change" },
				      { "%" },
				      { "interval" },
				      { "old" },
				      { "new" },
				      { "old calls" },
				      { "new calls" } } };

struct diff_table {
	struct ansi ansi;
	const struct comparison *comparison;
	const struct diff_style *style;
	int widths[COLUMN_COUNT]; /* 0 for a column that is empty in every row */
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

static const struct change *change_at(const struct diff_table *table, uint32_t index)
{
	return &g_array_index(table->comparison->changes, struct change, index);
}

static void write_gate(const struct diff_table *table, const struct gate *gate)
{
	const struct change *whole = &gate->whole;
	bool is_open = !gate->failed && gate_is_exceeded_by(gate, change_amount(whole));

	ansi_colour(&table->ansi, gate->failed ? COLOUR_RED : COLOUR_GREEN);
	fprintf(table->ansi.out,
		table->style->markdown ? "**%s**: " : "%s: ", gate->failed ? "FAILED" : "Passed");
	fprintf(table->ansi.out, "%s went %s; the limit is +%g%%%s.",
		measure_specs[gate->measure].name, diff_went(gate->measure, whole).text,
		gate->limit_percent,
		!is_open ? ""
		: design_shows_noise(&table->comparison->design)
			? ", and the runs vary too much to say that it was exceeded"
			: ", and there are too few samples to say that it was exceeded ('ctrace "
			  "record --every-call' needs none)");
	end_paragraph(table);
}

static void write_summary(const struct diff_table *table)
{
	const struct comparison *comparison = table->comparison;
	struct phrase method = diff_method(comparison);
	bool gate_says_it = false;

	for (uint32_t i = 0; i < comparison->gates->len; i++) {
		const struct gate *gate = &g_array_index(comparison->gates, struct gate, i);

		write_gate(table, gate);
		gate_says_it |= gate->measure == comparison->measure;
	}
	if (!gate_says_it) {
		fputs(diff_headline(comparison).text, table->ansi.out);
		end_paragraph(table);
	}
	if (*method.text) {
		fputs(method.text, table->ansi.out);
		end_paragraph(table);
	}
}

static struct row row_of(enum measure measure, const struct change *change)
{
	struct row row = { .cells[COLUMN_INTERVAL] = diff_interval(measure, change) };

	g_snprintf(row.cells[COLUMN_CHANGE].text, sizeof(struct phrase), "%s%s",
		   change->doubt ? "~" : "", label_change(measure, change_amount(change)).text);
	g_strlcpy(row.cells[COLUMN_RELATIVE].text, diff_relative(change).text,
		  sizeof(struct phrase));
	for (int side = 0; side < SIDE_COUNT; side++) {
		g_strlcpy(row.cells[COLUMN_OLD + side].text, diff_side(measure, change, side).text,
			  sizeof(struct phrase));
		g_strlcpy(row.cells[COLUMN_OLD_CALLS + side].text,
			  label_calls(change->calls[side], change->calls_estimated).text,
			  sizeof(struct phrase));
	}
	return row;
}

static void fit_columns(struct diff_table *table, uint32_t rows)
{
	for (uint32_t i = 0; i < rows; i++) {
		struct row row = row_of(table->comparison->measure, change_at(table, i));

		for (int column = 0; column < COLUMN_COUNT; column++) {
			int width = (int)MAX(strlen(row.cells[column].text),
					     strlen(heading.cells[column].text));

			if (*row.cells[column].text)
				table->widths[column] = MAX(table->widths[column], width);
		}
	}
}

static void write_cells(const struct diff_table *table, const struct row *row)
{
	for (int column = 0; column < COLUMN_COUNT; column++) {
		if (!table->widths[column])
			continue;
		if (table->style->markdown)
			fprintf(table->ansi.out, "| %s ", row->cells[column].text);
		else
			fprintf(table->ansi.out, "%*s  ", table->widths[column],
				row->cells[column].text);
	}
	fputs(table->style->markdown ? "| " : "", table->ansi.out);
}

static void write_callers(const struct diff_table *table, uint32_t path)
{
	const struct path *paths = table->comparison->tree->paths;

	ansi_colour(&table->ansi, COLOUR_FAINT);
	for (int level = 0; (path = paths[path].parent) && level < CALLERS_SHOWN; level++) {
		write_text(table, level ? " < " : table->style->markdown ? "" : "  most under ");
		write_text(table, paths[path].function->label);
	}
	ansi_colour(&table->ansi, COLOUR_PLAIN);
}

static void write_row(const struct diff_table *table, const struct change *change)
{
	struct row row = row_of(table->comparison->measure, change);

	ansi_colour(&table->ansi, change_amount(change) > 0 ? COLOUR_RED : COLOUR_BLUE);
	write_cells(table, &row);
	ansi_colour(&table->ansi, COLOUR_PLAIN);
	write_text(table, change->function->label);
	fputs(table->style->markdown ? " | " : "", table->ansi.out);
	write_callers(table, change->path);
	fputs(table->style->markdown ? " |\n" : "\n", table->ansi.out);
}

static void write_heading(const struct diff_table *table)
{
	write_cells(table, &heading);
	if (!table->style->markdown) {
		fputs("function\n", table->ansi.out);
		return;
	}
	fputs("function | most under |\n", table->ansi.out);
	for (int column = 0; column < COLUMN_COUNT; column++)
		fputs(table->widths[column] ? "|--:" : "", table->ansi.out);
	fputs("|---|---|\n", table->ansi.out);
}

static void write_rows(struct diff_table *table, uint32_t rows)
{
	bool has_doubt[DOUBT_COUNT] = { false };

	fit_columns(table, rows);
	write_heading(table);
	for (uint32_t i = 0; i < rows; i++) {
		write_row(table, change_at(table, i));
		has_doubt[change_at(table, i)->doubt] = true;
	}
	if (has_doubt[DOUBT_PROBE_COST] || has_doubt[DOUBT_FEW_SAMPLES])
		fprintf(table->ansi.out, "\n~ before a change marks an %s%s.\n",
			label_doubts[has_doubt[DOUBT_PROBE_COST] ? DOUBT_PROBE_COST
								 : DOUBT_FEW_SAMPLES],
			has_doubt[DOUBT_PROBE_COST] && has_doubt[DOUBT_FEW_SAMPLES]
				? ", or it rests on few samples"
				: "");
}

/* Where the whole run changed and no function clearly did, this says where to look. */
static void write_largest_noise(const struct diff_table *table)
{
	const struct comparison *comparison = table->comparison;

	for (uint32_t i = 0; i < comparison->changes->len; i++) {
		const struct change *change = change_at(table, i);

		if ((change_amount(change) > 0) != (change_amount(&comparison->whole) > 0))
			continue;
		fputs("\nThe largest difference is in ", table->ansi.out);
		write_text(table, change->function->label);
		fprintf(table->ansi.out, ", %s.\n", diff_went(comparison->measure, change).text);
		return;
	}
}

static void write_note(const struct diff_table *table, const char *note)
{
	if (!note)
		return;
	fputc('\n', table->ansi.out);
	write_text(table, note);
	fputc('\n', table->ansi.out);
}

/* Calls are exact, so they can show a change that the noise of times hides. */
static void write_other_calls(const struct diff_table *table, uint32_t first_noisy)
{
	uint32_t count = 0;

	for (uint32_t i = first_noisy; i < table->comparison->changes->len; i++) {
		const struct change *change = change_at(table, i);
		int64_t old = change->calls[SIDE_OLD], new = change->calls[SIDE_NEW];

		count += !change->calls_estimated && MAX(old, new) > 2 * MIN(old, new);
	}
	if (count && table->comparison->measure != MEASURE_CALLS)
		fprintf(table->ansi.out,
			"The calls of %u of them have more than doubled or halved; --weight=calls "
			"lists them.\n",
			count);
}

void diff_write_table(FILE *out, const struct comparison *comparison, const struct run *run,
		      const struct diff_style *style)
{
	struct diff_table table = { .ansi = { out, style->colour },
				    .comparison = comparison,
				    .style = style };
	uint32_t changed = 0;

	while (changed < comparison->changes->len && change_is_real(change_at(&table, changed)))
		changed++;

	uint32_t noisy = comparison->changes->len - changed;
	uint32_t rows = style->rows ? MIN(style->rows, changed) : changed;

	write_summary(&table);
	fprintf(out, "By function, its own %s:\n\n", label_measure(run, comparison->measure));
	if (changed) {
		write_rows(&table, rows);
	} else if (change_is_real(&comparison->whole)) {
		fputs("No single function changed by more than its noise.\n", out);
		write_largest_noise(&table);
	} else {
		fputs("No function changed.\n", out);
	}
	if (changed > rows)
		fprintf(out, "\nSmaller changes, which --top 0 lists: %u.\n", changed - rows);
	if (noisy)
		fprintf(out, "\nFunctions that differ only within noise: %u.\n", noisy);
	write_other_calls(&table, changed);
	if (!run->complete)
		fputs("\nA trace is incomplete, so these figures lack calls.\n", out);
	write_note(&table, run->filter_note);
	write_note(&table, run->idle_note);
	/* On a terminal, standard error has them. */
	for (uint32_t i = 0; style->markdown && i < run->warning_count; i++) {
		fputs("\n> ", out);
		write_text(&table, run->warnings[i]);
		fputc('\n', out);
	}
}
