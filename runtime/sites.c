#include "runtime/sites.h"

enum {
	FIRST_BUCKETS = 256,
	BUCKETS_PER_SITE = 4, /* a second step along a chain is a mispredicted branch */
	FUNCTION_ORIGIN = 1,  /* keys a function's number, among the sites */
};

void sites_reset(struct sites *sites)
{
	static struct site *no_sites[FIRST_BUCKETS];

	/* An interrupted probe may hold the old mask, so a table that has grown stays as large. */
	if (sites->buckets && sites->buckets != no_sites)
		__builtin_memset(sites->buckets, 0, (sites->mask + 1) * sizeof(struct site *));
	else
		sites->buckets = no_sites;
	sites->count = sites->site_ids = sites->function_ids = 0;
}

static void link_site(struct site **buckets, size_t mask, struct site *site)
{
	struct site **bucket = &buckets[site_hash(site->key) & mask];

	site->next = *bucket;
	*bucket = site;
}

static bool make_room(struct sites *sites)
{
	if ((sites->count + 1) * BUCKETS_PER_SITE <= sites->mask)
		return true;

	size_t size = sites->mask ? (sites->mask + 1) * 2 : FIRST_BUCKETS;
	struct site **buckets = arena_allocate(&sites->arena, size * sizeof(struct site *));

	if (!buckets)
		return false;
	for (size_t i = 0; i <= sites->mask; i++) {
		for (struct site *site = sites->buckets[i], *next; site; site = next) {
			next = site->next;
			link_site(buckets, size - 1, site);
		}
	}
	sites->buckets = buckets;
	sites->mask = size - 1;
	return true;
}

static struct site *insert(struct sites *sites, const struct site *draft)
{
	struct site *site = make_room(sites) ? arena_allocate(&sites->arena, sizeof *site) : NULL;

	if (site) {
		*site = *draft;
		link_site(sites->buckets, sites->mask, site);
		sites->count++;
	}
	return site;
}

static void define_function(const struct ctrace_function *function, uint32_t id,
			    struct stream *stream, uint64_t ticks)
{
	const uint32_t shown = FUNCTION_HIGHLIGHT | FUNCTION_STATIC | FUNCTION_MEMBER;
	struct trace_function fields = { id, function->line, function->flags & shown,
					 function->source_hash };
	const char *strings[] = { text_at(&function->name),    text_at(&function->bare_name),
				  text_at(&function->symbol),  text_at(&function->alias),
				  text_at(&function->file),    text_at(&function->groups),
				  text_at(&function->caption), NULL };

	stream_write(stream, RECORD_FUNCTION, ticks, &fields, sizeof fields, strings);
}

static bool define_site(struct sites *sites, struct site *site, struct stream *stream,
			uint64_t ticks)
{
	struct site_key key = { (uintptr_t)site->function, FUNCTION_ORIGIN };
	struct site *number = sites_find(sites, key);

	if (!number) {
		number = insert(sites, &(struct site){ .key = key,
						       .callee = site->callee,
						       .id = sites->function_ids++ });
		if (!number)
			return false;
		define_function(site->function, number->id, stream, ticks);
	}
	site->id = sites->site_ids++;

	struct trace_site fields = { site->id, number->id, site->place ? site->place->line : 0,
				     site->flags };

	stream_write(stream, RECORD_SITE, ticks, &fields, sizeof fields,
		     (const char *[]){ site->place ? text_at(&site->place->file) : "", NULL });
	return true;
}

struct site *sites_add(struct sites *sites, const struct site *draft, struct stream *stream,
		       uint64_t ticks)
{
	struct site site = *draft;

	if (stream && sites->site_ids == TRACE_MAX_SITES)
		stream_stop(stream, LOSS_FORMAT_LIMIT);
	else if (stream && !define_site(sites, &site, stream, ticks))
		return NULL;
	site.direct_record = site.id << 16 | FORM_ENTRY;
	if (site.id > UINT16_MAX)
		site.direct_distance = SITE_NEVER_DIRECT;
	return insert(sites, &site);
}

static bool is_stale(const struct site *site)
{
	if (!module_is_attached(site->callee.module) || !module_is_attached(site->caller.module))
		return true;
	return site->kind & SITE_UNPROBED_CALLER && !site->caller.module && site->key.origin &&
	       modules_find(site->key.origin - 1).module;
}

void sites_forget_stale(struct sites *sites)
{
	for (size_t i = 0; i <= sites->mask && sites->count; i++) {
		for (struct site **link = &sites->buckets[i]; *link;) {
			if (is_stale(*link)) {
				*link = (*link)->next;
				sites->count--;
			} else {
				link = &(*link)->next;
			}
		}
	}
}
