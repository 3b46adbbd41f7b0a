/*
 * An event of the provider `ctrace`: what the LTTng reader takes in, and what the Babeltrace filter
 * `calls` puts out. docs/lttng-events.md describes the fields.
 */
#ifndef CTRACE_LTTNG_NAMED_EVENT_H
#define CTRACE_LTTNG_NAMED_EVENT_H

#include "converters/model/call.h"

#define CALL_PROVIDER "ctrace:"

enum named_kind {
	/* Events that begin, restate or end a call. */
	NAMED_ENTRY,
	NAMED_RESUME,
	NAMED_PIECE,
	NAMED_OPEN,
	NAMED_EXIT,
	NAMED_SUSPEND,
	/* Events inside a call. Their `serial` is the innermost call's, or 0. */
	NAMED_ALLOCATE,
	NAMED_FREE,
	NAMED_INSTRUCTIONS,
	NAMED_EXTENSION,
	NAMED_SAMPLE,
	/* Events that belong to no call. */
	NAMED_COUNT,
	NAMED_COUNTS_SENT,
	NAMED_COUNTED,
	NAMED_THREAD,
	NAMED_WARNING,
	NAMED_KINDS
};

/* The sets of fields that events have. */
enum named_fields {
	FIELDS_OPENING,
	FIELDS_CLOSING,
	FIELDS_AMOUNT,
	FIELDS_EXTENSION,
	FIELDS_COUNTED,
	FIELDS_THREAD,
	FIELDS_WARNING,
	FIELDS_PROVIDERS_OWN, /* the filter puts no such event out */
};

extern const struct named_layout {
	const char *name; /* with the provider's */
	enum named_fields fields;
	enum measure measure; /* of FIELDS_AMOUNT */
} named_layouts[NAMED_KINDS];

struct named_event {
	enum named_kind kind;
	uint32_t depth;
	uint32_t flags;    /* CALL_REENTRY, CALL_INFERRED or CALL_INHERITED */
	bool after_loss;   /* events may have been discarded just before this one */
	bool is_converted; /* from records, by the filter */
	uint64_t serial;
	uint64_t caller; /* the caller's serial number; only with FIELDS_OPENING */
	uint64_t time_ns;
	uint64_t program_ns; /* a clock that stands still during probes */
	uint64_t late_ns;    /* it was sent so long after `time_ns` */
	uint64_t work_ns;    /* the cost of the counted calls since the event before */
	const struct site *site;
	const char *text; /* a caption or a warning; may be NULL */
	union {
		struct trace_block block; /* FIELDS_AMOUNT; `bytes` is the amount of any measure */
		struct extension extension;
		struct {
			uint64_t count;
			uint64_t self_ns; /* signed */
			uint32_t samples;
		} counted; /* a call of a play */
		struct {
			uint32_t interval_ns, pieces;
		} sample;
		struct {
			struct function *caller;
			uint64_t calls, cost_ps, number;
		} count;
		struct {
			uint64_t total;
			bool by_thread, is_final;
		} counts_sent;
		bool calls_missing; /* of a warning */
	};
};

/* Returns NAMED_KINDS if no event has this name. */
enum named_kind named_kind_of(const char *name);

/* For an event that is queued: gives it its own copy of its text or bytes, and frees that copy. */
void named_event_keep(struct named_event *event);
void named_event_release(const struct named_event *event);

#endif
