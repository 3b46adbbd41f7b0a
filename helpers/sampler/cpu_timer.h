/* A timer of the kernel that notes where one thread is, after each period of its CPU time. */
#ifndef CTRACE_CPU_TIMER_H
#define CTRACE_CPU_TIMER_H

#include "common/format/buffers_format.h"

struct cpu_timer;

/*
 * For a thread that records into that segment. Returns NULL if the kernel refuses, or if many
 * threads have a timer already.
 */
struct cpu_timer *cpu_timer_open(uint32_t tid, int segment, uint32_t period_ns);
void cpu_timer_close(struct cpu_timer *timer);

/* Both take the samples since the last call of either. */
void cpu_timer_hand_over(struct cpu_timer *timer, struct counter_block *block, uint64_t now_ns);
void cpu_timer_drop_samples(struct cpu_timer *timer);

/* Does nothing unless the period differs much, since a change restarts the timer. */
void cpu_timer_set_period(struct cpu_timer *timer, uint32_t period_ns);

#endif
