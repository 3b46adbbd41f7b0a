/*
 * The picture is complete without scripts, as in an <img>. Where scripts run, they redraw it from
 * the data at the end of the file, which also has the frames that are too narrow to see unzoomed.
 */
#include <stdlib.h>

#include "common/base/text.h"
#include "converters/writers/flame/flame.h"
#include "converters/writers/labels.h"

extern const char embedded_flame_css[], embedded_flame_scripts[];

enum {
	MAX_FILE_BYTES = 1950000,
	MOST_WARNINGS = 4,
	/* In pixels. */
	WIDTH = 1200,
	MARGIN = 10,
	ROW_HEIGHT = 17,
	LINE_HEIGHT = 18,
	CHARACTER_WIDTH = 7,
	NARROWEST = 1,
};

static double width_of(const struct flame *flame, int64_t weight)
{
	return (double)weight / (double)MAX(flame_frame(flame, 0)->total, 1) * (WIDTH - 2 * MARGIN);
}

static void write_cut(FILE *out, const char *text, size_t characters)
{
	g_autofree char *cut = label_cut(text, characters);

	text_write(out, cut, TEXT_XML);
}

static void write_line(FILE *out, const char *class, int y, const char *prefix, const char *text)
{
	fprintf(out, "<text class=\"%s\" x=\"%d\" y=\"%d\">%s", class, MARGIN, y, prefix);
	write_cut(out, text, 400);
	fputs("</text>\n", out);
}

static void write_legend(FILE *out, const GArray *legend, int y)
{
	size_t x = MARGIN;

	for (uint32_t i = 0; i < legend->len; i++) {
		const struct flame_key *key = &g_array_index(legend, struct flame_key, i);
		g_autofree char *label = label_cut(key->label, 16);

		fprintf(out,
			"<g class=\"key%s\"><rect x=\"%zu\" y=\"%d\" width=\"11\" height=\"11\" "
			"rx=\"2\" fill=\"%s\"/><text x=\"%zu\" y=\"%d\">",
			key->highlight ? " highlight"
			: key->is_gone ? " gone"
				       : "",
			x, y - 10, key->colour.text, x + 16, y);
		text_write(out, label, TEXT_XML);
		fputs("</text></g>\n", out);
		x += 32 + CHARACTER_WIDTH * text_length(label);
	}
}

static int header_height(const struct flame *flame, const GArray *legend)
{
	return 58 + LINE_HEIGHT *
			    (MIN(flame->run->warning_count, MOST_WARNINGS) + (legend->len > 0) +
			     (flame->run->filter_note != NULL) +
			     (flame->options.difference != NULL) + (flame->run->idle_note != NULL) +
			     (flame->advice ? g_strv_length(flame->advice) : 0));
}

static void write_header(FILE *out, const struct flame *flame, const GArray *legend)
{
	const struct run *run = flame->run;
	int y = 45;

	fprintf(out, "<g id=\"header\"><rect class=\"paper\" width=\"100%%\" height=\"%d\"/>\n",
		header_height(flame, legend) - 4);
	write_line(out, "heading", 24, "", flame->title);
	if (flame->options.difference) {
		write_line(out, "note", y, "", flame->options.difference->whole.note);
		y += LINE_HEIGHT;
	}
	write_line(out, "note", y, "", flame->subtitle);
	if (run->filter_note)
		write_line(out, "warning", y += LINE_HEIGHT, "", run->filter_note);
	if (run->idle_note)
		write_line(out, "note", y += LINE_HEIGHT, "", run->idle_note);
	for (char **line = flame->advice; line && *line; line++)
		write_line(out, "note", y += LINE_HEIGHT, "", *line);
	for (uint32_t i = 0; i < MIN(run->warning_count, MOST_WARNINGS); i++) {
		bool is_rest = i == MOST_WARNINGS - 1 && run->warning_count > MOST_WARNINGS;

		write_line(out, "warning", y += LINE_HEIGHT,
			   i || run->complete ? "" : "Incomplete trace: ",
			   is_rest ? "'ctrace info' lists more warnings" : run->warnings[i]);
	}
	write_legend(out, legend, y + LINE_HEIGHT);
	fputs("</g>\n", out);
}

static void write_sides(FILE *out, const struct flame *flame, const struct flame_frame *frame)
{
	const struct flame_change *change = flame_change_of(flame, frame->function);

	fprintf(out, " (%s, was %s)",
		frame->is_gone ? "gone" : label_amount(flame->measure, frame->after.total).text,
		label_amount(flame->measure, frame->before.total).text);
	if (change) {
		fputc('\n', out);
		text_write(out, change->note, TEXT_XML);
	}
}

