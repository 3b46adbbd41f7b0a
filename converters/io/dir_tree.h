/* Operations on a folder and everything in it. None of them follows a symbolic link. */
#ifndef CTRACE_DIR_TREE_H
#define CTRACE_DIR_TREE_H

#include <stdint.h>

void dir_tree_remove(const char *path);

/* Leaves the folder itself. */
void dir_tree_empty(const char *path);

/*
 * Makes everything in the folder private to this user. Each folder is taken over before its
 * contents, so that its old owner cannot replace them meanwhile.
 */
void dir_tree_reclaim(const char *path);

uint64_t dir_tree_bytes(const char *path);

#endif
