/*
 * A run holds everything that is known about the traces being read, except their calls: functions,
 * call sites, processes, threads, totals and warnings. It grows during reading. Its objects keep
 * their addresses until run_free(). No string is NULL; an absent one is empty.
 *
 * Times are nanoseconds since the start of the trace that they belong to.
 */
#ifndef CTRACE_RUN_H
#define CTRACE_RUN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/base/error.h"
#include "common/base/serial_set.h"
#include "common/format/trace_format.h"
#include "converters/model/measure.h"

struct function {
	uint32_t index; /* in run.functions */
	uint32_t flags; /* enum trace_function_flag */
	uint32_t line;
	uint32_t source_hash;
	const char *name;        /* the alias, or else the source name; always whole */
	const char *short_name;  /* `name`, shortened if it is long; see struct namer */
	const char *label;       /* for text and pictures: one of those two, as --names says */
	const char *brief_name;  /* "Table::find", for narrow places; others may look the same */
	const char *source_name; /* as gprof prints it */
	const char *bare_name;   /* qualified, without parameters */
	const char *symbol;
	const char *alias;
	const char *file;   /* to show; may gain folders when its trace has been read */
	const char *path;   /* the whole path, which tells files apart */
	const char *groups; /* comma-joined */
	const char *caption_template;
	/* After reading: the function that represents this one across builds; usually itself. */
	const struct function *merged;
	struct function *merged_into; /* see run_merge() */
	uint32_t last_trace;          /* run.trace_count when it was last seen */
	uint64_t debt;                /* the tracker's */
	uint64_t least_wait_ns;       /* idle_is_wait()'s */
	/*
	 * Corrected self time minus the probe cost that was subtracted; negative if the time is
	 * uncertain. After reading, use that of `merged`.
	 */
	int64_t margin_ns;
	/* After reading, use these of `merged` too. */
	uint64_t counted_calls; /* before any filter */
	int64_t samples;        /* in plays: those that found it innermost */
	int64_t shared_ns;      /* in plays: the self time that it gained, less what it gave */
	bool calls_estimated;   /* a filter kept only some of its counted calls */
	bool callers_estimated; /* a filter gave some of its counted calls other callers */
};

/* Why a function's self time is uncertain. */
enum doubt {
	DOUBT_NONE,
	DOUBT_PROBE_COST,  /* its probes cost more than its own code does */
	DOUBT_FEW_SAMPLES, /* much of it comes from samples, and few of them found the function */
	DOUBT_COUNT
};

enum {
	ENOUGH_SAMPLES = 25, /* for a standard error of a fifth */
	USUAL_SAMPLE_NS = 1000000
};

/* After reading. */
static inline enum doubt function_doubt(const struct function *function)
{
	const struct function *merged = function->merged;
	/* Counted calls that no sample found may still have taken about one sample's time. */
	int64_t at_stake_ns = (merged->shared_ns < 0 ? -merged->shared_ns : merged->shared_ns) +
			      (merged->counted_calls ? USUAL_SAMPLE_NS : 0);

	if (at_stake_ns && merged->samples < ENOUGH_SAMPLES && merged->margin_ns / 2 < at_stake_ns)
		return DOUBT_FEW_SAMPLES;
	return merged->margin_ns < 0 ? DOUBT_PROBE_COST : DOUBT_NONE;
}

static inline bool function_is_uncertain(const struct function *function)
{
	return function_doubt(function) != DOUBT_NONE;
}

/* A function, and where it is called from. */
struct site {
	uint32_t index; /* in run.sites */
	uint32_t flags; /* enum trace_site_flag */
	uint32_t line;
	const char *file; /* empty for a call from unprobed code */
	const char *path; /* as in struct function */
	struct function *function;
	const struct site *merged_into;
	uint32_t last_trace;
};

/* A time during which the recording was on. */
struct stretch {
	uint64_t begin_ns, end_ns;
};

