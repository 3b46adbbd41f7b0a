/*
 * DIR/RECORDING/.observer is where observers and those whom they watch meet. Locks on its bytes
 * (of the open-file kind, which a mapping keeps) say who is alive.
 */
#ifndef CTRACE_OBSERVER_FORMAT_H
#define CTRACE_OBSERVER_FORMAT_H

#include <fcntl.h>
#include <stdint.h>

#define OBSERVER_FILE ".observer"

/* From ROLE_SAMPLER on, each is held by the one observer that has that role. */
enum observer_role {
	ROLE_WATCHED, /* shared, by `record` and each recording process */
	ROLE_SAMPLER,
	ROLE_GATHERERS, /* from here on: see gatherer_role() */
};

enum {
	PID_BITS = 22
};

/* That of the observer of a process's tree. Its start time keeps a pid's next owner from matching.
 */
static inline int64_t gatherer_role(int pid, int64_t start_time)
{
	return ROLE_GATHERERS + (start_time << PID_BITS | pid);
}

static inline int gatherer_root(int64_t role)
{
	return (int)((role - ROLE_GATHERERS) % (1 << PID_BITS));
}

/* The file's content, which may be absent. */
struct sampler_state {
	uint32_t first_stream; /* the earlier ones had ended when the last sampler did */
	uint32_t begun;        /* how many samplers have */
	uint32_t finished;     /* fewer means that one is at work, or was killed */
};

static inline struct flock observer_lock(int64_t role, short type)
{
	return (struct flock){ .l_type = type, .l_start = role, .l_len = 1 };
}

#endif
