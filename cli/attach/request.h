/* Asks a running process to take an order, by writing to its memory. It is never stopped. */
#ifndef CTRACE_ATTACH_REQUEST_H
#define CTRACE_ATTACH_REQUEST_H

#include "cli/attach/target.h"

/* Returns -1 if the process is recorded or being attached to, or if attaching could kill it. */
int request_check(struct target *target, bool trusts_seccomp, struct error *error);

enum request_result {
	REQUEST_FAILED = -1,
	REQUEST_WAITS, /* for the process's next probe */
	REQUEST_TAKEN,
};

/* Repeat it while it waits, since a runtime that is in the process may close the gates again. */
enum request_result request_make(struct target *target, const struct ctrace_segment *order,
				 struct error *error);

/* Whether it has unloaded all its modules since it took the order, and has loaded others. */
bool request_is_forgotten(struct target *target, const struct ctrace_segment *order);

void request_withdraw(struct target *target, const struct ctrace_segment *order);

#endif
