#include "converters/writers/profiles/pprof.h"

#include <string.h>

#include "common/base/text.h"
#include "converters/writers/numbering.h"
#include "converters/writers/profiles/profile_text.h"
#include "converters/writers/protobuf/protobuf.h"

/* The numbers of the fields in pprof's schema. */
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE = 2,
	PROFILE_MAPPING = 3,
	PROFILE_LOCATION = 4,
	PROFILE_FUNCTION = 5,
	PROFILE_STRING = 6,
	PROFILE_TIME_NS = 9,
	PROFILE_DURATION_NS = 10,
	PROFILE_COMMENT = 13,
	PROFILE_DEFAULT_TYPE = 14,

	TYPE_NAME = 1,
	TYPE_UNIT = 2,

	SAMPLE_LOCATIONS = 1,
	SAMPLE_VALUES = 2,

	MAPPING_ID = 1,
	MAPPING_FILE = 5,
	MAPPING_HAS_FUNCTIONS = 7,
	MAPPING_HAS_FILES = 8,
	MAPPING_HAS_LINES = 9,

	LOCATION_ID = 1,
	LOCATION_MAPPING = 2,
	LOCATION_LINE = 4,

	LINE_FUNCTION = 1,
	LINE_NUMBER = 2,

	FUNCTION_ID = 1,
	FUNCTION_NAME = 2,
	FUNCTION_SYMBOL = 3,
	FUNCTION_FILE = 4,
	FUNCTION_FIRST_LINE = 5,
};

enum {
	ONLY_MAPPING = 1
};

/* A profile's fields may come in any order, so each thing is written when it is first needed. */
struct pprof {
	GString *bytes;
	GString *strings; /* the table's new entries, which cannot go inside an open message */
	GHashTable *string_numbers, *function_numbers, *location_numbers;
	unsigned measures;
};

/* pprof prints its strings on a terminal as they are. */
static void add_string(struct pprof *pprof, unsigned field, const char *text)
{
	uint32_t number;

	if (number_text(pprof->string_numbers, text, &number)) {
		g_autofree char *escaped = text_escape(text, TEXT_TERMINAL);

		if (!escaped)
			g_error("out of memory");
		proto_text(pprof->strings, PROFILE_STRING, escaped);
	}
	proto_number(pprof->bytes, field, number);
}

/* The file belongs to the function, so one that makes calls from a second file is there twice. */
static uint32_t function_id(struct pprof *pprof, const struct function *function, const char *path)
{
	g_autofree char *key = g_strdup_printf("%u %s", function->index, path);
	GString *bytes = pprof->bytes;
	uint32_t number;

	if (!number_text(pprof->function_numbers, key, &number))
		return number + 1;

	size_t message = proto_begin(bytes, PROFILE_FUNCTION);

	proto_number(bytes, FUNCTION_ID, number + 1);
	add_string(pprof, FUNCTION_NAME, function->label);
	/* pprof cuts the brackets out of a name that equals its symbol. */
	if (function->symbol && strcmp(function->symbol, function->label) != 0)
		add_string(pprof, FUNCTION_SYMBOL, function->symbol);
	add_string(pprof, FUNCTION_FILE, path);
	if (strcmp(path, line_of_function(function).path) == 0)
		proto_number(bytes, FUNCTION_FIRST_LINE, function->line);
	proto_end(bytes, message);
	return number + 1;
}

static uint32_t location_id(struct pprof *pprof, const struct function *function,
			    struct source_line place)
{
	g_autofree char *key = g_strdup_printf("%u %u %s", function->index, place.line, place.path);
	GString *bytes = pprof->bytes;
	uint32_t number;

	if (!number_text(pprof->location_numbers, key, &number))
		return number + 1;

	uint32_t in_function = function_id(pprof, function, place.path);
	size_t location = proto_begin(bytes, PROFILE_LOCATION);

	proto_number(bytes, LOCATION_ID, number + 1);
	proto_number(bytes, LOCATION_MAPPING, ONLY_MAPPING);

	size_t line = proto_begin(bytes, LOCATION_LINE);

	proto_number(bytes, LINE_FUNCTION, in_function);
	proto_number(bytes, LINE_NUMBER, place.line);
	proto_end(bytes, line);
	proto_end(bytes, location);
	return number + 1;
}

static void add_sample_type(struct pprof *pprof, const struct measure_spec *measure)
{
	size_t type = proto_begin(pprof->bytes, PROFILE_SAMPLE_TYPE);
	const char *unit = measure->unit->name;

	add_string(pprof, TYPE_NAME, measure->name);
	add_string(pprof, TYPE_UNIT, strcmp(unit, "ns") == 0 ? "nanoseconds" : unit);
	proto_end(pprof->bytes, type);
}

