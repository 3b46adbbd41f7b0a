/* Whole folders of ours. None of these follows a link. */
#ifndef CTRACE_LTTNG_FOLDER_H
#define CTRACE_LTTNG_FOLDER_H

#include <stdint.h>
#include <sys/types.h>

void folder_remove(const char *path);

/* Gives all in it to this process's user, outermost first, so that its former owner can stop
 * nothing. */
void folder_reclaim(const char *path);

uint64_t folder_bytes(const char *path);

#endif
