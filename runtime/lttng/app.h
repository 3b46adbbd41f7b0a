/* The traced application: what events say about it, and how LTTng-UST follows its forks. */
#ifndef CTRACE_LTTNG_APP_H
#define CTRACE_LTTNG_APP_H

#include "common/format/session_shm.h"

struct app {
	uint64_t image;                 /* tells this program from the one before exec */
	_Atomic unsigned session_epoch; /* changes when a session starts, or is cleared */
	struct session_shm *shm;        /* NULL except under `record --lttng=events` */
	int has_shm;                    /* an int, for provider.wanted */
	char program[256];
	char command_line[1024];
	char options[1024];
};

extern struct app app;

/*
 * Nonzero in LTTng-UST's own threads, and while it handles a fork. Its calls of the program's
 * malloc() must not be recorded.
 */
extern __thread unsigned app_in_lttng_code __attribute__((tls_model("initial-exec")));

void app_init(void);

/* Call it before a thread's first event. */
void app_prepare_thread(void);

#endif
