/* Where another process has executable code, as /proc tells it. */
#ifndef CTRACE_CODE_MAP_H
#define CTRACE_CODE_MAP_H

#include <stdbool.h>
#include <stdint.h>

struct code_map {
	struct code_mapping {
		uint64_t begin, end;
	} * mappings; /* in order */
	uint32_t count;
};

enum segment_presence {
	SEGMENT_UNKNOWN, /* /proc does not say */
	SEGMENT_ABSENT,
	SEGMENT_MAPPED,
};

/*
 * Also says whether the thread's process has mapped that System V segment. A thread's number alone
 * proves nothing: it may be of another PID namespace, or have been reused.
 */
enum segment_presence code_map_read(struct code_map *map, uint32_t tid, int segment);
enum segment_presence code_map_has_segment(uint32_t pid, int segment);

bool code_map_has(const struct code_map *map, uint64_t address);

#endif
