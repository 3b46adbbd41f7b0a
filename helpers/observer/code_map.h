/* Where another process has executable code, as /proc tells it. */
#ifndef CTRACE_CODE_MAP_H
#define CTRACE_CODE_MAP_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct code_map {
	struct code_mapping {
		uint64_t begin, end;
	} * mappings; /* in order */
	uint32_t count;
};

/*
 * Returns whether the thread's process has mapped the file of that name and inode. A thread's
 * number alone proves nothing: it may be of another PID namespace, or have been reused.
 */
bool code_map_read(struct code_map *map, uint32_t tid, const char *name, ino_t inode);

bool code_map_has(const struct code_map *map, uint64_t address);

#endif
