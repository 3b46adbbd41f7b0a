#include "converters/analysis/filter/twin_sites.h"

GHashTable *twin_sites_new(void)
{
	return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

struct site *twin_sites_get(GHashTable *twins, const struct site *site, unsigned scopes)
{
	uint32_t index = site->index | scopes << TWIN_SHIFT;
	struct twin_site *twin = g_hash_table_lookup(twins, GUINT_TO_POINTER(index));

	if (!twin) {
		twin = g_memdup2(&(struct twin_site){ *site, site }, sizeof *twin);
		twin->site.index = index;
		g_hash_table_insert(twins, GUINT_TO_POINTER(index), twin);
	}
	return &twin->site;
}
