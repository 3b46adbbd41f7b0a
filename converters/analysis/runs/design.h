/* Which runs are old and which are new, and whether they were taken in turn. */
#ifndef CTRACE_DESIGN_H
#define CTRACE_DESIGN_H

#include <stdint.h>

enum side {
	SIDE_OLD,
	SIDE_NEW,
	SIDE_COUNT
};

struct pair {
	uint32_t run[SIDE_COUNT];
};

/* Runs are numbered from 0, the old ones first. */
struct design {
	uint32_t runs[SIDE_COUNT];
	struct pair *pairs; /* as many as a side has runs, to g_free(); or NULL */
};

static inline uint32_t design_run_count(const struct design *design)
{
	return design->runs[SIDE_OLD] + design->runs[SIDE_NEW];
}

static inline uint32_t design_first_run(const struct design *design, enum side side)
{
	return side == SIDE_OLD ? 0 : design->runs[SIDE_OLD];
}

static inline enum side design_side(const struct design *design, uint32_t run)
{
	return run < design->runs[SIDE_OLD] ? SIDE_OLD : SIDE_NEW;
}

/* A zero for each run, to g_free(). */
double *design_new_values(const struct design *design);

/* Sets the pairs if the runs began two by two, an old and a new one in either order. */
void design_find_pairs(struct design *design, const int64_t *starts_ns);

#endif
