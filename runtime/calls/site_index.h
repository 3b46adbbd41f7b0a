/* The entries of a thread's table of sites that only counting needs. All need the masked path. */
#ifndef CTRACE_SITE_INDEX_H
#define CTRACE_SITE_INDEX_H

#include "runtime/store/sites.h"

/* Gives a new site what counting needs. Returns false when out of memory. */
bool site_index_add(struct sites *sites, struct cached_site *site);

/* For a new recording: applies its options to the sites, and times every function again. */
void site_index_renew(struct sites *sites);

/* Notes how far the caller's frame is above the callee's. */
void site_index_set_distance(struct sites *sites, struct cached_site *site, uint32_t distance);

/* Tells timer samples which library call a return address stands for. */
void site_index_note_library_call(struct sites *sites, const struct cached_site *site,
				  uintptr_t return_address);

/* Finds or adds an entry, which lasts as long as the modules of `like`. NULL when out of memory. */
struct cached_site *site_index_entry(struct sites *sites, struct site_key key,
				     const struct cached_site *like);

#endif
