/* A call, and the consumer through which the tracker hands calls to an analysis or a writer. */
#ifndef CTRACE_CALL_H
#define CTRACE_CALL_H

#include "common/format/caption.h"
#include "common/format/switch_format.h"
#include "converters/model/histogram.h"
#include "converters/model/run.h"

enum call_flag {
	/* Known when the call is entered. */
	CALL_RESUMED = 1 << 0, /* a later piece of a call: it has time, but is not counted again */
	CALL_REENTRY = 1 << 1, /* a tail call back into its own chain: counted, but without time */
	CALL_CAPTIONED = 1 << 2,
	CALL_INHERITED = 1 << 8, /* resumed in a forked child, and may last until the child exits */
	CALL_SUMMED = 1 << 6,    /* stands for `count` calls of a summary, and has no true times */
	CALL_COUNTED = 1 << 9,   /* with CALL_RESUMED: the rest of a call that was only counted */
	CALL_ESTIMATED = 1 << 10, /* with CALL_SUMMED: counted calls, and time from samples */
	CALL_SPREAD = 1 << 11,    /* with CALL_SUMMED: it has `durations` */
	CALL_KEPT = 1 << 12,      /* kept beside a summary, whose sums include it */
	/* Known when the call ends. */
	CALL_SLOW = 1 << 13,      /* with CALL_KEPT: for its own duration, as all that long are */
	CALL_ORDINARY = 1 << 14,  /* with CALL_KEPT: to compare slow calls with */
	CALL_THINNED = 1 << 15,   /* with CALL_KEPT: some of its timed callees were not kept */
	CALL_PARTIAL = 1 << 16,   /* with CALL_KEPT and CALL_SUSPENDED: its end was not kept */
	CALL_MEASURED = 1 << 7,   /* it has amounts */
	CALL_INFERRED = 1 << 3,   /* its exit was not recorded, but came no later than end_ns */
	CALL_SUSPENDED = 1 << 4,  /* cut short by a fiber switch, or by the end of --range */
	CALL_UNFINISHED = 1 << 5, /* it was still under way where the thread's records end */
};

/*
 * A counted call has no entry or exit. If a sample or a timed callee finds one under way, the rest
 * of it comes as a *piece*, with CALL_COUNTED and a measured time. All other time of counted calls
 * lies in the self time of the call around them.
 *
 * A consumer with `takes_sums` also gets a *play* before a thread ends: a tree of calls with
 * CALL_ESTIMATED, which adds the counted calls and moves their time to them. Add it to the rest.
 *
 * - No other call of the thread is open during a play, so its paths begin at the true roots.
 * - `count` has counted calls only, and may be 0. The counts of an arc add up to its exact count,
 *   but their division among its paths is an estimate. An arc is a caller and a site.
 * - self_ns is *signed*: the time that the path gains, less the time that it gives to its counted
 *   callees. The amounts of running, blocked and preempted time move with it, and are charged.
 * - total_ns is self_ns plus the callees' total_ns. It is never negative. Only a root that was
 *   itself counted gains any, from the time outside all calls.
 * - There is a play for each stretch of time that `cuts_ns` marks off. Its begin_ns, end_ns and
 *   charges all have one time in that stretch, which may be earlier than calls that came before.
 *   corrected_begin_ns means nothing.
 * - With very many paths, one path may give time for others of the same function. The sum of the
 *   self time of a path or a site can then be negative; that of a function cannot.
 */

enum caption_form {
	CAPTION_OF_VALUES, /* for the function's template */
	CAPTION_OF_TEXT,
	CAPTION_OF_EXTENSION, /* the bytes of an EXTENSION_CAPTION */
};

struct call_caption {
	uint32_t size;
	uint8_t form;
	uint8_t bytes[];
};

/* A call's amounts of the charged measures: see measure.h. */
struct call_amounts {
	int64_t own[AMOUNT_COUNT];
	int64_t of_callees[AMOUNT_COUNT];
};

/*
 * True times are what the clock showed. Corrected times have the probes' cost subtracted, unless
 * run.raw is set. Each thread has its own corrected clock, which never goes back, and falls further
 * behind the true clock with every probe.
 */
