/* Decides, for one function in one thread, whether its calls are timed or only counted. */
#ifndef CTRACE_FUNCTION_LOAD_H
#define CTRACE_FUNCTION_LOAD_H

#include <stdbool.h>
#include <stdint.h>

#include "runtime/machine/machine.h"

struct function_load {
	bool is_counted;
	bool is_always_timed;

	/* While it is timed, it is judged after each window of so many calls. */
	uint32_t window_calls;
	uint32_t window_pieces; /* counted callers that had to be opened for those calls */
	uint64_t ticks;         /* spent in it so far; nested recursion counts once */
	uint64_t ticks_before_window;
	uint64_t window_begin;

	/* While it is counted, it is judged whenever enough samples have fallen in it. */
	uint64_t sampled_ticks;
	uint64_t last_sample; /* its time, so that a sample in recursion counts once */
	uint64_t calls_judged;
	uint64_t short_call_ticks; /* below which it was found worth counting */
};

#define COUNTING_TEST_VARIABLE "CTRACE_COUNTING"

enum counting_test {
	TEST_NONE,
	TEST_COUNT_ALL, /* from the first call */
	TEST_RANDOM,    /* functions switch at random */
};

/* The same for all threads. Set it before the first probe. */
struct counting_rule {
	bool is_allowed;
	enum counting_test test;
	uint32_t window_calls;
	_Atomic uint64_t short_call_ticks;
	uint64_t ticks_per_second;
};

extern struct counting_rule counting_rule __attribute__((visibility("hidden")));

/* Allows counting. `test` is that variable's value, or NULL. */
void counting_rule_set(uint64_t ticks_per_second, uint64_t probe_ticks, const char *test);

/* What timing a call costs. Any thread may change it at any time. */
void counting_rule_set_cost(uint64_t probe_ticks);

bool counting_rule_has_timed_enough(void);

/* Adds to the calls that the process has timed. Returns whether it has timed enough by now. */
bool counting_rule_add_calls(uint32_t calls);

/* For TEST_RANDOM. */
uint32_t counting_random(void);

/* An open call keeps this, for load_note_end(). */
static inline uint64_t load_mark(const struct function_load *load, uint64_t ticks)
{
	return ticks - load->ticks;
}

KEEPS_REGISTERS void load_judge_window(struct function_load *load, uint64_t ticks);

static inline void load_note_end(struct function_load *load, uint64_t mark, uint64_t ticks)
{
	load->ticks = ticks - mark;
	if (__builtin_expect(++load->window_calls >= counting_rule.window_calls, 0))
		load_judge_window(load, ticks);
}

/* Notes a sample that stands for `ticks`. Returns whether load_has_turned_slow() is due. */
bool load_note_sample(struct function_load *load, uint64_t ticks, uint64_t now);

/* `calls` are all that have been counted. */
bool load_has_turned_slow(struct function_load *load, uint64_t calls);

#endif
