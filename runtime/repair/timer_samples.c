#include "runtime/repair/timer_samples.h"

#include <sys/param.h>

#include "runtime/sys/code.h"
#include "runtime/sys/loader.h"

enum {
	WORD = sizeof(uintptr_t)
};

static bool has_own_time(const struct ctrace_body *body)
{
	return body && body->function && !(body->flags & CTRACE_BODY_HAS_INLINED_CALLS);
}

static bool is_in_probe(const struct sites *sites, const struct ctrace_body *body,
			uintptr_t address)
{
	const struct cached_site *known =
		sites_find(sites, (struct site_key){ KEY_BODY, (uintptr_t)body });

	return !known || code_is_in_probe(body, known->body.probe, address);
}

/* The entry for a return address that some probed call has had, or NULL. */
static const struct cached_site *origin_at(const struct sites *sites,
					   const struct timer_sample *sample, uint32_t number)
{
	return sites_find(sites, (struct site_key){ KEY_RETURN_ADDRESS, sample->stacked[number] });
}

/*
 * A library's frames still hold return addresses of calls that have ended. But the way up from
 * those leads through the word that the library's own return address has replaced.
 */
static bool is_alive(const struct sites *sites, const struct timer_sample *sample, uint32_t count,
		     uint32_t number, const struct ctrace_body *body)
{
	while (body) {
		uint64_t lowest = sample->indexes[number] + 1 + body->frame_distance / WORD;
		uint64_t highest = lowest + body->frame_slack / WORD;

		while (++number < count &&
		       (sample->indexes[number] < lowest || !origin_at(sites, sample, number)))
			continue;
		if (number == count || sample->indexes[number] > highest)
			return highest >= sample->words_seen;

		const struct cached_site *origin = origin_at(sites, sample, number);

		body = origin->kind & SITE_UNPROBED_CALLER || !site_is_mapped(origin)
			       ? NULL
			       : origin->caller.body;
	}
	return true;
}

static struct code_owner nearest_caller(const struct sites *sites,
					const struct timer_sample *sample)
{
	uint32_t count = MIN(sample->stacked_count, MAX_STACKED_ADDRESSES);

	for (uint32_t i = 0; i < count; i++) {
		struct code_owner owner = modules_find(sample->stacked[i] - 1);

		/* As in trail_following.c, one that only forwards leaves the time to its caller. */
		if (owner.body && owner.body->function &&
		    !(owner.body->flags & CTRACE_BODY_FORWARDS) &&
		    body_place_of_call(owner.body, sample->stacked[i]) &&
		    is_alive(sites, sample, count, i, owner.body))
			return owner;
	}
	return (struct code_owner){ 0 };
}

struct code_owner timer_sample_owner(const struct sites *sites, const struct timer_sample *sample)
{
	uintptr_t address = sample->address;

	if (loader_is_in_runtime(address) || modules_is_in_return_routine(address))
		return (struct code_owner){ 0 };

	struct code_owner owner = modules_find(address);

	if (!owner.body || !owner.body->function)
		owner = nearest_caller(sites, sample);
	else if (is_in_probe(sites, owner.body, address))
		return (struct code_owner){ 0 };
	return has_own_time(owner.body) ? owner : (struct code_owner){ 0 };
}
