/* A thread's counters, which lie in the buffers, and the private memory that its probes use. */
#ifndef CTRACE_COUNTER_TABLE_H
#define CTRACE_COUNTER_TABLE_H

#include "common/abi/counting_abi.h"
#include "runtime/store/channel.h"
#include "runtime/store/sites.h"

/* The trail's place if the innermost call on the shadow stack is the running one. */
enum {
	PLACE_ON_SHADOW_STACK
};

enum {
	CALIBRATION_COUNTER = 1,
	FIRST_COUNTER,
	SHORT_HOOK_WORK = 2, /* of a call that slot_enter() counts */
};

/* It is negative, and a multiple of the slots, so it changes a key but not the key's slot. */
static inline uint64_t tail_word(uint32_t number)
{
	return number * SITE_HASH_FACTOR * CTRACE_SLOTS | 1ULL << 63;
}

struct counted_arc {
	const struct cached_site *site;
	const struct cached_site *caller; /* any site of the calling function, or NULL */
	uint64_t written;                 /* the counter's value as the streams have it */
	uint32_t work;
	bool is_defined; /* in the present stream */
};

/* Only the pages that are used take memory. */
struct counter_memory {
	struct counted_arc arcs[MAX_COUNTERS];
	struct filled_slot {
		uint16_t slot, counter;
	} filled[CTRACE_SLOTS];
	uint64_t tail_words[MAX_COUNTERS]; /* see tail_calls.c */
	/* Stands in for the block where there are no buffers, or they are another process's. */
	union {
		struct counter_block block;
		char room[sizeof(struct counter_block) + MAX_COUNTERS * sizeof(uint64_t)];
	} stand_in;
	uint64_t slots[CTRACE_SLOTS];
	/* The last one that was counted, until the shadow stack changes. */
	struct callback_arc {
		uintptr_t probe, origin;
		uint64_t counter;
	} callback;
	char padding[MACHINE_PAGE_BYTES - sizeof(struct callback_arc) -
		     sizeof(struct ctrace_trail)];
	struct ctrace_trail trail;
	struct counter_block *block;
};

struct counter_table {
	struct counter_memory *memory; /* NULL at first; it is never unmapped */
	/* A probe that a signal has interrupted may still add to a smaller one. */
	struct counter_block *blocks[COUNTER_LEVELS];
	uint32_t capacity; /* 0 if there is no block */
	uint32_t last_counter;
	uint32_t filled_count;
	bool has_slots;
};

/* All of these need the masked path. */

/* Makes room for the counters that are in use, and for this one. Returns false if there is none. */
bool counter_table_reach(struct counter_table *table, struct channel *channel, uint32_t counter);

uint64_t counter_table_value(const struct counter_table *table, uint32_t counter);

/* Keeps the probes from the buffers. Any thread may call it. */
void counter_table_cut_off(const struct counter_table *table);

/* The same, and forgets the blocks. The counters keep their arcs. */
void counter_table_abandon(struct counter_table *table);

static inline uint64_t slot_key(const struct cached_site *site, uintptr_t return_address,
				uint64_t tail)
{
	return site->key_factor ? return_address * (int64_t)site->key_factor + tail : 0;
}

static inline uint16_t first_slot(uint64_t key)
{
	return key;
}

/* For an arc whose first slot is taken. A hook looks there. */
static inline uint16_t second_slot(uint64_t key)
{
	return key >> 16;
}

/* Returns the slot that a key could get, or 0. Only an entry's key can have its second slot. */
static inline uint16_t free_slot(const struct counter_table *table, uint64_t key, bool is_of_entry)
{
	if (!table->has_slots || !key)
		return 0;
	if (!table->memory->slots[first_slot(key)])
		return first_slot(key);
	return is_of_entry && !table->memory->slots[second_slot(key)] ? second_slot(key) : 0;
}

void slot_fill(struct counter_table *table, uint16_t slot, uint64_t key, uint32_t counter);

/* Frees the slots of one function's arcs, or all if `load` is NULL. */
void slots_free(struct counter_table *table, const struct function_load *load);

#endif
