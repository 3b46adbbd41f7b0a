/*
 * A call that --caption or --flow chose gets a twin of its site. Its counted callees then have
 * paths of their own, and a play brings them back to the filter with the scopes that it opened.
 */
#ifndef CTRACE_TWIN_SITES_H
#define CTRACE_TWIN_SITES_H

#include <glib.h>

#include "converters/model/run.h"

enum {
	TWIN_SHIFT = 29 /* of the scopes in a twin's index */
};

struct twin_site {
	struct site site;
	const struct site *original;
};

/* Owns the twins. */
GHashTable *twin_sites_new(void);

/* `scopes` are enum filter_scope bits, and not 0. */
struct site *twin_sites_get(GHashTable *twins, const struct site *site, unsigned scopes);

/* 0 unless the site is a twin. */
static inline unsigned twin_scopes(const struct site *site)
{
	return site->index >> TWIN_SHIFT;
}

/* Any other site is its own original. */
static inline const struct site *twin_original(const struct site *site)
{
	return twin_scopes(site) ? ((const struct twin_site *)site)->original : site;
}

#endif
