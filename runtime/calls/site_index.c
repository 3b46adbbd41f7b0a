#include "runtime/calls/site_index.h"

#include "runtime/calls/filter.h"

struct cached_site *site_index_entry(struct sites *sites, struct site_key key,
				     const struct cached_site *like)
{
	struct cached_site *entry = sites_find(sites, key);

	return entry ? entry
		     : sites_add(sites, &(struct cached_site){ .key = key,
							       .callee = like->callee,
							       .caller = like->caller });
}

static struct function_load new_load(const struct ctrace_function *function)
{
	bool is_always_timed =
		filter_names(&process.settings.time, function) || filter_wants_arguments(function);

	return (struct function_load){ .is_always_timed = is_always_timed,
				       .is_counted = counting_rule.test && !is_always_timed };
}

static struct function_load *load_of(struct sites *sites, const struct cached_site *site)
{
	struct cached_site *entry = sites_entry_of_function(sites, site);

	if (entry && !entry->load &&
	    (entry->load = arena_allocate(&sites->arena, sizeof *entry->load)))
		*entry->load = new_load(site->function);
	return entry ? entry->load : NULL;
}

/* Notes what counted_calls.c needs to find the site from a frame. */
static bool index_site(struct sites *sites, struct cached_site *site)
{
	struct cached_site *body =
		site_index_entry(sites, (struct site_key){ KEY_BODY, (uintptr_t)site->callee.body },
				 &(struct cached_site){ .callee = site->callee });

	if (!body)
		return false;
	body->body.probe = site->key.probe;
	body->slot_distance = site->slot_distance;
	if (!(site->flags & SITE_TAIL_CALL)) {
		struct cached_site *place = site_index_entry(
			sites, (struct site_key){ KEY_RETURN_ADDRESS, site->key.origin },
			&(struct cached_site){ .caller = site->caller });

		if (place)
			place->kind = site->kind & SITE_UNPROBED_CALLER;
		if (place && site->place)
			place->place = site->place;
		return place;
	}
	site->next_tail_call = body->body.tail_calls;
	body->body.tail_calls = site;
	return !site->place->target_hash ||
	       site_index_entry(sites, (struct site_key){ KEY_PROBED_TARGET, site->key.origin },
				site);
}

bool site_index_add(struct sites *sites, struct cached_site *site)
{
	/* Inlined calls, and those whose entry or whose tail call was not seen, have no origin. */
	bool has_origin =
		site->key.origin && site->key.probe != site_key_of_first_call(site->function);
	const struct ctrace_body *caller = site->caller.body;

	if (!counting_rule.is_allowed)
		return true;
	site->is_countable = has_origin && site->callee.body->flags & CTRACE_BODY_COUNTABLE &&
			     !(site->kind & SITE_SIGNAL_HANDLER);
	site->has_one_caller = has_origin && !(site->kind & SITE_UNPROBED_CALLER) &&
			       !(caller->flags & CTRACE_BODY_HAS_INLINED_CALLS);
	site->key_factor = site->has_one_caller ? site->callee.body->key_factor : 0;
	return (site->load = load_of(sites, site)) && (!has_origin || index_site(sites, site));
}

void site_index_renew(struct sites *sites)
{
	for (size_t i = 0; i <= sites->mask; i++) {
		for (struct cached_site *site = sites->buckets[i]; site; site = site->next) {
			if (!site->function)
				continue;
			filter_match(site);
			if (site->load)
				*site->load = new_load(site->function);
		}
	}
}

void site_index_set_distance(struct sites *sites, struct cached_site *site, uint32_t distance)
{
	struct cached_site *place =
		sites_find(sites, (struct site_key){ KEY_RETURN_ADDRESS, site->key.origin });

	site->caller_distance = distance;
	if (place)
		place->caller_distance = distance;
}

/* After a tail call it may be any of several. The last that a sample found is a fair choice. */
void site_index_note_library_call(struct sites *sites, const struct cached_site *site,
				  uintptr_t return_address)
{
	struct cached_site *origin =
		sites_find(sites, (struct site_key){ KEY_RETURN_ADDRESS, return_address });

	if (origin)
		origin->via = (struct cached_site *)site;
}
