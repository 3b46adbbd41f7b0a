/*
 * DIR/RECORDING/.observer is a lock file. Each role locks one byte of it, which tells the observers
 * and the processes that they watch who is alive. The locks belong to the open file (F_OFD_SETLK),
 * so a mapping keeps them.
 */
#ifndef CTRACE_OBSERVER_FORMAT_H
#define CTRACE_OBSERVER_FORMAT_H

#include <fcntl.h>
#include <stdint.h>

#define OBSERVER_FILE ".observer"

/* From ROLE_ADDER on, each is held by the one observer that has that role. */
enum observer_role {
	ROLE_WATCHED, /* shared, by `record` and each recording process */
	/*
	 * Shared by the readers of summaries. The adder takes it while it replaces a summary and
	 * frees streams, so that they see either both or neither.
	 */
	ROLE_READER,
	ROLE_WAITING, /* shared, by a `record` that waits for the observers to finish */
	ROLE_SAMPLER, /* in format 1 */
	ROLE_ADDER,
	ROLE_COLLECTORS, /* from here on: see collector_role() */
};

enum {
	PID_BITS = 22
};

/* The role that collects for the tree below `pid`. The start time tells a reused pid apart. */
static inline int64_t collector_role(int pid, int64_t start_time)
{
	return ROLE_COLLECTORS + (start_time << PID_BITS | pid);
}

static inline int collector_root_pid(int64_t role)
{
	return (int)((role - ROLE_COLLECTORS) % (1 << PID_BITS));
}

/* In format 1, the file's content begins with this, which may be absent. */
struct sampler_state {
	uint32_t first_file; /* earlier counter files were final when the last sampler ended */
	uint32_t begun;      /* how many samplers have started */
	uint32_t finished;   /* if fewer, a sampler is still running or was killed */
};

/*
 * Then the adder notes for each summed stream when its process was last alive. The calls that are
 * open where the records end have lasted that long, even if the process was killed or hangs.
 */
struct sign_of_life {
	uint64_t ticks;
	uint64_t inverse; /* ~ticks */
};

static inline off_t sign_of_life_offset(uint32_t stream)
{
	return ((off_t)stream + 1) * (off_t)sizeof(struct sign_of_life);
}

_Static_assert(sizeof(struct sampler_state) <= sizeof(struct sign_of_life), "it comes first");

static inline struct flock observer_lock(int64_t role, short type)
{
	return (struct flock){ .l_type = type, .l_start = role, .l_len = 1 };
}

#endif
