#include "runtime/clock.h"

#include <string.h>
#include <sys/param.h>
#include <time.h>

#include "converters/core/clock.h"
#include "runtime/kernel.h"
#include "runtime/loader.h"
#include "runtime/machine.h"

enum {
	CALIBRATION_NS = 400000,
	PAIRING_TRIES = 64
};

static bool counts_cycles;

/* An emulated program cannot read the counter of the `ctrace record` that started it. */
static struct {
	int64_t zero_ns;
	uint64_t ticks_per_ns; /* times 2 to the 32 */
} imitated;

static clock_reader *true_clock;

static int64_t read_ns(clockid_t which)
{
	struct timespec now = { 0 };

	if (true_clock)
		true_clock(which, &now);
	else
		kernel_call(SYS_clock_gettime, which, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

uint64_t clock_ticks(void)
{
	if (counts_cycles)
		return machine_cycles();

	int64_t ns = read_ns(CLOCK_MONOTONIC);

	if (!MACHINE_IS_TUNED && imitated.ticks_per_ns)
		return (__int128)(ns - imitated.zero_ns) * imitated.ticks_per_ns >> 32;
	return ns;
}

void clock_use(enum trace_clock_source source)
{
	counts_cycles = MACHINE_IS_TUNED && source == CLOCK_SOURCE_TSC;
	imitated.ticks_per_ns = 0;
	true_clock = loader_true_clock();
}

struct moment {
	uint64_t ticks;
	int64_t ns;
};

/* The mean of the tight tries: an interrupt may fall between the reads, and clocks go in steps. */
static struct moment pair_with(clockid_t which)
{
	struct moment tries[PAIRING_TRIES], sum = { 0 };
	uint64_t widths[PAIRING_TRIES], narrowest = UINT64_MAX;
	int count = 0;

	for (int i = 0; i < PAIRING_TRIES; i++) {
		uint64_t before = clock_ticks();

		tries[i].ns = read_ns(which);
		widths[i] = clock_ticks() - before;
		tries[i].ticks = before + widths[i] / 2;
		narrowest = MIN(narrowest, widths[i]);
	}
	for (int i = 0; i < PAIRING_TRIES; i++) {
		if (widths[i] <= 2 * narrowest) {
			sum.ticks += tries[i].ticks - tries[0].ticks;
			sum.ns += tries[i].ns - tries[0].ns;
			count++;
		}
	}
	return (struct moment){ tries[0].ticks + sum.ticks / count, tries[0].ns + sum.ns / count };
}

void clock_join(const struct trace_status *status)
{
	clock_use(status->clock_source);
	if (counts_cycles || status->clock_source != CLOCK_SOURCE_TSC)
		return;

	struct moment now = pair_with(CLOCK_REALTIME);

	imitated.zero_ns = status->clock.epoch_ns - (now.ns - (int64_t)now.ticks);
	imitated.ticks_per_ns = ((__int128)status->clock.ticks_per_second << 32) / NS_PER_SECOND;
}

/* The kernel takes the counter off this list when it finds that processors disagree. */
static bool kernel_trusts_cycles(void)
{
	char sources[256];

	kernel_read_text("/sys/devices/system/clocksource/clocksource0/available_clocksource",
			 sources, sizeof sources);
	return strstr(sources, "tsc ");
}

static uint64_t measure_rate(void)
{
	struct moment first = pair_with(CLOCK_MONOTONIC);

	while (read_ns(CLOCK_MONOTONIC) < first.ns + CALIBRATION_NS)
		continue;

	struct moment last = pair_with(CLOCK_MONOTONIC);

	return (__int128)(last.ticks - first.ticks) * NS_PER_SECOND / (last.ns - first.ns);
}

void clock_calibrate_source(enum trace_clock_source source, struct trace_clock *clock)
{
	clock_use(source);
	clock->ticks_per_second = counts_cycles ? measure_rate() : NS_PER_SECOND;

	struct moment now = pair_with(CLOCK_REALTIME);

	clock->epoch_ns =
		now.ns - (int64_t)((__int128)now.ticks * NS_PER_SECOND / clock->ticks_per_second);
}

enum trace_clock_source clock_calibrate(struct trace_clock *clock)
{
	enum trace_clock_source source = machine_cycles_are_steady() && kernel_trusts_cycles()
						 ? CLOCK_SOURCE_TSC
						 : CLOCK_SOURCE_MONOTONIC;

	clock_calibrate_source(source, clock);
	return source;
}
