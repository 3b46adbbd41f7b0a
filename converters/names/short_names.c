/*
 * Names that come out alike are shortened again, each showing the first place at which they differ.
 * What is still alike after a few rounds gets a number.
 */
#include "converters/names/short_names.h"

#include "common/base/text.h"
#include "converters/names/shorten.h"

enum {
	MOST_ROUNDS = 8
};

/* One whole name. Functions of different files or builds may share it. */
struct entry {
	const struct function *function; /* the first that has it */
	char *short_name;
	uint32_t differences[MOST_ROUNDS];
	uint32_t difference_count;
	uint32_t last_number; /* of the names that look like this one */
	bool is_final;
};

struct short_names {
	struct namer namer;
	GHashTable *by_name;  /* the run keeps each string once, so the key is its address */
	GHashTable *by_short; /* the final ones */
};

static void shorten(struct entry *entry)
{
	g_free(entry->short_name);
	entry->short_name =
		name_shorten(entry->function, entry->differences, entry->difference_count);
}

static void make_final(struct short_names *names, struct entry *entry)
{
	struct entry *twin = g_hash_table_lookup(names->by_short, entry->short_name);
	g_autofree char *stem = twin ? g_strdup(entry->short_name) : NULL;

	while (twin && g_hash_table_contains(names->by_short, entry->short_name)) {
		g_free(entry->short_name);
		entry->short_name = g_strdup_printf("%s #%u", stem, ++twin->last_number);
	}
	g_hash_table_insert(names->by_short, entry->short_name, entry);
	entry->is_final = true;
}

static void show_first_difference(const GPtrArray *alike)
{
	const char *first = name_without_result(((struct entry *)alike->pdata[0])->function);
	uint32_t common = UINT32_MAX;

	for (guint i = 1; i < alike->len; i++) {
		const char *other =
			name_without_result(((struct entry *)alike->pdata[i])->function);
		uint32_t at = 0;

		while (at < common && first[at] && first[at] == other[at])
			at++;
		common = at;
	}
	for (guint i = 0; i < alike->len; i++) {
		struct entry *entry = alike->pdata[i];

		if (entry->is_final)
			continue;
		entry->differences[entry->difference_count++] = common;
		shorten(entry);
	}
}

/* Returns whether any names were alike. */
static bool tell_apart(const struct short_names *names, const GPtrArray *entries)
{
	g_autoptr(GHashTable) groups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							     (GDestroyNotify)g_ptr_array_unref);
	GHashTableIter each;
	bool any_alike = false;

	for (guint i = 0; i < entries->len; i++) {
		struct entry *entry = entries->pdata[i];
		GPtrArray *alike = g_hash_table_lookup(groups, entry->short_name);
		struct entry *earlier = g_hash_table_lookup(names->by_short, entry->short_name);

		if (!alike) {
			alike = g_ptr_array_new();
			g_hash_table_insert(groups, g_strdup(entry->short_name), alike);
			if (earlier)
				g_ptr_array_add(alike, earlier);
		}
		g_ptr_array_add(alike, entry);
	}
	g_hash_table_iter_init(&each, groups);
	for (void *alike; g_hash_table_iter_next(&each, NULL, &alike);) {
		if (((GPtrArray *)alike)->len < 2)
			continue;
		show_first_difference(alike);
		any_alike = true;
	}
	return any_alike;
}

static void add_entries(struct short_names *names, struct function *const *functions,
			uint32_t count)
{
	g_autoptr(GPtrArray) shortened = g_ptr_array_new();

	for (uint32_t i = 0; i < count; i++) {
		const char *name = functions[i]->name;

		if (g_hash_table_contains(names->by_name, name))
			continue;

		struct entry *entry = g_new(struct entry, 1);

		*entry = (struct entry){ functions[i], .last_number = 1 };
		g_hash_table_insert(names->by_name, (void *)name, entry);
		if (text_length(name) > SHORT_NAME_CHARACTERS) {
			shorten(entry);
			g_ptr_array_add(shortened, entry);
		} else {
			entry->short_name = g_strdup(name);
			make_final(names, entry);
		}
	}
	for (int round = 0; round < MOST_ROUNDS && tell_apart(names, shortened);)
		round++;
	for (guint i = 0; i < shortened->len; i++)
		make_final(names, shortened->pdata[i]);
}

static void name_functions(struct namer *self, struct run *run, struct function *const *functions,
			   uint32_t count)
{
	struct short_names *names = (struct short_names *)self;

	add_entries(names, functions, count);
	for (uint32_t i = 0; i < count; i++) {
		struct function *function = functions[i];
		const struct entry *entry = g_hash_table_lookup(names->by_name, function->name);

		if (function->short_name == entry->short_name)
			continue;
		function->short_name = entry->short_name;
		function->label = run->shows_whole_names ? function->name : entry->short_name;
		if (strpbrk(function->bare_name, ":<") && !*function->alias &&
		    !run->shows_whole_names) {
			g_autofree char *ending = name_ending(function, 2);

			function->brief_name = run_string(run, ending) ?: function->label;
		} else {
			function->brief_name = function->label;
		}
	}
}

static void free_entry(void *entry)
{
	g_free(((struct entry *)entry)->short_name);
	g_free(entry);
}

static void free_names(struct namer *self)
{
	struct short_names *names = (struct short_names *)self;

	g_hash_table_unref(names->by_short);
	g_hash_table_unref(names->by_name);
	g_free(names);
}

void short_names_attach(struct run *run, const struct consumer *consumer)
{
	struct short_names *names = g_new(struct short_names, 1);

	*names = (struct short_names){
		{ name_functions, free_names, .names_at_first_call = !consumer->clone },
		g_hash_table_new_full(NULL, NULL, NULL, free_entry),
		g_hash_table_new(g_str_hash, g_str_equal),
	};
	run->namer = &names->namer;
}