/* It names the program, and tells pprof not to look for symbols. */
static void add_mapping(struct pprof *pprof, const struct run *run)
{
	GString *bytes = pprof->bytes;
	size_t mapping = proto_begin(bytes, PROFILE_MAPPING);

	proto_number(bytes, MAPPING_ID, ONLY_MAPPING);
	add_string(pprof, MAPPING_FILE, run->process_count ? run->processes[0]->program : "");
	proto_number(bytes, MAPPING_HAS_FUNCTIONS, true);
	proto_number(bytes, MAPPING_HAS_FILES, true);
	proto_number(bytes, MAPPING_HAS_LINES, true);
	proto_end(bytes, mapping);
}

static void add_heading(struct pprof *pprof, const struct run *run)
{
	g_auto(GStrv) notes = profile_notes(run);

	for (int measure = 0; measure < MEASURE_COUNT; measure++)
		if (pprof->measures & 1U << measure)
			add_sample_type(pprof, &measure_specs[measure]);
	add_string(pprof, PROFILE_DEFAULT_TYPE, measure_specs[MEASURE_TIME].name);
	add_mapping(pprof, run);
	if (run->trace_count && run->traces[0]->has_origin)
		proto_number(pprof->bytes, PROFILE_TIME_NS, run->traces[0]->origin_unix_ns);
	proto_number(pprof->bytes, PROFILE_DURATION_NS, run->wall_ns - run->outside_range_ns);
	if (run->shows_arguments)
		add_string(pprof, PROFILE_COMMENT, profile_program(run));
	for (char **note = notes; *note; note++)
		add_string(pprof, PROFILE_COMMENT, *note);
}

static bool has_values(const struct pprof *pprof, const int64_t *values)
{
	for (int measure = 0; measure < MEASURE_COUNT; measure++)
		if (pprof->measures & 1U << measure && values[measure])
			return true;
	return false;
}

/* `calls` has, for each path, the location in its caller. */
static void add_sample(struct pprof *pprof, const struct site_tree *tree, uint32_t path,
		       const uint32_t *calls)
{
	const struct function *function = site_tree_function(tree, path);
	const struct path *paths = tree->paths->paths;
	GString *bytes = pprof->bytes;
	uint32_t innermost = location_id(pprof, function, line_of_function(function));
	size_t sample = proto_begin(bytes, PROFILE_SAMPLE);
	size_t list = proto_begin(bytes, SAMPLE_LOCATIONS);

	proto_varint(bytes, innermost);
	for (uint32_t at = path; paths[at].parent; at = paths[at].parent)
		proto_varint(bytes, calls[at]);
	proto_end(bytes, list);
	list = proto_begin(bytes, SAMPLE_VALUES);
	for (int measure = 0; measure < MEASURE_COUNT; measure++)
		if (pprof->measures & 1U << measure)
			proto_varint(bytes, path_weights(tree->paths, path)[measure]);
	proto_end(bytes, list);
	proto_end(bytes, sample);
}

static uint32_t location_of_call(struct pprof *pprof, const struct site_tree *tree, uint32_t path)
{
	uint32_t parent = tree->paths->paths[path].parent;

	if (!parent)
		return 0;

	const struct function *caller = site_tree_function(tree, parent);
	/* The frame of the deeper calls has no lines. */
	const struct site *site = site_tree_site(tree, parent) ? site_tree_site(tree, path) : NULL;

	return location_id(pprof, caller, line_of_call(caller, site));
}

void pprof_write(FILE *out, const struct site_tree *tree, const struct run *run)
{
	g_autoptr(GString) bytes = g_string_new(NULL);
	g_autoptr(GString) strings = g_string_new(NULL);
	g_autoptr(GHashTable) string_numbers = text_numbers_new();
	g_autoptr(GHashTable) function_numbers = text_numbers_new();
	g_autoptr(GHashTable) location_numbers = text_numbers_new();
	uint32_t *calls = g_new0(uint32_t, tree->paths->count);
	struct pprof pprof = {
		bytes, strings, string_numbers, function_numbers, location_numbers, run->measures
	};

	/* The table must begin with the empty string. */
	number_text(string_numbers, "", &(uint32_t){ 0 });
	proto_text(strings, PROFILE_STRING, "");
	add_heading(&pprof, run);
	for (uint32_t path = 1; path < tree->paths->count && proto_flush_if_full(bytes, out);
	     path++) {
		calls[path] = location_of_call(&pprof, tree, path);
		if (has_values(&pprof, path_weights(tree->paths, path)))
			add_sample(&pprof, tree, path, calls);
	}
	proto_flush(bytes, out);
	proto_flush(strings, out);
	g_free(calls);
}
