/* The shortener of names. Each line is a function's name, and the first byte gives their flags. */
#include <glib.h>

#include "converters/names/short_names.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (!size)
		return 0;

	g_autofree char *text = g_strndup((const char *)data + 1, size - 1);
	g_auto(GStrv) names = g_strsplit(text, "\n", 0);
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	struct run *run = run_new();
	uint32_t flags = (*data & FUNCTION_SYSTEM) | (*data & 7) << FUNCTION_INLINE_SCOPES_SHIFT;

	short_names_attach(run, &(struct consumer){ 0 });
	for (char **name = names; *name; name++) {
		/* Only a long name is shortened. */
		g_autofree char *padded = g_strdup_printf("%s<%080d>", *name, 0);

		run_function(run, &(struct function){ .source_name = *name, .flags = flags });
		run_function(run, &(struct function){ .source_name = padded, .flags = flags });
	}
	run_finish(run);
	for (uint32_t i = 0; i < run->function_count; i++)
		g_assert_true(g_hash_table_add(seen, (void *)run->functions[i]->short_name));
	run_free(run);
	return 0;
}
