/* The figures of `stat`. Each has its source, or the reason why it is unknown. */
#ifndef CTRACE_CPU_FIGURES_H
#define CTRACE_CPU_FIGURES_H

#include "common/format/usage_format.h"
#include "converters/analysis/cpu/workload.h"

enum figure_id {
	FIGURE_WALL,
	FIGURE_USER,
	FIGURE_SYSTEM,
	FIGURE_CPU_USE,
	FIGURE_PEAK_MEMORY,
	FIGURE_PEAK_HEAP,
	FIGURE_ALLOCATIONS,
	FIGURE_SWITCHES,
	FIGURE_FAULTS,
	FIGURE_RUNNING,
	FIGURE_BLOCKED,
	FIGURE_PREEMPTED,
	FIGURE_WORK_TIME,
	FIGURE_INSTRUCTIONS,
	FIGURE_CLOCK,
	FIGURE_CYCLES,
	FIGURE_CPI,
	FIGURE_MIPS,
	FIGURE_HARDWARE_INSTRUCTIONS,
	FIGURE_HARDWARE_CYCLES,
	FIGURE_HARDWARE_CPI,
	FIGURE_REQUIRED,
	FIGURE_HEAVIEST_CALL,
	FIGURE_HEAVIEST_REQUIRED,
	FIGURE_COUNT,
};

struct figure {
	bool is_known;
	double value;
	char note[256]; /* its source, or why it is not known; empty if it does not apply */
};

struct cpu_figures {
	struct figure of[FIGURE_COUNT];
};

enum scope {
	SCOPE_RUN,
	SCOPE_STRETCH, /* all calls in some period, or of some threads */
	SCOPE_CALLS,   /* some calls, or one thread's: their times are added up */
};

struct target {
	const char *core; /* or NULL */
	double k;
	uint64_t budget_ns; /* or 0 */
};

struct stat_subject {
	const struct run *run;
	struct usage usage; /* of the whole run */
	enum scope scope;
	struct workload_total total;
	struct target target;
};

void figures_derive(struct cpu_figures *figures, const struct stat_subject *subject);

/* The same for one thread of the subject. */
void figures_derive_thread(struct cpu_figures *figures, const struct stat_subject *subject,
			   const struct thread_work *thread);

#endif
