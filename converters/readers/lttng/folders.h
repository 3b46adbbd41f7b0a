/* Looks into an LTTng trace's files where Babeltrace would refuse them without a clear reason. */
#ifndef CTRACE_LTTNG_FOLDERS_H
#define CTRACE_LTTNG_FOLDERS_H

#include <stdbool.h>
#include <stdint.h>

#include "common/base/error.h"

/* Returns -1 if the folder's metadata is of a kind that cannot be read. */
int lttng_folder_check(const char *folder, struct error *error);

uint64_t lttng_folder_bytes(const char *folder);

/*
 * One stream that ends in half a packet, as a killed or still running daemon leaves it, makes
 * Babeltrace refuse them all; a damaged header or index can make it abort. Returns a temporary
 * folder with no index and only the valid packets, or NULL if there is no need. `is_cut` tells
 * whether any were left out.
 */
char *lttng_folder_repair(const char *folder, bool *is_cut);
void lttng_folder_discard(char *repaired);

#endif