/* One trace directory that was named on the command line. */
struct trace {
	uint32_t index; /* in run.traces */
	const char *path;
	const char *mode; /* how it was recorded, in words: "files" */
	bool has_origin;
	int64_t origin_unix_ns;
	/* Unless 0: it was read or copied while it grew, and has every thread only until then. */
	uint64_t even_until_ns;
	uint64_t wall_ns;          /* at least the last time of any thread */
	struct stretch *stretches; /* none if the recording was never switched off */
	uint32_t stretch_count;
	uint64_t bytes;
	unsigned measures;           /* as in the run */
	struct schedules *schedules; /* context switches; only set during reading */
	bool has_cpu_times;
	uint64_t utime_ns;
	uint64_t stime_ns;
};

enum process_fate {
	PROCESS_UNKNOWN, /* still running, or it died unseen */
	PROCESS_EXITED,  /* it called exit() */
	PROCESS_REAPED,  /* wait_status says how it ended */
	PROCESS_REPLACED /* by exec */
};

struct heap_total {
	uint64_t bytes;
	uint64_t blocks; /* 0 where a summary does not keep them */
};

/* What the heap's pre-pass learns of a process's blocks. */
struct block_fates {
	struct serial_set freed;
	struct serial_set allocated_by_peak;
	struct serial_set freed_by_peak;
};

/* One program image. Pids recur after exec, and across hosts and traces; the index does not. */
struct process {
	uint32_t index; /* in run.processes */
	uint32_t pid;
	uint32_t parent_pid;
	uint64_t image; /* tells apart the images of one pid */
	struct trace *trace;
	const char *host;
	const char *program;
	const char *command_line;
	uint64_t begin_ns;
	uint64_t end_ns; /* unless its fate is unknown */
	enum process_fate fate;
	int wait_status;
	/* What the probes add to a call, in picoseconds: between its two records, and in all. */
	uint64_t cost_inside_ps;
	uint64_t cost_total_ps;
	uint32_t mode;                         /* enum trace_mode_flag */
	const char *options;                   /* with which it was recorded, as typed */
	struct block_fates fates;              /* in the heap's pre-pass */
	const struct block_fates *known_fates; /* that pre-pass's `fates`, or NULL */
	struct heap_total peak;                /* if the run has MEASURE_PEAK */
	uint64_t peak_ns;                      /* when it was first reached; 0 in a summary */
	struct process *merged_into;
};

/* What a thread did, before any filter: see converters/threads/. The functions may be NULL. */
struct activity {
	uint64_t lasted_ns; /* corrected, like the next two */
	uint64_t waited_ns;
	uint64_t longest_wait_ns;
	const struct function *waits_in; /* the function of that wait */
	const struct function *start;
	uint64_t start_weight_ns;
};

struct thread {
	uint32_t index; /* in run.threads */
	uint32_t tid;
	struct process *process;
	const char *name; /* may change until the thread ends */
	uint64_t begin_ns;
	uint64_t end_ns;
	uint64_t calls;         /* before any filter */
	uint64_t counted_calls; /* those of them that were not timed */
	uint64_t cost_ps;       /* of the timed calls' probes */
	void *data;             /* the consumer's; NULL at first */
	struct thread *merged_into;
	struct activity activity;
	uint32_t idle_threads; /* 1 if it is idle; a summary's placeholder may stand for more */
};

/* After reading: what the probes add to a timed call. */
static inline uint64_t thread_mean_cost_ps(const struct thread *thread)
{
	uint64_t timed_calls = thread->calls - thread->counted_calls;

	return timed_calls ? thread->cost_ps / timed_calls : thread->process->cost_total_ps;
}

/* A long stay in the recorder, as when it waits for the disk. Other threads may wait for it. */
struct pause {
	const struct thread *thread;
	const struct function *function; /* the innermost, or NULL */
	uint64_t begin_ns;
	uint64_t duration_ns;
};

