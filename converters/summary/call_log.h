/* Some calls of one thread in the order of their entries, each with all its callers. */
#ifndef CTRACE_CALL_LOG_H
#define CTRACE_CALL_LOG_H

#include <stdlib.h>

#include "converters/model/call.h"
#include "converters/summary/transfer.h"

#define NO_CALL UINT32_MAX

/* Beside those of enum call_flag. */
enum logged_flag {
	LOGGED_OPEN = 1 << 24,
	LOGGED_SAMPLE = 1 << 25,
	LOGGED_PAUSE = 1 << 26,
	LOGGED_WATCHED = 1 << 27,   /* it may prove slow, or did: see keeping.h */
	LOGGED_EXTENSION = 1 << 28, /* `site` has its kind, and `caption` its bytes */
	LOGGED_RELEASES = 1 << 29,  /* it has ended a long wait, and is kept however short */
	LOGGED_EVENT = LOGGED_SAMPLE | LOGGED_PAUSE | LOGGED_EXTENSION, /* these are not calls */
	LOGGED_FLAGS = LOGGED_OPEN | LOGGED_WATCHED | LOGGED_RELEASES | LOGGED_EVENT,
};

/* Times count from the clock's tick 0. */
struct logged_call {
	uint64_t serial; /* tells it apart in its process, and rises with each entry */
	uint64_t begin_ns;
	uint64_t lag_ns; /* by how much the thread's corrected clock was behind then */
	union {
		uint64_t elapsed_ns; /* of a call that has ended, or a pause */
		uint64_t grain_ns;   /* while open: its shorter callees are dropped */
	};
	uint64_t total_ns;            /* corrected; a sample's interval; 0 while open */
	struct call_caption *caption; /* or NULL */
	int64_t *amounts;             /* AMOUNT_COUNT of them, with the callees'; or NULL */
	uint32_t site;                /* its number in the summary; a sample's `opened` */
	uint32_t flags;
	uint32_t depth;
	uint32_t parent; /* its index, or NO_CALL */
	uint32_t path;   /* while open: the summary's path that has counted it */
};

/* Begin with call_log_new(). */
struct call_log {
	uint32_t stream;
	uint32_t tid;
	struct logged_call *calls;
	uint32_t count;
	uint32_t capacity;
	uint32_t innermost; /* the open call, or NO_CALL */
	bool borrows;       /* the captions and amounts belong to another log */
	uint64_t lag_ns;    /* of the thread, when this adding up began */
};

static inline struct call_log call_log_new(uint32_t stream, uint32_t tid)
{
	return (struct call_log){ stream, tid, .innermost = NO_CALL };
}

void call_log_clear(struct call_log *log);
void call_log_grow(struct call_log *log);

/* The caller fills it in. It may move `calls`. */
static inline struct logged_call *call_log_append(struct call_log *log)
{
	if (log->count == log->capacity)
		call_log_grow(log);
	return &log->calls[log->count++];
}

/* Drops the calls from `count` on. None of them may be open. */
static inline void call_log_cut(struct call_log *log, uint32_t count)
{
	for (uint32_t i = count; i < log->count && !log->borrows; i++) {
		if (log->calls[i].caption || log->calls[i].amounts) {
			free(log->calls[i].caption);
			free(log->calls[i].amounts);
		}
	}
	log->count = count;
}

static inline uint64_t logged_end_ns(const struct logged_call *call)
{
	return call->flags & LOGGED_OPEN ? UINT64_MAX : call->begin_ns + call->elapsed_ns;
}

/* Gives CALL_THINNED to this call, which may be NO_CALL, and to its callers. */
static inline void call_log_mark_thinned(struct call_log *log, uint32_t at)
{
	for (; at != NO_CALL && !(log->calls[at].flags & CALL_THINNED); at = log->calls[at].parent)
		log->calls[at].flags |= CALL_THINNED;
}

/*
 * From index `first` on, drops the ended calls that `keeps` refuses, with their callees. With
 * `marks`, their callers get CALL_THINNED.
 */
void call_log_sift(struct call_log *log, uint32_t first, bool marks,
		   bool (*keeps)(const struct logged_call *call, const void *context),
		   const void *context);

/*
 * Sifts out the shorter calls, and all samples, since too few of their pieces would be left. Unless
 * `is_strict`, extensions and the calls with LOGGED_RELEASES stay.
 */
void call_log_thin(struct call_log *log, uint32_t first, uint64_t grain_ns, bool is_strict);

/* A log that borrows the calls from `first` to before `end`, after `caller` and its callers. */
struct call_log call_log_part(const struct call_log *log, uint32_t caller, uint32_t first,
			      uint32_t end);

/* Likewise, with the calls that were under way at some time in this period. */
struct call_log call_log_during(const struct call_log *log, uint64_t begin_ns, uint64_t end_ns);

/* Only the calls. When reading, the log must be new, and is valid even after damage. */
void call_log_transfer(struct transfer *transfer, struct call_log *log);

#endif
