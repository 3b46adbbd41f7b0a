#include "runtime/store/sites.h"

enum {
	FIRST_BUCKETS = 256,
	BUCKETS_PER_SITE = 4, /* a collision costs a mispredicted branch */
};

void sites_init(struct sites *sites)
{
	static struct cached_site *no_sites;

	sites->buckets = &no_sites;
}

void sites_undefine_all(struct sites *sites, enum stream_slot slot)
{
	for (size_t i = 0; i <= sites->mask; i++) {
		for (struct cached_site *site = sites->buckets[i]; site; site = site->next) {
			site->numbers[slot].is_defined = false;
			if (slot == STREAM_MAIN)
				site->fast_record = site->fast_counter = 0;
		}
	}
	sites->defined[slot].sites = sites->defined[slot].functions = 0;
}

static void link_site(struct cached_site **buckets, size_t mask, struct cached_site *site)
{
	struct cached_site **bucket = &buckets[site_hash(site->key) & mask];

	site->next = *bucket;
	*bucket = site;
}

static bool make_room(struct sites *sites)
{
	if ((sites->count + 1) * BUCKETS_PER_SITE <= sites->mask)
		return true;

	size_t size = sites->mask ? (sites->mask + 1) * 2 : FIRST_BUCKETS;
	struct cached_site **buckets =
		arena_allocate(&sites->arena, size * sizeof(struct cached_site *));

	if (!buckets)
		return false;
	for (size_t i = 0; i <= sites->mask; i++) {
		for (struct cached_site *site = sites->buckets[i], *next; site; site = next) {
			next = site->next;
			link_site(buckets, size - 1, site);
		}
	}
	sites->buckets = buckets;
	sites->mask = size - 1;
	return true;
}

struct cached_site *sites_add(struct sites *sites, const struct cached_site *draft)
{
	struct cached_site *site =
		make_room(sites) ? arena_allocate(&sites->arena, sizeof *site) : NULL;

	if (site) {
		*site = *draft;
		__builtin_memset(site->numbers, 0, sizeof site->numbers);
		site->fast_record = site->fast_counter = site->counter = 0;
		link_site(sites->buckets, sites->mask, site);
		sites->count++;
	}
	return site;
}

/* The key is one that all copies of the function in a module share. */
struct cached_site *sites_entry_of_function(struct sites *sites, const struct cached_site *site)
{
	struct site_key key = { (uintptr_t)site->name, (uint64_t)site->function->source_hash << 32 |
							       site->function->line };
	struct cached_site *entry = sites_find(sites, key);

	return entry ? entry
		     : sites_add(sites,
				 &(struct cached_site){ .key = key, .callee = site->callee });
}

static bool is_stale(const struct cached_site *site)
{
	if (!module_is_attached(site->callee.module) || !module_is_attached(site->caller.module))
		return true;
	return site->kind & SITE_UNPROBED_CALLER && !site->caller.module && site->key.origin &&
	       modules_find(site->key.origin - 1).module;
}

void sites_forget_stale(struct sites *sites)
{
	for (size_t i = 0; i <= sites->mask && sites->count; i++) {
		for (struct cached_site **link = &sites->buckets[i]; *link;) {
			if (is_stale(*link)) {
				*link = (*link)->next;
				sites->count--;
			} else {
				link = &(*link)->next;
			}
		}
	}
}
