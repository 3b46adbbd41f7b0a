/*
 * Turns a recording's ticks into the time of LTTng's clock. No fixed rate can: the recording's is
 * only approximate, and NTP steers that clock. So the map joins readings of both by straight lines.
 */
#ifndef CTRACE_CLOCK_MAP_H
#define CTRACE_CLOCK_MAP_H

#include <string.h>

#include "common/format/clock.h"

enum {
	CLOCK_MAP_POINTS = 512,
	CLOCK_MAP_NEWEST_POINTS = 64, /* these are never dropped */
};

struct clock_point {
	uint64_t ticks;
	int64_t ns;
};

struct clock_map {
	uint64_t ticks_per_second; /* serves until there are two points */
	uint32_t count;
	struct clock_point points[CLOCK_MAP_POINTS];
};

/* `ticks` may lie outside the two points, which must differ. */
static inline int64_t clock_line_ns(struct clock_point from, struct clock_point to, uint64_t ticks)
{
	return from.ns + (int64_t)((__int128)(int64_t)(ticks - from.ticks) * (to.ns - from.ns) /
				   (int64_t)(to.ticks - from.ticks));
}

/* A thread that wakes writes records as old as its sleep, so the map keeps its shape for good. */
static inline void clock_map_drop_straightest(struct clock_map *map)
{
	struct clock_point *points = map->points, *dropped = points + 1;
	int64_t least_ns = INT64_MAX;

	for (struct clock_point *at = points + 1;
	     at < points + map->count - CLOCK_MAP_NEWEST_POINTS; at++) {
		int64_t bend_ns = __builtin_labs(clock_line_ns(at[-1], at[1], at->ticks) - at->ns);

		if (bend_ns < least_ns) {
			least_ns = bend_ns;
			dropped = at;
		}
	}
	map->count--;
	memmove(dropped, dropped + 1, (points + map->count - dropped) * sizeof *points);
}

/* Ignores a point that is not later than the last. */
static inline void clock_map_add(struct clock_map *map, struct clock_point point)
{
	if (map->count && (point.ticks <= map->points[map->count - 1].ticks ||
			   point.ns <= map->points[map->count - 1].ns))
		return;
	if (map->count == CLOCK_MAP_POINTS)
		clock_map_drop_straightest(map);
	map->points[map->count++] = point;
}

/* The map must have a point. */
static inline int64_t clock_map_ns(const struct clock_map *map, uint64_t ticks)
{
	const struct clock_point *first = map->points, *to = first + map->count - 1, *from = to;

	if (map->count == 1)
		return clock_line_ns(*first,
				     (struct clock_point){ first->ticks + map->ticks_per_second,
							   first->ns + NS_PER_SECOND },
				     ticks);
	/* Beyond the last point, a shorter line would magnify the errors of its two readings. */
	uint64_t span = ticks > to->ticks ? ticks - to->ticks : 0;

	while (--from > first && (from->ticks > ticks || to->ticks - from->ticks < span))
		to = span ? to : from;
	return clock_line_ns(*from, *to, ticks);
}

#endif
