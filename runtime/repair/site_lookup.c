#include "runtime/repair/site_lookup.h"

#include "runtime/calls/tail_calls.h"
#include "runtime/sys/code.h"

/* If a caller's frame may vary by more than this, its distance does not identify it. */
enum {
	MAX_FAST_SLACK = 1024
};

static struct cached_site draft_site(struct site_key key, const struct ctrace_body *body,
				     const struct ctrace_function *function)
{
	struct cached_site site = { .key = key,
				    .fast_distance = SITE_NEVER_FAST,
				    .name = text_at(&function->name),
				    .function = function,
				    .callee = modules_find(
					    (uintptr_t)ctrace_follow(&body->hot.start)) };

	site.callee.body = body;
	site.frame_distance = body->frame_distance;
	site.kind = body->flags & CTRACE_BODY_JUMPS ? SITE_LIBRARY : 0;
	return site;
}

static struct cached_site draft_entry(struct site_key key, const struct entry_probe *entry)
{
	struct cached_site site = draft_site(key, entry->body, entry->function);

	site.slot_distance = entry->frame - (uintptr_t)entry->return_slot;
	return site;
}

static void set_place(struct cached_site *site, const struct ctrace_place *place)
{
	site->place = place;
	if (place->flags & CTRACE_PLACE_CONTINUES_CALLER)
		site->flags |= SITE_CONTINUES_CALLER;
}

/* The portable probe lists a body's aliases, since it cannot decode a call's target. */
static bool has_alias(const struct ctrace_body *body, uint32_t name_hash)
{
	const struct ctrace_call *calls = ctrace_follow(&body->calls);

	for (uint32_t i = body->call_count; i-- && !calls[i].return_address;)
		if (calls[i].place.target_hash == name_hash)
			return true;
	return false;
}

/* A callee that is not the call's target was reached through unprobed code, from elsewhere. */
static bool is_target(const struct entry_probe *entry, const struct ctrace_place *place,
		      uintptr_t return_address)
{
	return !place->target_hash || place->target_hash == entry->function->name_hash ||
	       has_alias(entry->body, place->target_hash) ||
	       code_call_leads_to(return_address, entry_address(entry));
}

bool tail_call_reaches_alias(const struct ctrace_point *tail, const struct entry_probe *entry)
{
	const struct ctrace_body *body = ctrace_reach(&tail->body);
	const struct ctrace_call *calls = ctrace_follow(&body->calls);

	for (uint32_t i = 0; i < body->call_count; i++)
		if (calls[i].place.flags & CTRACE_PLACE_JUMP &&
		    calls[i].place.target_hash == tail->place.target_hash)
			return code_jump_leads_to(
				(uintptr_t)ctrace_follow(&calls[i].return_address),
				entry_address(entry));
	return has_alias(entry->body, tail->place.target_hash);
}

/*
 * For the C API alone, a split-off part must inherit CALL_PREDATES, which only the slow path does.
 */
static bool may_be_fast(const struct cached_site *site)
{
	return !(site->flags & SITE_CONTINUES_CALLER) || process.writes_files || process.provider;
}

static __attribute__((noinline)) const struct cached_site *
add_call(struct transaction *tx, const struct entry_probe *entry, struct site_key key)
{
	struct cached_site site = draft_entry(key, entry);

	/* A call that never returns may be its function's last instruction. */
	site.caller = modules_find(key.origin - 1);

	const struct ctrace_body *caller = site.caller.body;
	const struct ctrace_place *place = caller ? body_place_of_call(caller, key.origin) : NULL;

	if (place && is_target(entry, place, key.origin))
		set_place(&site, place);
	if (place && place->flags & CTRACE_PLACE_WATCHED)
		site.kind |= SITE_WATCHED;
	if (place && site.kind & SITE_LIBRARY) {
		site.kind |= SITE_WATCHED;
		tail_calls_watch_for_good(code_switch_after(caller, key.origin));
	}
	if (!place || !caller->function) {
		site.kind |= SITE_UNPROBED_CALLER;
		site.kind |= code_is_signal_return(key.origin) ? SITE_SIGNAL_HANDLER : 0;
	} else if (caller->frame_slack <= MAX_FAST_SLACK && may_be_fast(&site)) {
		site.fast_distance = sizeof(uintptr_t) + caller->frame_distance;
		site.fast_slack = caller->frame_slack;
	}
	return transaction_add_site(tx, &site);
}

bool site_is_of_handler(const struct transaction *tx, uintptr_t probe, uintptr_t return_address)
{
	const struct cached_site *site =
		sites_find(&tx->recorder->sites, (struct site_key){ probe, return_address });

	return site ? site->kind & SITE_SIGNAL_HANDLER
		    : tx->is_masked && code_is_signal_return(return_address);
}

const struct cached_site *site_of_call(struct transaction *tx, const struct entry_probe *entry,
				       uintptr_t return_address)
{
	/*
	 * A stretch's first entry may come from a tail call that began before. So it gets a site of
	 * its own, which no walk finds.
	 */
	struct site_key key = { tx->probe_ticks ? site_key_of_first_call(entry->function)
						: entry->probe,
				return_address };
	const struct cached_site *site = sites_find(&tx->recorder->sites, key);

	return site || !transaction_needs_mask(tx) ? site : add_call(tx, entry, key);
}

static __attribute__((noinline)) const struct cached_site *
add_tail_call(struct transaction *tx, const struct entry_probe *entry,
	      const struct ctrace_point *tail)
{
	struct cached_site site =
		draft_entry((struct site_key){ entry->probe, (uintptr_t)tail }, entry);

	site.flags = SITE_TAIL_CALL;
	if (tail) {
		const struct ctrace_body *caller = ctrace_reach(&tail->body);

		site.caller = modules_find((uintptr_t)ctrace_follow(&caller->hot.start));
		set_place(&site, &tail->place);
	}
	if (site.place && may_be_fast(&site))
		site.fast_distance = 0;
	return transaction_add_site(tx, &site);
}

const struct cached_site *site_of_tail_call(struct transaction *tx, const struct entry_probe *entry,
					    const struct ctrace_point *tail)
{
	const struct cached_site *site = sites_find(
		&tx->recorder->sites, (struct site_key){ entry->probe, (uintptr_t)tail });

	return site || !transaction_needs_mask(tx) ? site : add_tail_call(tx, entry, tail);
}

const struct cached_site *site_of_inlined_call(struct transaction *tx,
					       const struct entry_probe *entry,
					       const struct ctrace_point *point)
{
	struct site_key key = { entry->probe, 0 };
	const struct cached_site *known = sites_find(&tx->recorder->sites, key);

	if (known || !transaction_needs_mask(tx))
		return known;

	struct cached_site site = draft_entry(key, entry);

	site.flags = SITE_INLINED;
	set_place(&site, &point->place);
	return transaction_add_site(tx, &site);
}

const struct cached_site *site_of_unseen_call(struct transaction *tx,
					      const struct ctrace_body *body,
					      const struct ctrace_function *function)
{
	/* Each body has its own copy of a function's descriptor. */
	struct site_key key = { (uintptr_t)function, 0 };
	const struct cached_site *known = sites_find(&tx->recorder->sites, key);

	if (known || !transaction_needs_mask(tx))
		return known;

	struct cached_site site = draft_site(key, body, function);

	return transaction_add_site(tx, &site);
}
