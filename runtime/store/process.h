/* What the threads of a recording process share. */
#ifndef CTRACE_PROCESS_H
#define CTRACE_PROCESS_H

#include "runtime/control/collection.h"
#include "runtime/machine/machine.h"
#include "runtime/session/recording.h"
#include "runtime/session/settings.h"

/* The same after a fork. What changes after the first probe advances the generation. */
struct process_state {
	struct settings settings;
	struct recording recording; /* its status is NULL if no files are written */
	const struct provider *provider;
	const struct collector *collector; /* while the C API collects */
	uint32_t collections;              /* how many have begun */
	uint32_t modes;                    /* enum trace_mode_flag */
	bool forks_go_unseen;              /* the kernel does not wipe `unforked` */
	bool has_rseq;
	long rseq_offset;              /* from the thread pointer */
	uintptr_t main_thread_pointer; /* 0 if the runtime was loaded by another thread */
	uintptr_t main_stack_top;
	struct trace_cost cost;
	uint32_t event_cost_ns; /* around each of LTTng's */
	char host[72];
	char program[256];
	char command_line[4096];
	char options[4096];
};

struct process_image {
	uint32_t pid;
	uint32_t parent_pid;
	uint64_t begin_ticks;
	uint32_t pid_namespace; /* as in struct trace_note */
	uint32_t forks;         /* more than in any process that it was forked from */
};

/* The kernel zeroes this in a child, however it was forked. */
struct wipe_on_fork {
	/* A thread whose copy differs must catch up with a fork, or with a change of modules. */
	uint64_t generation;
	uint32_t lock;
	uint32_t mark; /* tells what was done since the last fork from what was inherited */
	struct process_image image;
	struct recorder *recorders;
	struct suspended_fibers *fibers;
} __attribute__((aligned(MACHINE_LARGEST_PAGE_BYTES)));

extern struct process_state process __attribute__((visibility("hidden")));
extern struct wipe_on_fork wipe_on_fork __attribute__((visibility("hidden")));

/* Guards `unforked` and the modules. Signals must be blocked. */
void process_lock(void);
void process_unlock(void);

/* With the lock. Begins a new image if this process has none yet. */
void process_advance_generation(void);

/* Notes that the calling process has begun. */
struct process_image process_begin_image(void);

/* Does for a child what the kernel should have done. */
void process_wipe_if_forked(void);

void process_lose(enum trace_loss loss);

#endif
