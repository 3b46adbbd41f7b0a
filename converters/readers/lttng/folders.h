/*
 * Checks and repairs an LTTng trace's files, where Babeltrace would refuse them with no clear
 * reason.
 */
#ifndef CTRACE_LTTNG_FOLDERS_H
#define CTRACE_LTTNG_FOLDERS_H

#include <stdbool.h>
#include <stdint.h>

#include "common/base/error.h"

/* Returns -1 if the folder's metadata is of a kind that cannot be read. */
int lttng_folder_check(const char *folder, struct error *error);

uint64_t lttng_folder_bytes(const char *folder);

/*
 * A killed or still running daemon can leave a stream that ends in half a packet, and Babeltrace
 * then refuses all the streams. A damaged header or index can make it abort.
 *
 * Returns a temporary folder that has only the valid packets and no index, or NULL if no repair is
 * needed. `is_cut` tells whether any packets were left out.
 */
char *lttng_folder_repair(const char *folder, bool *is_cut);
void lttng_folder_discard(char *repaired);

#endif
