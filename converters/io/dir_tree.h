/* Whole folders of ours. None of these follows a link. */
#ifndef CTRACE_DIR_TREE_H
#define CTRACE_DIR_TREE_H

#include <stdint.h>

void folder_remove(const char *path);

/* Leaves the folder itself. */
void folder_empty(const char *path);

/* Makes all in it private to this user. Folders come first, so their owner can swap nothing. */
void folder_reclaim(const char *path);

uint64_t folder_bytes(const char *path);

#endif
