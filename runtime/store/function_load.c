#include "runtime/store/function_load.h"

#include <sys/param.h>

#include "runtime/store/process.h"

enum {
	FIRST_CALLS = 1000000,
	WINDOW_CALLS = 1024,
	PROBES_PER_SHORT_CALL = 20, /* timing a shorter call adds more than 5% */
	PROBES_PER_PIECE = 3,       /* finding and opening a counted caller costs so much */
	/* Among other work a probe finds the caches cold, and costs far more than is measured. */
	SHORT_CALLS_PER_SECOND = 500000,
	VERDICTS_PER_SECOND = 250, /* of a counted function's sampled time */
	SLOW_FACTOR = 3,           /* above the noise of so few samples */
};

struct counting_rule counting_rule;

static uint64_t random_state;

void counting_rule_set_cost(uint64_t probe_ticks)
{
	counting_rule.short_call_ticks =
		MAX(probe_ticks * PROBES_PER_SHORT_CALL,
		    counting_rule.ticks_per_second / SHORT_CALLS_PER_SECOND);
}

void counting_rule_set(uint64_t ticks_per_second, uint64_t probe_ticks, const char *test)
{
	counting_rule = (struct counting_rule){
		.is_allowed = true,
		.test = !test || !*test ? TEST_NONE
			: *test == 'r'  ? TEST_RANDOM
					: TEST_COUNT_ALL,
		.window_calls = test && *test ? 1 : WINDOW_CALLS,
		.ticks_per_second = ticks_per_second,
	};
	counting_rule_set_cost(probe_ticks);
	for (; test && *test; test++)
		random_state = random_state * 31 + *test;
}

bool counting_rule_has_timed_enough(void)
{
	return counting_rule.test ||
	       __atomic_load_n(&wipe_on_fork.timed_calls, __ATOMIC_RELAXED) >= FIRST_CALLS;
}

bool counting_rule_add_calls(uint32_t calls)
{
	if (calls && !counting_rule_has_timed_enough())
		__atomic_fetch_add(&wipe_on_fork.timed_calls, calls, __ATOMIC_RELAXED);
	return counting_rule_has_timed_enough();
}

uint32_t counting_random(void)
{
	const uint64_t odd = 0x9e3779b97f4a7c15;
	uint64_t step = __atomic_add_fetch(&random_state, odd, __ATOMIC_RELAXED);

	return (step ^ step >> 31) * odd >> 32;
}

KEEPS_REGISTERS void load_judge_window(struct function_load *load, uint64_t ticks)
{
	uint64_t probes = load->window_calls + (uint64_t)load->window_pieces * PROBES_PER_PIECE;

	load->short_call_ticks =
		probes * counting_rule.short_call_ticks / MAX(load->window_calls, 1);

	bool is_short =
		load->ticks - load->ticks_before_window < probes * counting_rule.short_call_ticks;
	bool is_frequent = ticks - load->window_begin < counting_rule.ticks_per_second;

	load->is_counted = counting_rule.test == TEST_RANDOM
				   ? counting_random() % 2
				   : (is_short && is_frequent) || counting_rule.test;
	load->is_counted &= !load->is_always_timed && counting_rule_has_timed_enough();
	load->window_calls = load->window_pieces = 0;
	load->ticks_before_window = load->ticks;
	load->window_begin = ticks;
}

bool load_note_sample(struct function_load *load, uint64_t ticks, uint64_t now)
{
	if (!load->is_counted || load->last_sample == now || counting_rule.test)
		return false;
	load->last_sample = now;
	load->sampled_ticks += ticks;
	return load->sampled_ticks >= counting_rule.ticks_per_second / VERDICTS_PER_SECOND;
}

bool load_has_turned_slow(struct function_load *load, uint64_t calls)
{
	bool is_slow = load->sampled_ticks / SLOW_FACTOR / load->short_call_ticks >
		       calls - load->calls_judged;

	load->sampled_ticks = 0;
	load->calls_judged = calls;
	return is_slow;
}
