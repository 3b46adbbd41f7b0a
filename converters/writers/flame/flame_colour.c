#include "converters/writers/flame/flame_colour.h"

#include <math.h>
#include <string.h>

enum {
	MOST_LEGEND_GROUPS = 8
};

static const struct colour root_colour = { "#d9d4cc" };
static const struct colour highlight_colour = { "#fff04d" };

static struct colour from_hsl(double hue, double saturation, double lightness)
{
	static const double phases[] = { 0, 8, 4 };
	double swing = saturation * fmin(lightness, 1 - lightness);
	struct colour colour;
	unsigned rgb = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(phases); i++) {
		double sector = fmod(phases[i] + hue / 30, 12);
		double level = lightness - swing * fmax(-1, fmin(fmin(sector - 3, 9 - sector), 1));

		rgb = rgb << 8 | (unsigned)lround(255 * level);
	}
	g_snprintf(colour.text, sizeof(colour.text), "#%06x", rgb);
	return colour;
}

/* Hashes the text and `draw` to a number from 0 to 1. Similar names get very different numbers. */
static double scatter(const char *text, uint32_t draw)
{
	uint64_t bits = (g_str_hash(text) + ((uint64_t)draw << 32)) * 0x9e3779b97f4a7c15;

	return (double)((bits ^ bits >> 29) * 0x9e3779b97f4a7c15 >> 40) / (1 << 24);
}

/* The result is interned: it is never freed, and equal names are the same pointer. */
static const char *first_group(const struct function *function)
{
	g_autofree char *group = g_strndup(function->groups, strcspn(function->groups, ","));

	return g_intern_string(group);
}

/* Reds are for functions without a group, yellow for highlights and magenta for search. */
static const struct hue {
	double degrees;
	double saturation;
	double lightness;
} hues[] = {
	{ 210, 0.85, 0.72 }, { 120, 0.45, 0.64 }, { 265, 0.70, 0.78 }, { 175, 0.55, 0.56 },
	{ 75, 0.50, 0.58 },  { 192, 0.80, 0.82 }, { 228, 0.25, 0.68 }, { 145, 0.55, 0.82 },
};

GHashTable *flame_group_hues(const struct run *run)
{
	GHashTable *group_hues = g_hash_table_new(NULL, NULL);
	unsigned taken = 0;

	for (uint32_t i = 0; i < run->function_count; i++)
		if (*run->functions[i]->groups)
			g_hash_table_add(group_hues, (void *)first_group(run->functions[i]));

	g_autoptr(GList) groups =
		g_list_sort(g_hash_table_get_keys(group_hues), (GCompareFunc)strcmp);

	for (const GList *group = groups; group; group = group->next) {
		size_t hue = g_str_hash(group->data) % G_N_ELEMENTS(hues);

		while (taken & 1U << hue)
			hue = (hue + 1) % G_N_ELEMENTS(hues);
		taken = (taken | 1U << hue) % ((1U << G_N_ELEMENTS(hues)) - 1); /* 0 if all are */
		g_hash_table_insert(group_hues, group->data, (void *)&hues[hue]);
	}
	return group_hues;
}

static struct colour group_colour(GHashTable *group_hues, const char *group, double shade)
{
	const struct hue *hue = g_hash_table_lookup(group_hues, group);

	return from_hsl(hue->degrees, hue->saturation, hue->lightness + 0.06 * (shade - 0.5));
}

static struct colour library_colour(double shade)
{
	return from_hsl(32, 0.3, 0.66 + 0.1 * shade);
}

struct colour flame_function_colour(GHashTable *group_hues, const struct function *function)
{
	if (function && function->flags & FUNCTION_LIBRARY)
		return library_colour(scatter(function->name, 0));
	if (!function || !*function->file)
		return root_colour;
	if (*function->groups)
		return group_colour(group_hues, first_group(function), scatter(function->name, 0));
	if (function->flags & FUNCTION_HIGHLIGHT)
		return highlight_colour;
	return from_hsl(8 + 34 * scatter(function->name, 0), 0.88,
			0.62 + 0.12 * scatter(function->name, 1));
}

struct colour flame_change_colour(int64_t change, int64_t largest)
{
	double strength = fabs((double)change) / (double)MAX(largest, 1);

	return from_hsl(change > 0 ? 2 : 218, change ? 0.9 : 0,
			change ? 0.86 - 0.2 * strength : 0.89);
}

GArray *flame_keys(GHashTable *group_hues, const GPtrArray *functions)
{
	GArray *legend = g_array_new(FALSE, FALSE, sizeof(struct flame_key));
	g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
	bool has_highlight = false, has_library = false;

	for (uint32_t i = 0; i < functions->len; i++) {
		const struct function *function = functions->pdata[i];

		has_highlight |= function->flags & FUNCTION_HIGHLIGHT;
		has_library |= function->flags & FUNCTION_LIBRARY;
		if (!*function->groups || legend->len == MOST_LEGEND_GROUPS)
			continue;

		const char *group = first_group(function);
		struct flame_key key = { group, .colour = group_colour(group_hues, group, 0.5) };

		if (g_hash_table_add(listed, (void *)group))
			g_array_append_val(legend, key);
	}
	if (has_library)
		g_array_append_val(
			legend, ((struct flame_key){ "library", .colour = library_colour(0.5) }));
	if (has_highlight)
		g_array_append_val(legend, ((struct flame_key){ "highlighted", highlight_colour,
								.highlight = true }));
	return legend;
}