enum {
	LONG_PAUSE_NS = 100000,
	KEPT_PAUSES = 64
};

struct run;

/* Sets short_name, label and brief_name, which are all `name` until then. */
struct namer {
	void (*name)(struct namer *self, struct run *run, struct function *const *functions,
		     uint32_t count);
	void (*free)(struct namer *self);
	bool names_at_first_call; /* and not only in run_finish() */
};

struct run {
	struct function **functions;
	struct site **sites;
	struct trace **traces;
	struct process **processes;
	struct thread **threads;
	char **warnings; /* one line each; may hold users' text */
	uint32_t function_count;
	uint32_t site_count;
	uint32_t trace_count;
	uint32_t process_count;
	uint32_t thread_count;
	uint32_t warning_count;

	/* Set before reading. */
	bool raw;             /* leave the probes' cost in */
	bool skims;           /* only look for losses, and skip the calls where the format allows */
	bool shows_arguments; /* outputs for sharing may have the command line */
	bool shows_whole_names;
	bool shows_idle;
	bool gathers_idle;   /* the output leaves out idle threads' waits, so waits are charged */
	struct namer *namer; /* or NULL; the run frees it */
	const char *reading_filters; /* as typed; NULL if there are none */

	unsigned measures; /* 1 << MEASURE_..., for each that was recorded */

	/* Sums over the traces, before any filter; final after reading. */
	bool sampled;  /* some trace is a summary: times are sampled, and calls come as sums */
	bool complete; /* false when calls are missing: every output must then say so */
	unsigned partial_measures; /* measures that are incomplete; a warning says why */
	bool filtered;             /* some process recorded only the calls that its options chose */
	const char *recording_filters; /* those options, or NULL */
	const char *filter_note;       /* names all filters, for every output to show; or NULL */
	const char *idle_note;         /* says what waits were left out; or NULL */
	/* The next six are about the calls that --keep-slow or --min-duration kept beside sums. */
	const char *kept_options; /* of such a recording, or NULL */
	bool keeps_slow;
	bool lacks_short_calls;
	bool shows_kept; /* the consumer got those calls */
	bool lacks_sums; /* and it got nothing else */
	uint64_t dropped_slow_calls;
	bool has_unlisted;   /* some functions that were never called are unknown */
	bool lacks_sampler;  /* it did not run or was killed, so counted calls lack time */
	bool has_summary_v1; /* in which all time is sampled */
	bool has_cpu_times;
	uint64_t calls;
	uint64_t counted_calls; /* those of them that were not timed */
	uint64_t wall_ns;
	uint64_t outside_range_ns; /* of wall_ns, under --range */
	uint64_t utime_ns;
	uint64_t stime_ns;
	uint64_t probe_ns;    /* the probes' cost, whether or not it was taken out */
	uint64_t pause_count; /* of those longer than LONG_PAUSE_NS */
	uint64_t paused_ns;
	struct pause longest_pauses[KEPT_PAUSES]; /* longest first; the rest are zero */
	uint64_t lost_events;
	uint64_t samples;
	uint64_t timer_samples;
	struct heap_total allocated; /* these four also count what happened outside calls */
	struct heap_total freed;
	struct heap_total leaked;
	struct heap_total peak;  /* the sum of the processes' peaks */
	const char *why_no_peak; /* if the heap was watched, but the run lacks MEASURE_PEAK */

	/* See converters/readers/prepass.h. */
	bool is_prepass;
	struct heap_log *heap_log;      /* in the heap's pre-pass, which charges no block */
	const struct run *heap_prepass; /* or NULL; only while reading */

	/* Of stream files. */
	uint64_t bytes_to_read;
	uint64_t bytes_read;
	void (*show_progress)(struct run *run); /* or NULL */

	uint64_t min_shard_bytes; /* the least that is worth a thread; may be set first */
	struct run *whole;        /* the run that this shard is merged into, or NULL */

	struct run_lookup *lookup;
};

