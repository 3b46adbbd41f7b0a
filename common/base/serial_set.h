/* A set of the serial numbers of heap blocks. */
#ifndef CTRACE_SERIAL_SET_H
#define CTRACE_SERIAL_SET_H

#include <stdbool.h>
#include <stdint.h>

/*
 * A bitmap, which is empty when zeroed. It is split into pages because a damaged trace can have
 * serial numbers that lie far apart.
 */
struct serial_set {
	void *pages;                    /* a tsearch() tree */
	struct serial_page *recent[16]; /* by number, since threads use several pages at a time */
};

/* Returns false when out of memory. */
bool serial_set_add(struct serial_set *set, uint64_t serial);
bool serial_set_has(struct serial_set *set, uint64_t serial);
void serial_set_clear(struct serial_set *set);

#endif
