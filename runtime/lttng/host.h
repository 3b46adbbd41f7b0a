/* The process that the provider is a guest in. */
#ifndef CTRACE_LTTNG_HOST_H
#define CTRACE_LTTNG_HOST_H

#include <stdbool.h>

#include "runtime/lttng/ledger.h"

struct host {
	uint64_t image;            /* tells this program from the one before exec */
	_Atomic unsigned sessions; /* changes when a session starts, or is cleared */
	struct ledger *ledger;     /* NULL unless `record` keeps count */
	int counting;              /* whether there is a ledger */
	char command_line[1024];
};

extern struct host host;

/* Set while LTTng-UST is between the halves of a fork, and cannot take this thread's events. */
extern __thread bool host_is_forking __attribute__((tls_model("initial-exec")));

/* `in_child` runs after each fork(). */
void host_adopt(void (*in_child)(void));

#endif
