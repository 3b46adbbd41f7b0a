/* The text of the functions that ran, and their call sites: see assets/page/data.js. */
#include "converters/writers/html/column.h"
#include "converters/writers/html/function_extent.h"
#include "converters/writers/html/page_parts.h"
#include "converters/writers/html/page_texts.h"

enum {
	MOST_SOURCE_BYTES = 8000000
};

struct shown_source {
	const struct function *first; /* of those that it has */
	struct source_file *file;
	bool *is_shown;        /* by line, from 0 */
	GHashTable *functions; /* those whose text is shown */
	bool is_current;
	struct column extents;
};

static struct shown_source *source_of(GHashTable *by_path, GPtrArray *all,
				      const struct function *function)
{
	struct shown_source *source = g_hash_table_lookup(by_path, function->path);

	if (source)
		return source;
	source = g_new0(struct shown_source, 1);
	source->first = function;
	source->file = source_file_read(function);
	source->functions = g_hash_table_new(NULL, NULL);
	source->is_shown = g_new0(bool, source->file->line_count);
	g_hash_table_insert(by_path, (void *)function->path, source);
	g_ptr_array_add(all, source);
	return source;
}

/* Returns the bytes that it adds. */
static size_t show_function(struct shown_source *source, const struct function *function)
{
	const struct source_file *file = source->file;
	size_t bytes = 0;

	if (!file->lines)
		return 0;
	source->is_current |= source_file_has(file, function);

	uint32_t end = function_last_line(file, function);

	if (!end)
		return 0;
	g_hash_table_add(source->functions, (void *)function);
	column_add(&source->extents, function->index);
	column_add(&source->extents, end);
	for (uint32_t i = function->line - 1; i < end; i++) {
		bytes += source->is_shown[i] ? 0 : strlen(file->lines[i]) + 1;
		source->is_shown[i] = true;
	}
	return bytes;
}

static bool has_text(GHashTable *by_path, const struct function *function)
{
	const struct shown_source *source =
		function ? g_hash_table_lookup(by_path, function->path) : NULL;

	return source && g_hash_table_contains(source->functions, function);
}

/* A call from inlined code lies outside its caller's text, so its line is added. */
static void write_sites(struct json *json, GHashTable *texts, GHashTable *by_path,
			const struct overview *overview)
{
	const GPtrArray *arcs = overview->sites->arcs;
	struct column column = { 0 };

	/* A summary does not tell a function's call sites apart. */
	for (guint i = 0; !overview->run->sampled && i < arcs->len; i++) {
		const struct site_arc *arc = arcs->pdata[i];
		struct shown_source *source = g_hash_table_lookup(by_path, arc->site->path);

		if (!has_text(by_path, arc->caller) ||
		    !(arc->self[MEASURE_CALLS] || arc->total[MEASURE_TIME]))
			continue;
		if (source && source->is_current && arc->site->line - 1 < source->file->line_count)
			source->is_shown[arc->site->line - 1] = true;
		column_add(&column, arc->caller->index);
		column_add(&column, page_text_number(texts, arc->site->file));
		column_add(&column, arc->site->line);
		column_add(&column, arc->callee->index);
		column_add(&column, arc->self[MEASURE_CALLS]);
		column_add(&column, arc->total[MEASURE_TIME]);
	}
	column_write(json, "callSites", &column);
}

/* Each run of shown lines is the number of its first, followed by their texts. */
static void write_lines(struct json *json, const struct shown_source *source)
{
	json_begin_array(json, "lines");
	for (uint32_t i = 0; i < source->file->line_count; i++) {
		if (source->is_shown[i] && (!i || !source->is_shown[i - 1]))
			json_unsigned(json, NULL, i + 1);
		if (source->is_shown[i])
			json_text(json, NULL, source->file->lines[i]);
	}
	json_end_array(json);
}

static void write_source(struct json *json, struct shown_source *source)
{
	json_line(json);
	json_begin_object(json, NULL);
	json_text(json, "file", source->first->file);
	if (source->file->problem)
		json_text(json, "problem", source->file->problem);
	json_bool(json, "current", source->is_current);
	column_write(json, "extents", &source->extents);
	write_lines(json, source);
	json_end_object(json);
}

static void warn_of(struct run *run, const GPtrArray *all, bool of_missing)
{
	const struct shown_source *first = NULL;
	uint32_t count = 0;

	for (guint i = 0; i < all->len; i++) {
		const struct shown_source *source = all->pdata[i];

		if (!source->is_current && !source->file->lines == of_missing && !count++)
			first = source;
	}
	if (first && of_missing)
		run_warn(run,
			 "%u of %u source files are not in the page, such as %s: %s (ctrace also "
			 "looks under the working directory)",
			 count, all->len, first->first->path, first->file->problem);
	else if (first)
		run_warn(run,
			 "%u of %u source files do not match the trace, such as %s, so "
			 "figures may stand beside the wrong lines; run ctrace html in a copy "
			 "of the sources that were compiled",
			 count, all->len, first->first->file);
}

static void free_source(void *data)
{
	struct shown_source *source = data;

	source_file_free(source->file);
	g_hash_table_unref(source->functions);
	g_free(source->is_shown);
	g_free(source);
}

void page_write_sources(struct json *json, GHashTable *texts, const struct overview *overview)
{
	g_autoptr(GHashTable) by_path = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(free_source);
	const GPtrArray *rows = overview->profile->rows;
	size_t bytes = 0;

	for (guint i = 0; i < rows->len && bytes <= MOST_SOURCE_BYTES; i++) {
		const struct row *row = rows->pdata[i];

		if (row_was_seen(row) && *row->function->path &&
		    !(row->function->flags & (FUNCTION_SYSTEM | FUNCTION_LIBRARY)))
			bytes += show_function(source_of(by_path, all, row->function),
					       row->function);
	}
	if (bytes > MOST_SOURCE_BYTES)
		run_warn(overview->run, "the page has 8 MB of source, that of the functions with "
					"the most time; the others have none");
	warn_of(overview->run, all, true);
	warn_of(overview->run, all, false);
	write_sites(json, texts, by_path, overview);
	json_begin_array(json, "sources");
	for (guint i = 0; i < all->len; i++)
		write_source(json, all->pdata[i]);
	json_end_array(json);
}
