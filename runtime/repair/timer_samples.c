#include "runtime/repair/timer_samples.h"

#include <sys/param.h>

#include "runtime/store/process.h"
#include "runtime/sys/code.h"
#include "runtime/sys/loader.h"

enum {
	WORD = sizeof(uintptr_t)
};

static bool is_in_slot_hook(uintptr_t address)
{
#ifdef CTRACE_PORTABLE
	(void)address;
	return false;
#else
	extern const char slot_enter[] __attribute__((visibility("hidden")));
	extern const char slot_hooks_end[] __attribute__((visibility("hidden")));

	return address >= (uintptr_t)slot_enter && address < (uintptr_t)slot_hooks_end;
#endif
}

/* The processor runs a probe and its function side by side, so their border belongs to both. */
static uint32_t own_time_ns(const struct sites *sites, const struct ctrace_body *body,
			    uintptr_t address, uint32_t period_ns)
{
	const struct cached_site *known =
		sites_find(sites, (struct site_key){ KEY_BODY, (uintptr_t)body });

	if (body->flags & CTRACE_BODY_STUB)
		return code_follows_wrapped_call(address) ? period_ns : 0;
	if (code_follows_hook(body, address))
		return 0;
	if (!known || !body->key_factor)
		return period_ns;

	uintptr_t start = (uintptr_t)ctrace_reach(&body->hot.start);
	uintptr_t end = code_after_probe(known->body.probe);

	/* An interrupt names the instruction after the one that took the time. */
	if (address > start && address < end)
		return 0;
	return address == end ? period_ns / 2 : period_ns;
}

/* The entry for a return address that some probed call has had, or NULL. */
static const struct cached_site *origin_at(const struct sites *sites,
					   const struct timer_sample *sample, uint32_t number)
{
	return sites_find(sites, (struct site_key){ KEY_RETURN_ADDRESS, sample->stacked[number] });
}

/*
 * A library's frames still hold return addresses of calls that have ended. But the way up from
 * those leads through the word that the library's own return address has replaced. That word may
 * lie beyond what was seen, so more of the way must have been seen than lies below.
 */
static bool is_alive(const struct sites *sites, const struct timer_sample *sample, uint32_t count,
		     uint32_t number, const struct ctrace_body *body)
{
	bool is_near = sample->indexes[number] < sample->words_seen / 2;

	while (body) {
		uint64_t lowest = sample->indexes[number] + 1 + body->frame_distance / WORD;
		uint64_t highest = lowest + body->frame_slack / WORD;

		while (++number < count &&
		       (sample->indexes[number] < lowest || !origin_at(sites, sample, number)))
			continue;
		if (number == count || sample->indexes[number] > highest)
			return is_near && highest >= sample->words_seen;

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
		const struct cached_site *origin = origin_at(sites, sample, i);

		if (!owner.body || !owner.body->function ||
		    !(owner.body->flags & CTRACE_BODY_STUB ||
		      body_place_of_call(owner.body, sample->stacked[i])) ||
		    !is_alive(sites, sample, count, i, owner.body))
			continue;
		if (origin && origin->via && site_is_mapped(origin->via) &&
		    process_wants_library_calls())
			return origin->via->callee;
		/* As in trail_following.c, one that only forwards leaves the time to its caller. */
		if (!(owner.body->flags & CTRACE_BODY_FORWARDS))
			return owner;
	}
	return (struct code_owner){ 0 };
}

struct timer_share timer_sample_share(const struct sites *sites, const struct timer_sample *sample,
				      uint32_t period_ns)
{
	uintptr_t address = sample->address;

	if (modules_is_in_return_routine(address) || is_in_slot_hook(address))
		return (struct timer_share){ .counting_ns = period_ns };
	if (loader_is_in_runtime(address))
		return (struct timer_share){ 0 };

	struct timer_share share = { modules_find(address), period_ns, 0 };

	if (share.owner.body && share.owner.body->function) {
		share.time_ns = own_time_ns(sites, share.owner.body, address, period_ns);
		share.counting_ns = period_ns - share.time_ns;
	} else {
		share.owner = nearest_caller(sites, sample);
	}
	/* Inlined calls are timed, and a sample does not show whether one was running. */
	if (!share.owner.body || share.owner.body->flags & CTRACE_BODY_HAS_INLINED_CALLS)
		share.time_ns = 0;
	return share;
}