struct call {
	const struct site *site;
	uint32_t depth; /* 0 for a root */
	uint32_t flags;
	struct function *function;   /* not beside `site`, or GCC stores both as a slow vector */
	uint64_t begin_ns;           /* true */
	uint64_t corrected_begin_ns; /* on the corrected clock */
	union {
		struct call_caption *caption; /* if CALL_CAPTIONED; see call_caption() */
		uint64_t cost_ns; /* if CALL_ESTIMATED: of the counting probes in its own code */
		const struct histogram *durations; /* if CALL_SPREAD: of those that were whole */
	};
	uint64_t count; /* if CALL_SUMMED */
	/* Known at its end. */
	struct call_amounts *amounts; /* if CALL_MEASURED; see call_self() */
	uint64_t end_ns;              /* true */
	uint64_t total_ns;            /* corrected */
	uint64_t self_ns;             /* corrected: total_ns without the reported callees */
	uint32_t continuations;       /* entered SITE_CONTINUES_CALLER sites, for the tracker */
	uint32_t samples;             /* if CALL_ESTIMATED: those that found it innermost */
	/* Free for the consumer to use, from the call's entry to its end. */
	union {
		void *pointer;
		uint64_t number;
	} data;
};

/* NULL for a root. Open calls lie in one array, outermost first. */
static inline struct call *call_parent(struct call *call)
{
	return call->depth ? call - 1 : NULL;
}

/*
 * Whether an ended call is a piece that is too short to show by itself. Each sample opens such
 * pieces, and they say nothing about the call.
 */
static inline bool call_is_brief_piece(const struct call *call)
{
	enum {
		BRIEF_NS = 10000
	};

	return (call->flags & (CALL_COUNTED | CALL_UNFINISHED)) == CALL_COUNTED &&
	       call->total_ns < BRIEF_NS;
}

/* The call's own share of a measure in run.measures, once it has ended. */
static inline int64_t call_self(const struct call *call, enum measure measure)
{
	if (measure == MEASURE_TIME)
		return call->self_ns;
	if (measure == MEASURE_CALLS)
		return call->flags & CALL_SUMMED ? call->count : !(call->flags & CALL_RESUMED);
	return call->flags & CALL_MEASURED ? call->amounts->own[measure] : 0;
}

/* Like call_self(), but including the callees. Not for MEASURE_CALLS. */
static inline int64_t call_total(const struct call *call, enum measure measure)
{
	if (measure == MEASURE_TIME)
		return call->total_ns;
	return call->flags & CALL_MEASURED
		       ? call->amounts->own[measure] + call->amounts->of_callees[measure]
		       : 0;
}

/*
 * For code that produces a play: adds an ended call of it to what function_doubt() weighs. A `sign`
 * of -1 takes it back.
 */
static inline void call_weigh_share(const struct call *call, int sign)
{
	call->function->margin_ns += sign * (call->self_ns - call->cost_ns);
	call->function->shared_ns += sign * call->self_ns;
	call->function->samples += sign * (int64_t)call->samples;
}

/* A library call takes time, but its bytes and instructions are those of the program's function. */
static inline struct call *call_charged_with(struct call *innermost, enum measure measure)
{
	bool is_time = CPU_MEASURES & 1U << measure || measure == AMOUNT_SWITCHES ||
		       measure == AMOUNT_WAITED;

	while (!is_time && innermost->depth && innermost->function->flags & FUNCTION_LIBRARY)
		innermost--;
	return innermost;
}

/*
 * The next two are for code that produces calls. Each returns false when out of memory.
 *
 * A consumer that passes calls on may charge an open call too. It must first charge 0 when the call
 * is entered, and must pass each amount to the next consumer's `charge`.
 */
bool call_charge(struct call *call, enum measure measure, int64_t amount);

/* Adds the amounts to the parent's `of_callees`, or else to its `own`, and frees them. */
bool call_pass_amounts_up(struct call *call, bool as_callee);

/* call_total() of each charged measure, for use after the call has ended. */
struct call_values {
	int64_t of[MEASURE_COUNT];
};

struct call_values call_values_of(const struct call *call);

/* A copy to free(), or NULL when out of memory. */
struct call_values *call_values_copy(const struct call_values *values);

/* Makes the caption's text in `buffer` and returns it; NULL if there is none. Not yet escaped. */
const char *call_caption(const struct call *call, char buffer[CAPTION_TEXT_BYTES]);

/* The same for a call that is shown while it is under way, and so may yet get a result. */
const char *call_caption_so_far(const struct call *call, char buffer[CAPTION_TEXT_BYTES]);

/* An event of another LTTng provider, or the start of a long pause of the recorder. */
struct instant {
	const char *name;
	uint64_t time_ns;  /* true */
	uint64_t pause_ns; /* 0 unless it is a pause */
	uint32_t depth;    /* of a call entered now; the tracker fills it in */
	uint32_t field_count;
	const struct instant_field {
		const char *name;
		const char *value;
	} * fields;
};