static void write_tooltip(FILE *out, const struct flame *flame, const struct flame_frame *frame)
{
	const struct function *function = frame->function;

	fputs("<title>", out);
	write_cut(out, function ? function->label : "all", 300);
	if (flame->options.difference)
		write_sides(out, flame, frame);
	else
		fprintf(out, " (%s, %s)", label_amount(flame->measure, frame->total).text,
			units_percent((double)frame->total, (double)flame_frame(flame, 0)->total)
				.text);
	if (function && *function->file) {
		fprintf(out, "\ncalls %s", label_calls(frame->calls, frame->calls_estimated).text);
		if (!flame->options.reverse)
			fprintf(out, ", self %s",
				label_amount(flame->measure, flame->options.difference
								     ? frame->after.self
								     : frame->self)
					.text);
		fputc('\n', out);
		write_cut(out, function->file, 300);
		fprintf(out, ":%u", function->line);
	}
	if (function && *function->groups) {
		fputs("\ngroups ", out);
		write_cut(out, function->groups, 300);
	}
	for (uint32_t i = 0; frame->captions && i < frame->captions->count; i++) {
		fprintf(out, "\n%s: ", units_duration(frame->captions->longest[i].total_ns).text);
		text_write(out, frame->captions->longest[i].text, TEXT_XML);
	}
	if (flame_doubt(flame, function))
		fprintf(out, "\n%s", label_doubts[flame_doubt(flame, function)]);
	fputs("</title>", out);
}

/* The longest form of the name that fits, or else the start of the shortest. */
static void write_label(FILE *out, const struct function *function, size_t characters)
{
	g_auto(GStrv) shorter = label_shorter_names(function);
	const char *label = function ? function->label : "all";

	for (char **next = shorter; *next && text_length(label) > characters; next++)
		label = *next;
	write_cut(out, label, characters);
}

static void write_frame(FILE *out, const struct flame *flame, const struct flame_frame *frame,
			double x, int y)
{
	const struct function *function = frame->function;
	double width = width_of(flame, frame->total);
	int characters = (int)(width - 6) / CHARACTER_WIDTH;

	fprintf(out, "<g class=\"frame%s%s\">", frame->is_gone ? " gone" : "",
		function && (function->flags & FUNCTION_HIGHLIGHT) ? " highlight" : "");
	write_tooltip(out, flame, frame);
	fprintf(out, "<rect x=\"%s\" y=\"%d\" width=\"%s\" height=\"%d\" fill=\"%s\"/>",
		units_decimal(x, 1).text, y, units_decimal(width, 1).text, ROW_HEIGHT - 1,
		flame_frame_colour(flame, frame).text);
	if (characters >= 3) {
		fprintf(out, "<text x=\"%s\" y=\"%d\">", units_decimal(x + 3, 1).text, y + 12);
		write_label(out, function, characters);
		fputs("</text>", out);
	}
	fputs("</g>\n", out);
}

static void write_frames(FILE *out, const struct flame *flame, int top, uint32_t rows)
{
	/* Where the next child of each frame goes. */
	double *next_x = g_new(double, flame->frames->len);

	fputs("<g id=\"picture\">\n", out);
	for (uint32_t i = 0; i < flame->frames->len; i++) {
		const struct flame_frame *frame = flame_frame(flame, i);
		uint32_t row = flame->options.inverted ? frame->depth : rows - 1 - frame->depth;

		next_x[i] = i ? next_x[frame->parent] : MARGIN;
		if (i)
			next_x[frame->parent] += width_of(flame, frame->total);
		if (width_of(flame, frame->total) >= NARROWEST)
			write_frame(out, flame, frame, next_x[i], top + (int)row * ROW_HEIGHT);
	}
	fputs("</g>\n", out);
	g_free(next_x);
}

static void write_document(FILE *out, const struct flame *flame)
{
	g_autoptr(GArray) legend = flame_legend(flame);
	g_autofree struct json *json = g_new(struct json, 1);
	int top = header_height(flame, legend);
	uint32_t rows = 1;

	for (uint32_t i = 0; i < flame->frames->len; i++)
		if (width_of(flame, flame_frame(flame, i)->total) >= NARROWEST)
			rows = MAX(rows, flame_frame(flame, i)->depth + 1);

	int height = top + (int)rows * ROW_HEIGHT + MARGIN;

	fprintf(out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"flame\" width=\"%d\" "
		"height=\"%d\" viewBox=\"0 0 %d %d\" data-top=\"%d\">\n<title>",
		WIDTH, height, WIDTH, height, top);
	write_cut(out, flame->title, 400);
	fprintf(out, "</title>\n<style><![CDATA[\n%s]]></style>\n", embedded_flame_css);
	fputs("<rect class=\"paper\" width=\"100%\" height=\"100%\"/>\n", out);
	write_frames(out, flame, top, rows);
	write_header(out, flame, legend);
	fputs("<script id=\"data\" type=\"application/json\">", out);
	json_open(json, out);
	json->in_markup = true;
	flame_write_json(json, NULL, flame);
	json_close(json);
	fprintf(out, "</script>\n<script><![CDATA[\n%s]]></script>\n</svg>\n",
		embedded_flame_scripts);
}

void flame_write_svg(FILE *out, const struct path_tree *tree, const struct run *run,
		     const struct flame_options *options)
{
	struct flame *flame = flame_new(tree, run, options);

	for (;;) {
		g_autofree char *document = NULL;
		size_t size = 0;
		FILE *memory = open_memstream(&document, &size);

		if (!memory)
			g_error("out of memory");
		write_document(memory, flame);
		fclose(memory);
		if (size <= MAX_FILE_BYTES || flame->frames->len == 1) {
			fwrite(document, 1, size, out);
			flame_free(flame);
			return;
		}
		/* Aims 10% lower, because the wide frames that stay take the most bytes. */
		flame_limit(flame,
			    (uint32_t)(0.9 * flame->frames->len * MAX_FILE_BYTES / (double)size));
	}
}
