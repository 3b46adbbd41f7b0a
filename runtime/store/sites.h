/* A thread's table of the call sites that it has seen, with their numbers in its streams. */
#ifndef CTRACE_SITES_H
#define CTRACE_SITES_H

#include "runtime/store/function_load.h"
#include "runtime/store/modules.h"
#include "runtime/store/stream.h"
#include "runtime/sys/arena.h"

/* An entry probe, and where it was reached from. */
struct site_key {
	uintptr_t probe;
	uintptr_t origin; /* a return address, a tail call's point, or 0 */
};

/* In place of a probe, these key the table's entries for other things than sites. */
enum {
	KEY_BODY = 1,       /* a body that has sites */
	KEY_RETURN_ADDRESS, /* the origin of some sites */
	KEY_PROBED_TARGET,  /* a direct tail call that leads to a probe */
};

enum site_kind {
	SITE_UNPROBED_CALLER = 1 << 0,
	SITE_SIGNAL_HANDLER = 1 << 1,
	SITE_WATCHED = 1 << 2, /* the caller has a probe where the call returns */
	SITE_LIBRARY = 1 << 3, /* the callee is a stub that jumps, so that probe ends the call */
};

/* See tail_calls.h. */
struct tail_call {
	const struct ctrace_point *point;
	uintptr_t target; /* 0 if it is direct */
	uint64_t slot_key;
	uint8_t *own_switch;  /* of the probe after the call that it returns to, or NULL */
	uint32_t called_hash; /* of that call's target; 0 if that is indirect or unprobed */
	bool may_end_unseen;
};

/* In place of the probe, for a stretch's first call. The address itself is another key. */
static inline uintptr_t site_key_of_first_call(const struct ctrace_function *function)
{
	return (uintptr_t)function + 1;
}

struct cached_site {
	struct site_key key;
	struct cached_site *next;
	/* The fast path applies if the caller's frame is this far above, plus at most the slack. */
	uintptr_t fast_distance;
	uintptr_t fast_slack;
	uint64_t fast_advance; /* what its entry adds to the recorder's position */
	uint32_t fast_record;  /* the entry record without its time; 0 rules the fast path out */
	uint32_t kind;         /* and CALL_INSIDE or CALL_EXCLUDED if a filter matches it */
	uint32_t fast_counter; /* `counter`, once the stream has defined it */
	int32_t key_factor;    /* the callee's, if the arc may have slots; or 0 */
	struct function_load *load; /* NULL if the process counts nothing */
	bool is_countable;
	bool has_one_caller; /* if not, each caller's counter is in an entry of its own */
	const char *name;    /* the descriptor's; the linker gives equal names one address */
	const struct ctrace_function *function;

	struct site_number {
		uint32_t id;
		bool is_defined;
	} numbers[STREAM_SLOTS];
	bool has_plain_caption; /* or none: see caption_is_plain() */
	bool shows_arguments;   /* for --args */
	struct code_owner callee;
	struct code_owner caller;
	const struct ctrace_place *place; /* NULL if it is unknown */
	uint32_t flags;                   /* enum trace_site_flag */
	uint32_t frame_distance; /* the callee's, which is needed even if its library is gone */
	uint32_t slot_distance;  /* from the callee's copy of its return address up to its frame */

	uint32_t counter;
	uint32_t caller_distance; /* from the callee's frame up to the caller's; 0 if unknown */
	struct tail_call tail;
	/* For finding chains of tail calls: see counted_calls.c. */
	struct cached_site *next_tail_call; /* to the same body */
	struct cached_site *via; /* for a return address: the library call that it is of */
	struct {
		uintptr_t probe;
		struct cached_site *tail_calls;
		struct cached_site *next_searched;
		uint32_t search;
	} body;
};

#define SITE_NEVER_FAST (UINTPTR_MAX / 2)

struct sites {
	struct cached_site **buckets;
	size_t mask;
	size_t count;
	struct {
		uint32_t sites, functions;
	} defined[STREAM_SLOTS];
	struct arena arena;
};

#define SITE_HASH_FACTOR 0x9e3779b97f4a7c15
#define SITE_HASH_SHIFT 40

static inline uint64_t site_key_mixed(struct site_key key)
{
	return (key.probe + key.origin * 9) * SITE_HASH_FACTOR;
}

/* stream_enter() computes it too. */
static inline size_t site_hash(struct site_key key)
{
	return site_key_mixed(key) >> SITE_HASH_SHIFT;
}

/* Safe while a signal handler adds sites: nothing is freed, and the table only grows. */
static inline struct cached_site *sites_find(const struct sites *sites, struct site_key key)
{
	size_t mask = __atomic_load_n(&sites->mask, __ATOMIC_ACQUIRE);
	struct cached_site *site = sites->buckets[site_hash(key) & mask];

	while (site && (site->key.probe != key.probe || site->key.origin != key.origin))
		site = site->next;
	return site;
}

/* `caller` is a site of the calling function, or NULL. */
static inline struct site_key arc_key(const struct cached_site *site,
				      const struct cached_site *caller)
{
	return (struct site_key){ (uintptr_t)site, caller ? (uintptr_t)caller->load : 0 };
}

/* Returns 0 unless the arc has a counter, and the stream has defined it. */
static inline uint32_t sites_counter_of(const struct sites *sites, const struct cached_site *site,
					const struct cached_site *caller)
{
	if (!site->has_one_caller)
		site = sites_find(sites, arc_key(site, caller));
	return site ? site->fast_counter : 0;
}

/* False once the library of the callee or of the caller is unloaded, with its descriptors. */
static inline bool site_is_mapped(const struct cached_site *site)
{
	return module_is_mapped(site->callee.module) && module_is_mapped(site->caller.module);
}

/* Whether a record of a type that opens a call counts as a call. */
static inline bool opens_new_call(enum trace_record_type type, const struct cached_site *site)
{
	return type != RECORD_RESUME && type != RECORD_COUNTED_CALL &&
	       !(site->flags & SITE_CONTINUES_CALLER);
}

void sites_init(struct sites *sites);

/* Returns a copy of `draft` that is not yet defined, or NULL when out of memory. */
struct cached_site *sites_add(struct sites *sites, const struct cached_site *draft);

/* The table also holds an entry for each function, for its numbers. NULL when out of memory. */
struct cached_site *sites_entry_of_function(struct sites *sites, const struct cached_site *site);

/* For a new stream, whose numbers start again. */
void sites_undefine_all(struct sites *sites, enum stream_slot slot);

/* After a module came or went, its addresses mean something else. */
void sites_forget_stale(struct sites *sites);

_Static_assert((int)CTRACE_FUNCTION_HIGHLIGHT == FUNCTION_HIGHLIGHT &&
		       (int)CTRACE_FUNCTION_STATIC == FUNCTION_STATIC &&
		       (int)CTRACE_FUNCTION_MEMBER == FUNCTION_MEMBER &&
		       (int)CTRACE_FUNCTION_LIBRARY == FUNCTION_LIBRARY &&
		       (int)CTRACE_FUNCTION_REGION == FUNCTION_REGION &&
		       (int)CTRACE_FUNCTION_SYSTEM == FUNCTION_SYSTEM,
	       "the trace takes these flags as they are");

static inline uint32_t function_flags_in_trace(const struct ctrace_function *function)
{
	return function->flags & ~(CTRACE_FUNCTION_UNCHECKED_CAPTION |
				   CTRACE_FUNCTION_SHOWS_RESULT | CTRACE_FUNCTION_PACKED);
}

#endif
