/*
 * The memory that a collection fills. All threads append to one log, so that a thread costs nothing
 * of its own, and a full log ends for all at the same moment.
 */
#ifndef CTRACE_EVENT_LOG_H
#define CTRACE_EVENT_LOG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/format/trace_format.h"

enum event_type {
	EVENT_NONE,     /* the log ends here */
	EVENT_ENTRY,    /* struct event_entry; `detail` is the depth */
	EVENT_REENTRY,  /* the same */
	EVENT_RESUME,   /* the same */
	EVENT_EXIT,     /* `detail` is the depth */
	EVENT_INFERRED, /* the same */
	EVENT_SUSPEND,  /* the same */
	EVENT_PROBE,    /* `detail` is the ticks that a probe took, after its other events */
	EVENT_ALLOCATE, /* struct event_block */
	EVENT_FREE,     /* the same */
	EVENT_SITE,     /* struct event_site */
	EVENT_NAME,     /* struct event_texts: the thread's name */
	EVENT_INSPECT,  /* struct event_texts: name and file; `detail` is the line */
	EVENT_VALUE,    /* struct event_value; `detail` is the depth. Parts follow their whole. */
};

enum {
	EVENT_UNIT_BYTES = 8,  /* sizes and places in the log count in these */
	EVENT_FIRST_PLACE = 1, /* 0 stands for no event */
};

#define EVENT_LOG_MAX_BYTES (16ULL << 30)

struct event {
	uint64_t ticks;
	uint32_t detail;
	/* Written last. Linux's thread ids have 22 bits. */
	uint32_t type_and_tid;
};

/* What every event that is longer than that begins with. */
struct long_event {
	struct event event;
	uint32_t units;
	uint32_t number;
};

/* `number` is the site's place. */
struct event_entry {
	struct long_event head;
	uint32_t frame; /* its low bits */
	uint16_t caption_bytes;
	bool has_caption;
	uint8_t caption[];
};

struct event_block {
	struct long_event head;
	struct trace_block block;
};

struct event_texts {
	struct long_event head;
	char texts[];
};

/* The texts are a function's as trace_format.h orders them, then the call's file. */
struct event_site {
	struct long_event head;
	struct site_identity {
		uint64_t generation; /* after dlclose(), the addresses mean something else */
		const void *function;
		const char *call_file;
		uint32_t call_line;
		uint32_t flags;
	} identity;
	struct trace_function function;
	const void *resolved; /* the reader's */
	char texts[];
};

/* `number` is an enum ctrace_parts_kind. The texts are its name, its type and its value. */
struct event_value {
	struct long_event head;
	uint64_t part_count; /* with those that are left out */
	bool has_value;
	char texts[];
};

struct event_log {
	uint8_t *bytes;
	size_t size;
	/* Once it is closed. */
	uint32_t end; /* no event begins here or later */
	bool was_full;
	bool has_stragglers; /* then it is never unmapped */
};

static inline enum event_type event_type(const struct event *event)
{
	return __atomic_load_n(&event->type_and_tid, __ATOMIC_ACQUIRE) & 0xff;
}

static inline uint32_t event_tid(const struct event *event)
{
	return event->type_and_tid >> 8;
}

static inline uint32_t event_units(const struct event *event)
{
	enum event_type type = event_type(event);

	return type >= EVENT_EXIT && type <= EVENT_PROBE
		       ? sizeof *event / EVENT_UNIT_BYTES
		       : ((const struct long_event *)event)->units;
}

static inline struct event *event_at(const struct event_log *log, uint32_t place)
{
	return (struct event *)(log->bytes + (size_t)place * EVENT_UNIT_BYTES);
}

/* With no log open. Returns 0, -ENOMEM, or -EBUSY while the last one has stragglers. */
int event_log_new(struct event_log *log, size_t size);

/* Lets writers in. */
void event_log_open(const struct event_log *log);

/* Shuts writers out, and waits for those that are inside. */
void event_log_close(struct event_log *log);

/* The same in the child of a fork, which has not got the threads that were inside. */
void event_log_abandon(void);

void event_log_free(struct event_log *log);

/*
 * For writers, with signals blocked. Entering returns NULL if no log is open or it is full; else
 * the log stays until the writer leaves.
 */
const struct event_log *event_log_enter(void);
void event_log_leave(void);
bool event_log_is_open(void);

/* Returns zeroed room for an event, or NULL. A long one has its `units` set. */
void *event_log_reserve(size_t bytes);
void event_publish(struct event *event, enum event_type type, uint32_t tid);

/* Appends an event of `bytes`, followed by the texts, which end with NULL. It is not published. */
void *event_log_reserve_with(size_t bytes, const char *const *texts);

#endif
