/* A recording's status file: what was lost, and the notes on processes and threads. */
#ifndef CTRACE_CTF_STATUS_H
#define CTRACE_CTF_STATUS_H

#include <glib.h>

#include "common/base/error.h"
#include "converters/model/run.h"

struct status {
	struct trace_status header;
	bool notes_damaged;
	uint64_t last_ticks; /* of any note */
	bool has_cpu_times;
	uint64_t utime_ns;
	uint64_t stime_ns;
	GArray *switches;   /* the ticks at which recording went off, on, off and so forth */
	GHashTable *images; /* by pid and begin_ticks */
};

/*
 * Returns 0, or -1 with the cause. After a failure the other functions here may still be called,
 * and header.version is the file's if the magic number was right.
 */
int status_parse(struct status *status, const void *bytes, size_t size, struct error *error);
void status_clear(struct status *status);

/* Gives the thread its latest name, and its process its fate. */
void status_describe(const struct status *status, struct run *run, struct thread *thread);

/* When the process ended, or 0 if that is unknown. */
uint64_t status_end_ticks(const struct status *status, uint32_t pid, uint64_t image);

/* Adds the losses and the times. It can only clear trace->has_cpu_times, so set that first. */
void status_apply(const struct status *status, struct run *run, struct trace *trace);

/* Why calls are missing, for one bit of enum trace_loss. */
const char *status_loss_text(uint32_t loss);

/* Adds that reason to the run, which becomes incomplete. `remedy` may be NULL. */
void status_report_loss(struct run *run, const char *path, uint32_t loss, const char *remedy);

#endif
