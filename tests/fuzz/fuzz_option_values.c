/* Counts, sizes, durations, ranges, choices and globs. */
#include "common/base/quantity.h"
#include "converters/analysis/match.h"
#include "converters/model/measure.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
	g_autoptr(GPtrArray) globs = NULL;
	struct run *run = run_new();
	struct error error;
	uint64_t first, second;

	if (parse_count(text, 1, 1000, &first, &error) == 0)
		g_assert_cmpuint(first, ==, g_ascii_strtoull(text, NULL, 10));
	if (parse_range(text, &first, &second, &error) == 0)
		g_assert_cmpuint(first, <, second);
	parse_size(text, &first, &error);
	parse_duration(text, &first, &error);
	parse_choice(text, measure_names(), &error);
	globs_add(&globs, text);
	run_function(run,
		     &(struct function){ .source_name = "a::b<int, char>", .groups = "io,db" });
	match_require_function(run, globs->pdata[0], &error);
	match_require_group(run, globs->pdata[globs->len - 1], &error);
	run_free(run);
	return 0;
}