/* Before reading, for text or a picture of this measure. */
static inline void run_gather_idle(struct run *run, enum measure measure)
{
	run->gathers_idle =
		!run->shows_idle && (measure == MEASURE_TIME || measure == MEASURE_BLOCKED);
}

/* See glob_matches_function(). */
bool function_matches(const struct function *function, const char *glob);

/* The functions below that return a pointer return NULL when out of memory. */
struct run *run_new(void);
void run_free(struct run *run);

/* For readers. Strings are copied, and may be NULL. */

struct trace *run_add_trace(struct run *run, const char *path);

/*
 * Each of the next four returns the object that equals `like` in the fields named, and adds a copy
 * of `like` if there is none. If `path` is NULL, it is derived from `file`; see source_path.h.
 */

/* source_name, line, source_hash. A reader that has no hash can make one of the file. */
struct function *run_function(struct run *run, const struct function *like);
/* function, path, line, flags */
struct site *run_site(struct run *run, const struct site *like);
/* trace, host, pid, image */
struct process *run_process(struct run *run, const struct process *like);
/* process, tid */
struct thread *run_thread(struct run *run, const struct thread *like);

/* Adds to the process's mode, and to the measures. Call it before the process's first call. */
void run_set_mode(struct run *run, struct process *process, uint32_t mode, const char *options);

/*
 * `measures` is a set of 1 << MEASURE_... After reading, the run keeps only those that every trace
 * has.
 */
void run_add_measures(struct run *run, struct trace *trace, unsigned measures);

/* Returns 0 if the run has the measure, or else -1 with a message that says how to record it. */
int run_require_measure(const struct run *run, enum measure measure, struct error *error);

/* Why the traces that have been read cannot give the heap's peak, or NULL. */
const char *run_obstacle_to_peak(const struct run *run);

/* The process with the highest peak, or NULL. `heaps` gets the number of those that have one. */
const struct process *run_largest_heap(const struct run *run, uint32_t *heaps);

/* Names a filter that left calls out of the recording. */
void run_add_recording_filter(struct run *run, const char *filter);

/* Keeps the pause if it is among the longest. */
void run_keep_pause(struct run *run, const struct pause *pause);

/* A copy that lasts as long as the run. */
const char *run_string(struct run *run, const char *text);

/* Adds a warning, unless it is there already or there are very many. */
void run_warn(struct run *run, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* The same, for a reason why calls are missing: the run is no longer complete. */
void run_lose(struct run *run, const char *format, ...) __attribute__((format(printf, 2, 3)));

/*
 * Makes an empty run, into which another thread reads one shard of `trace`. Its traces[0] is a copy
 * of `trace`.
 */
struct run *run_new_shard(struct run *whole, const struct trace *trace);

/*
 * Adds a shard to the whole run, as if it had been read there. Each of the shard's functions,
 * sites, processes and threads then points to its counterpart with `merged_into`. Returns false
 * when out of memory.
 */
bool run_merge(struct trace *trace, struct run *shard);

/*
 * Call it after each trace. Source files with the same name gain the folders that tell them apart.
 */
void run_finish_trace(struct run *run);

/* Does that renaming for the files known so far, for outputs that are written during reading. */
void run_tell_files_apart(struct run *run);

/* Adds up the totals and matches functions across builds, once all traces have been read. */
void run_finish(struct run *run);

/* Does not count the placeholder thread that holds a summary's calls. */
uint32_t run_real_thread_count(const struct run *run);

/*
 * Converts a Unix time to the trace's time. If the trace has no origin yet, this time becomes it.
 * Times before the origin give 0.
 */
uint64_t trace_time(struct trace *trace, int64_t unix_ns);

/* Whether some recording was off for a time, or began or ended in the middle of its program. */
bool run_has_stretches(const struct run *run);

/* For how long the recording was on between these times. */
uint64_t trace_covered_ns(const struct trace *trace, uint64_t begin_ns, uint64_t end_ns);

#endif
