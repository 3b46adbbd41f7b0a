/* Whole folders of ours. None of these follows a link. */
#ifndef CTRACE_DIR_TREE_H
#define CTRACE_DIR_TREE_H

#include <stdint.h>

void dir_tree_remove(const char *path);

/* Leaves the folder itself. */
void dir_tree_empty(const char *path);

/* Makes all in it private to this user. Folders come first, so their owner can swap nothing. */
void dir_tree_reclaim(const char *path);

uint64_t dir_tree_bytes(const char *path);

#endif