/* A RECORD_EXTENSION. A consumer ignores the kinds that it does not know. */
struct extension {
	uint16_t kind; /* enum trace_extension_kind */
	uint16_t size;
	uint32_t depth;       /* of a call entered now; the tracker fills it in */
	uint64_t time_ns;     /* true */
	const uint8_t *bytes; /* not aligned */
};

/*
 * Returns what an EXTENSION_CAPTION or EXTENSION_RESULT makes of `old`, which may be NULL. That is
 * a caption to free(), or NULL if the extension is damaged, does not apply, or finds no memory.
 */
struct call_caption *call_caption_after(const struct call_caption *old,
					const struct function *function,
					const struct extension *extension);

/* A moment, chosen at random, at which the thread's innermost call was running. */
struct thread_sample {
	uint64_t time_ns;     /* true */
	uint32_t interval_ns; /* the time that it stands for */
	uint32_t opened;      /* so many of the innermost calls are pieces that begin with it */
	uint32_t depth;       /* of a call entered now; the tracker fills it in */
	bool has_timer;       /* the thread gets timer samples too */
};

/* Under --cpu: a time in which a thread was running, blocked or preempted throughout. */
struct state_span {
	enum thread_state state;
	uint64_t begin_ns, end_ns; /* true */
};

struct plain_records;

/*
 * Receives the calls. Embed it as the first member of your own state. Any callback may be NULL.
 *
 * Within a thread, entries and ends come in order of time and nest perfectly, and every call that
 * is entered is ended. Threads come one after another from files but interleaved from LTTng, so
 * keep each thread's state in thread.data. A thread that has ended may begin again, later in time.
 * A pointer to a call or another event is valid only during the callback.
 *
 * A new callback must also be passed on by analysis/filter/filter.c, model/fanout.c and
 * readers/lttng/instants.c.
 */
struct consumer {
	void (*begin_thread)(struct consumer *self, struct thread *thread);
	void (*enter)(struct consumer *self, struct thread *thread, struct call *call);
	void (*leave)(struct consumer *self, struct thread *thread, struct call *call);
	/*
	 * The innermost call has had an EXTENSION_CAPTION or EXTENSION_RESULT. Its caption, if it
	 * has one now, replaces the earlier one, which is no longer valid.
	 */
	void (*recaption)(struct consumer *self, struct thread *thread, struct call *call,
			  const struct extension *cause);
	void (*instant)(struct consumer *self, struct thread *thread,
			const struct instant *instant);
	void (*pause)(struct consumer *self, struct thread *thread, const struct instant *pause);
	void (*extension)(struct consumer *self, struct thread *thread,
			  const struct extension *extension);
	void (*sample)(struct consumer *self, struct thread *thread,
		       const struct thread_sample *sample);
	/* Each span comes after its end, in order. Where the state is unknown there is none. */
	void (*state)(struct consumer *self, struct thread *thread, const struct state_span *span);
	/*
	 * Reports an amount, which belongs to the thread's innermost call if there is one. Those of
	 * MEASURE_NET are the heap's changes. A consumer that passes calls on must pass these on
	 * too.
	 */
	void (*charge)(struct consumer *self, struct thread *thread, enum measure measure,
		       int64_t amount, uint64_t time_ns);
	void (*end_thread)(struct consumer *self, struct thread *thread);
	/* An optimisation: calls plain_records_take() with this consumer's enter and leave. */
	void (*take_plain)(struct consumer *self, struct plain_records *records);
	/*
	 * With these two, a trace is read in shards on all cores. clone() makes an empty consumer
	 * with the same settings, which reads one shard on another thread. merge() adds what the
	 * clone has gathered, following `merged_into`, and frees the clone. Shards are merged in
	 * the order of their streams.
	 */
	struct consumer *(*clone)(const struct consumer *self);
	void (*merge)(struct consumer *self, struct consumer *clone, const struct run *shard);
	uint64_t cuts_ns[2]; /* true times, in order, at which charges and plays are divided */
	bool takes_sums;     /* accepts CALL_SUMMED; without it, summaries are refused */
	/* It only adds calls up, so it can take a call in parts: see streams/seam.h. */
	bool takes_parts;
	bool needs_streams; /* for single calls, captions, sites or threads, which summaries lack */
	/*
	 * It is after single calls, and can do with those that were kept beside a summary. It gets
	 * the sums too, before them, unless one of the two above rules that out.
	 */
	bool takes_kept;
	/* Then --min-duration need not keep the short calls around events. */
	bool ignores_event_depths;
	bool stop; /* ends the reading soon, as after a write error */
};

#endif
