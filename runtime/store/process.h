/* What the threads of a recording process share. */
#ifndef CTRACE_PROCESS_H
#define CTRACE_PROCESS_H

#include "runtime/machine/machine.h"
#include "runtime/session/attach_order.h"
#include "runtime/session/buffers.h"
#include "runtime/session/lttng_provider.h"
#include "runtime/session/settings.h"

enum {
	MAX_BACKENDS = 3
};

enum counting_stage {
	COUNTING_NOT_YET,
	COUNTING_PREPARED, /* the modules are getting their hooks */
	COUNTING_BEGUN,
};

/* Inherited across fork(). After start-up, a change needs process_advance_generation(). */
struct process_state {
	/* What is recorded, and where it goes. */
	struct settings settings;
	char options[4096];                           /* the settings, as they were typed */
	uint32_t modes;                               /* enum trace_mode_flag */
	const struct backend *backends[MAX_BACKENDS]; /* the main stream's is first; may be NULL */
	struct buffers buffers;
	const uint64_t *epoch; /* the buffers'; never NULL */
	uint32_t control;      /* theirs, as the probes are switched now */
	bool writes_files; /* through the buffers, which may otherwise only pause LTTng's events */
	bool is_lttng_paused;
	_Atomic bool masks_events; /* see runtime/sending/sending.h */
	_Atomic bool has_given_up; /* on some thread, since the last collection began */
	const struct provider *provider;
	_Atomic uint64_t handlers_due_ticks; /* for the next look at the signal handlers */
	uint32_t lttng_pauses;               /* how often CTRACE_PAUSE() has run */

	_Atomic enum counting_stage counting;
	_Atomic bool has_fibers;

	/* What has been measured. */
	struct trace_clock clock;
	struct trace_cost cost;
	uint32_t slow_entry_ticks; /* what the slow path adds, beyond what it can time itself */
	uint32_t unmask_ticks;     /* what the masked path takes after it last reads the clock */

	/* Facts about the process. */
	struct process_facts facts;
	bool forks_go_unseen; /* the kernel does not wipe `wipe_on_fork` */
	bool has_fast_path;
	bool may_protect_pages; /* so one that was readable may cease to be, wherever it lies */
	bool is_only_runtime;   /* dlmopen() may load another */
	bool is_image;          /* see runtime/image/ */
	uintptr_t main_thread_pointer; /* 0 if the runtime was loaded by another thread */
	uint32_t pid_namespace;        /* as in struct trace_note */
	uint32_t parent_pid;           /* of the next image, if it is forked */
	uint32_t attaching_tid;        /* the thread that has let `record -p` in */
	uint64_t attached_ticks;       /* the other threads' calls went unseen until then */
	uint32_t attachments;          /* how often `record -p` has attached */
};

struct process_image {
	uint32_t pid;
	uint32_t parent_pid;
	uint64_t begin_ticks;
	uint32_t number; /* of its entry in the buffers, or 0 */
	uint32_t attachments;
	uint32_t forks; /* greater than in any process that it was forked from */
};

/* The kernel zeroes this in a child, however it was forked. */
struct wipe_on_fork {
	/* A thread whose copy differs must catch up: with a fork, modules or a collection. */
	uint64_t generation;
	uint64_t thread_mask; /* as in struct ctrace_gate, for the hooks */
	uint32_t lock;
	uint32_t mark;       /* differs from the parent's, so inherited locks can be told apart */
	uint32_t collection; /* the number of the C API's open collection, or 0 */
	struct process_image image;
	uint64_t timed_calls; /* roughly, and only until they are enough: see function_load.h */
	struct recorder *recorders;
	struct suspended_fibers *fibers;
} __attribute__((aligned(MACHINE_LARGEST_PAGE_BYTES)));

extern struct process_state process __attribute__((visibility("hidden")));
extern struct wipe_on_fork wipe_on_fork __attribute__((visibility("hidden")));

/* Guards `wipe_on_fork`, the collection and the modules. Signals must be masked. */
void process_lock(void);
void process_unlock(void);

/* Needs the lock. Makes every thread catch up. Begins an image if this process has none yet. */
void process_advance_generation(void);

/* Tells the writer that the calling process has begun, now or at that time. */
struct process_image process_begin_image(uint64_t latest_ticks);

/* Changes whenever a thread must catch up: with this process, or with the writer. */
static inline __attribute__((always_inline)) uint64_t process_stamp(void)
{
	return __atomic_load_n(&wipe_on_fork.generation, __ATOMIC_ACQUIRE) +
	       __atomic_load_n(__atomic_load_n(&process.epoch, __ATOMIC_RELAXED), __ATOMIC_ACQUIRE);
}

/* Needs the lock, unless no probe has been on yet. */
void process_use_buffers(const struct buffers *buffers);

/* Wipes `wipe_on_fork` in a child, where the kernel has not. */
void process_wipe_if_forked(void);

void process_lose(enum trace_loss loss);

/* The C API leaves them out. */
static inline bool process_wants_library_calls(void)
{
	return !process.settings.no_library_calls && (process.writes_files || process.provider);
}

static inline bool lttng_wants_calls(void)
{
	return process.provider && provider_wanted(process.provider) && !process.is_lttng_paused;
}

#endif
