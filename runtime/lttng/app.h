/* The traced application: what events say about it, and how LTTng-UST follows its forks. */
#ifndef CTRACE_LTTNG_APP_H
#define CTRACE_LTTNG_APP_H

#include "common/format/session_shm.h"
#include "runtime/session/lttng_provider.h"

struct app {
	uint64_t image;                 /* tells this program from the one before exec */
	_Atomic unsigned session_epoch; /* changes when a session starts, or is cleared */
	struct session_shm *shm;        /* NULL except under `record --lttng=events` */
	int has_shm;                    /* an int, for provider.wanted */
	struct provider_host host;
	uint32_t pid;                 /* unless it was forked without handlers */
	_Atomic uint32_t exiting_tid; /* once LTTng-UST is about to shut down */
	_Atomic bool has_shut_down;
	char program[256];
	char command_line[1024];
	char options[1024];
};

extern struct app app;

/*
 * Nonzero in LTTng-UST's own threads, while it handles a fork, and once it has shut down. Its calls
 * of the program's malloc() must not be recorded.
 */
extern __thread unsigned app_in_lttng_code __attribute__((tls_model("initial-exec")));

/* Call it before a thread's first event. */
void app_prepare_thread(void);

/* A detached thread, with all signals blocked. Returns whether it has started. */
bool app_start_thread(void *(*run)(void *), const char *name);

#endif
