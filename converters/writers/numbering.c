#include "converters/writers/numbering.h"

static bool find_number(GHashTable *numbers, const void *thing, uint32_t *number)
{
	void *found;
	bool is_known = g_hash_table_lookup_extended(numbers, thing, NULL, &found);

	*number = is_known ? GPOINTER_TO_UINT(found) : g_hash_table_size(numbers);
	return is_known;
}

bool number_address(GHashTable *numbers, const void *address, uint32_t *number)
{
	return !find_number(numbers, address, number) &&
	       g_hash_table_insert(numbers, (void *)address, GUINT_TO_POINTER(*number));
}

bool number_text(GHashTable *numbers, const char *text, uint32_t *number)
{
	return !find_number(numbers, text, number) &&
	       g_hash_table_insert(numbers, g_strdup(text), GUINT_TO_POINTER(*number));
}

GHashTable *text_numbers_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

GPtrArray *numbered_things(GHashTable *numbers)
{
	GPtrArray *things = g_ptr_array_new();
	GHashTableIter each;

	g_ptr_array_set_size(things, (int)g_hash_table_size(numbers));
	g_hash_table_iter_init(&each, numbers);
	for (void *thing, *number; g_hash_table_iter_next(&each, &thing, &number);)
		things->pdata[GPOINTER_TO_UINT(number)] = thing;
	return things;
}
