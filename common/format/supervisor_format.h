/*
 * The messages between `record --lttng` and ctrace-supervisor, on the latter's DAEMON_CHANNEL_FD:
 *
 * 1. `record` sends a struct session_plan.
 * 2. The supervisor sends a struct error, whose message is empty if the session is ready.
 * 3. `record` sends the program's NOTE_PROCESS_REAPED, or dies, which closes the socket.
 * 4. The supervisor ends the session, and sends a struct record_outcome.
 */
#ifndef CTRACE_SUPERVISOR_FORMAT_H
#define CTRACE_SUPERVISOR_FORMAT_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#include "common/base/error.h"

#define SUPERVISOR_FILE "ctrace-supervisor"
#define LTTNG_TRACES_FOLDER "ust" /* in the output directory */

struct session_plan {
	bool events;           /* one event for each entry and exit, instead of packed events */
	char output[PATH_MAX]; /* an empty directory; "" if there is a url */
	char url[PATH_MAX];    /* of a relay daemon, or "" */
	char runtime_folder[PATH_MAX];
	char name[16];
	char folder[48]; /* temporary; holds the session_shm file, `spool` and `home` */
	char spool[64];  /* the directory to record into; with events, only the observer does */
	char home[64];   /* the session daemon's LTTNG_HOME */
};

/* What was recorded and what was lost. Without LTTng, `record` fills the first four fields. */
struct record_outcome {
	uint64_t calls;
	uint64_t bytes;              /* in the output directory */
	uint32_t modules;            /* 0 if the program had no probes */
	uint32_t losses;             /* enum trace_loss */
	uint32_t session_losses;     /* enum session_loss */
	bool has_unconfirmed_events; /* which may not have reached LTTng */
	uint64_t discarded_events;   /* as LTTng counted them */
	struct error failure;        /* of LTTng or a helper program; else the message is empty */
};

#endif
