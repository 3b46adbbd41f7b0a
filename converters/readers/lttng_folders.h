/* Looks into an LTTng trace's files where Babeltrace would refuse them without a clear reason. */
#ifndef CTRACE_LTTNG_FOLDERS_H
#define CTRACE_LTTNG_FOLDERS_H

#include <stdint.h>

#include "converters/core/error.h"

/* Returns -1 if the folder's metadata is of a kind that cannot be read. */
int lttng_folder_check(const char *folder, struct error *error);

uint64_t lttng_folder_bytes(const char *folder);

/*
 * One stream that ends in half a packet, as a killed or still running daemon leaves it, makes
 * Babeltrace refuse them all. Returns a temporary folder in which each has only its whole packets,
 * or NULL if none was cut.
 */
char *lttng_folder_mend(const char *folder);
void lttng_folder_discard(char *mended);

#endif
