/* A thread's counters, in a mapped file, and the memory around them that its probes use. */
#ifndef CTRACE_COUNTER_FILE_H
#define CTRACE_COUNTER_FILE_H

#include "common/abi/counting_abi.h"
#include "common/format/counter_format.h"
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

/* A tail call's word is a multiple of this, so it changes a key but not the key's slot. */
#define TAIL_WORD_FACTOR (SITE_HASH_FACTOR * CTRACE_SLOTS)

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
	/* A fork wipes these two, so that a child's calls miss. */
	union {
		/* The last one that was counted, until the shadow stack changes. */
		struct {
			uintptr_t probe, origin;
			uint64_t counter;
		} callback;
		char callback_page[MACHINE_LARGEST_PAGE_BYTES];
	};
	uint64_t slots[CTRACE_SLOTS];
	char padding[MACHINE_LARGEST_PAGE_BYTES - sizeof(struct ctrace_trail)];
	struct ctrace_trail trail;
	/* The file is mapped from here on. */
	struct counter_header header;
	uint64_t counters[MAX_COUNTERS];
};

struct counter_file {
	struct counter_memory *memory; /* NULL at first; it is never unmapped */
	uint32_t number;
	uint32_t file_bytes; /* 0 if there is no file */
	uint32_t last_counter;
	uint32_t filled_count;
	bool has_slots;
};

/* All of these need the masked path. The first two return false if there is no room. */

/* Makes the file, unless there is one. */
bool counter_file_begin(struct counter_file *file);

/* Makes the file large enough for this counter. */
bool counter_file_reach(struct counter_file *file, uint32_t counter);

uint64_t counter_file_value(const struct counter_file *file, uint32_t counter);

/* For a forked child: lets go of the parent's file. The counters keep their arcs. */
void counter_file_abandon(struct counter_file *file);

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
static inline uint16_t free_slot(const struct counter_file *file, uint64_t key, bool is_of_entry)
{
	if (!file->has_slots || !key)
		return 0;
	if (!file->memory->slots[first_slot(key)])
		return first_slot(key);
	return is_of_entry && !file->memory->slots[second_slot(key)] ? second_slot(key) : 0;
}

void slot_fill(struct counter_file *file, uint16_t slot, uint64_t key, uint32_t counter);

/* Frees the slots of one function's arcs, or all if `load` is NULL. */
void slots_free(struct counter_file *file, const struct function_load *load);

#endif
