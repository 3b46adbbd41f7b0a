/* The process that the provider is a guest in. */
#ifndef CTRACE_LTTNG_APP_H
#define CTRACE_LTTNG_APP_H

#include "common/format/session_shm.h"

struct host {
	uint64_t image;             /* tells this program from the one before exec */
	_Atomic unsigned sessions;  /* changes when a session starts, or is cleared */
	struct session_shm *ledger; /* NULL unless `record` keeps count */
	int counting;               /* whether there is a ledger */
	char program[256];
	char command_line[1024];
	char options[1024];
};

extern struct host host;

/* In LTTng-UST's own threads, and while it handles a fork: calls of the program's malloc() are its.
 */
extern __thread unsigned host_works_for_lttng __attribute__((tls_model("initial-exec")));

/* `in_child` runs after each fork(). */
void host_adopt(void (*in_child)(void));

/* Before a thread's first event. */
void host_prepare_thread(void);

#endif
