/* Decides when the recording is on: by its options, on request, and as shortages come and go. */
#ifndef CTRACE_STRETCHES_H
#define CTRACE_STRETCHES_H

#include "helpers/writer/output.h"

struct stretches {
	enum writer_state state;
	bool keeps_time;       /* --delay and --duration are this writer's to follow */
	uint32_t pause_switch; /* the status file's, as last seen */
	uint64_t resume_ns;    /* when those two options act; or 0 */
	uint64_t end_ns;
	uint64_t retry_ns; /* after a shortage; or 0 */
	uint64_t retry_pause_ns;
	uint64_t retried_ns;
};

/* A writer that is not the only one begins as the others are. */
void stretches_begin(struct stretches *stretches, struct output *output, bool is_only_writer);

/* Takes requests, and notes them in the status file. Returns whether calls are to be recorded. */
bool stretches_update(struct stretches *stretches, struct output *output);

void stretches_restart_duration(struct stretches *stretches, const struct output *output);
void stretches_end(struct stretches *stretches, struct output *output);

/* When --delay or --duration next acts, or UINT64_MAX. */
uint64_t stretches_next_ns(const struct stretches *stretches);

#endif
