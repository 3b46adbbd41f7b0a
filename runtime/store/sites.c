#include "runtime/store/sites.h"

#include "runtime/store/process.h"
#include "runtime/store/summary.h"

enum {
	FIRST_BUCKETS = 256,
	BUCKETS_PER_SITE = 4, /* a second step along a chain is a mispredicted branch */
};

void sites_init(struct sites *sites)
{
	static struct cached_site *no_sites;

	sites->buckets = &no_sites;
}

void sites_undefine_all(struct sites *sites)
{
	for (size_t i = 0; i <= sites->mask; i++) {
		for (struct cached_site *site = sites->buckets[i]; site; site = site->next) {
			site->defined = false;
			site->fast_record = 0;
		}
	}
	sites->site_ids = sites->function_ids = 0;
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
		site->defined = false;
		site->fast_record = 0;
		link_site(sites->buckets, sites->mask, site);
		sites->count++;
	}
	return site;
}

void sites_write_function(const struct ctrace_function *function, uint32_t id,
			  struct stream *stream, uint64_t ticks)
{
	struct trace_function fields = { id, function->line, function_flags_in_trace(function),
					 function->source_hash };
	const char *strings[] = { text_at(&function->name),    text_at(&function->bare_name),
				  text_at(&function->symbol),  text_at(&function->alias),
				  text_at(&function->file),    text_at(&function->groups),
				  text_at(&function->caption), NULL };

	stream_write(stream, RECORD_FUNCTION, ticks, &fields, sizeof fields, strings);
}

/* The table also numbers functions, under a key that all their copies in a module share. */
static struct cached_site *number_of_function(struct sites *sites, const struct cached_site *site)
{
	struct site_key key = { (uintptr_t)site->name, (uint64_t)site->function->source_hash << 32 |
							       site->function->line };
	struct cached_site *number = sites_find(sites, key);

	return number ? number
		      : sites_add(sites,
				  &(struct cached_site){ .key = key, .callee = site->callee });
}

enum trace_loss sites_define(struct sites *sites, struct cached_site *site, struct stream *stream,
			     uint64_t ticks)
{
	bool summarises = process.settings.summary;
	struct cached_site *number = number_of_function(sites, site);

	if (!number)
		return LOSS_NO_MEMORY;
	if (sites->site_ids == TRACE_MAX_SITES ||
	    (summarises && sites->function_ids == SUMMARY_MAX_FUNCTIONS))
		return LOSS_FORMAT_LIMIT;
	if (!number->defined) {
		number->defined = true;
		number->id = sites->function_ids++;
		sites_write_function(site->function, number->id, stream, ticks);
	}
	site->defined = true;
	site->function_id = number->id;
	site->id = summarises ? 0 : sites->site_ids++;
	site->fast_record = site->id <= UINT16_MAX ? site->id << 16 | FORM_ENTRY : 0;

	struct trace_site fields = { site->id, number->id, site->place ? site->place->line : 0,
				     site->flags };

	if (!summarises)
		stream_write(
			stream, RECORD_SITE, ticks, &fields, sizeof fields,
			(const char *[]){ site->place ? text_at(&site->place->file) : "", NULL });
	return 0;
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
