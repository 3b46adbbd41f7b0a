#include "runtime/sys/clock.h"

#include <string.h>
#include <sys/param.h>
#include <time.h>

#include "common/format/clock.h"
#include "runtime/machine/machine.h"
#include "runtime/sys/kernel.h"

enum {
	CALIBRATION_NS = 400000,
	PAIRING_TRIES = 64,
	CHECKS_PER_SECOND = 4,
	/* The kernel's clock can be steered by a tenth, so a smaller lag proves no restart. */
	LAG_SHARE = 8,
	MIN_LAG_NS = 1000000,
};

uint64_t clock_offset;

static bool is_started, counts_cycles;

/* An emulated program cannot read the counter of the `ctrace record` that started it. */
static struct {
	int64_t zero_ns;
	uint64_t ticks_per_ns; /* times 2 to the 32 */
} imitated;

static clock_reader *true_clock;
/* What this process's time namespace adds to CLOCK_MONOTONIC and to CLOCK_BOOTTIME. */
static int64_t monotonic_shift_ns, boot_shift_ns;

/* The last moment at which the cycle counter was found to agree with CLOCK_BOOTTIME. */
static struct {
	uint64_t ticks_per_second;
	_Atomic uint64_t ticks;
	_Atomic int64_t boot_ns;
	/* The boot time of tick 0. It is one word, so that threads need no lock. */
	_Atomic int64_t zero_ns;
} anchor;

static uint64_t read_ns(clockid_t which)
{
	struct timespec now = { 0 };

	if (true_clock)
		true_clock(which, &now);
	else
		kernel_call(SYS_clock_gettime, which, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

/* Not strtoll(), which the program may have replaced. */
static int64_t next_number(const char **text)
{
	int64_t number = 0, sign = 1;

	for (; **text && (**text < '0' || **text > '9'); ++*text)
		sign = **text == '-' ? -1 : 1;
	for (; **text >= '0' && **text <= '9'; ++*text)
		number = number * 10 + (**text - '0');
	return sign * number;
}

static void read_shifts(void)
{
	int64_t *shifts_ns[] = { &monotonic_shift_ns, &boot_shift_ns };
	char text[128];
	const char *at = text;

	/* A line for each clock: its name, seconds and nanoseconds. */
	if (kernel_read_text("/proc/self/timens_offsets", text, sizeof text) <= 0)
		return;
	for (int i = 0; i < 2; i++) {
		int64_t seconds = next_number(&at);

		*shifts_ns[i] = seconds * NS_PER_SECOND + next_number(&at);
	}
}

int64_t clock_host_ns(void)
{
	return (int64_t)read_ns(CLOCK_MONOTONIC) - monotonic_shift_ns;
}

static int64_t boot_ns(void)
{
	return (int64_t)read_ns(CLOCK_BOOTTIME) - boot_shift_ns;
}

struct clock_offsets clock_host_offsets(void)
{
	return (struct clock_offsets){ real_time_minus(CLOCK_MONOTONIC, read_ns) +
					       monotonic_shift_ns,
				       real_time_minus(CLOCK_BOOTTIME, read_ns) + boot_shift_ns };
}

bool clock_agrees_with(struct clock_offsets host)
{
	struct clock_offsets own = clock_host_offsets();

	return __builtin_labs(own.monotonic_ns - host.monotonic_ns) < MIN_LAG_NS &&
	       __builtin_labs(own.boot_ns - host.boot_ns) < MIN_LAG_NS;
}

void clock_shift_to(struct clock_offsets host)
{
	struct clock_offsets own = clock_host_offsets();

	monotonic_shift_ns += host.monotonic_ns - own.monotonic_ns;
	boot_shift_ns += host.boot_ns - own.boot_ns;
}

/* In two parts, so that neither overflows. */
static uint64_t rescale(uint64_t value, uint64_t from_rate, uint64_t to_rate)
{
	return value / from_rate * to_rate + value % from_rate * to_rate / from_rate;
}

static int64_t ticks_to_ns(uint64_t ticks)
{
	return (int64_t)rescale(ticks, anchor.ticks_per_second, NS_PER_SECOND);
}

static void set_anchor(uint64_t ticks, int64_t now_ns)
{
	anchor.zero_ns = now_ns - ticks_to_ns(ticks);
	anchor.boot_ns = now_ns;
	anchor.ticks = ticks;
}

static void check_cycle_counter(void)
{
	uint64_t offset = __atomic_load_n(&clock_offset, __ATOMIC_RELAXED);
	uint64_t before = machine_cycles() + offset;
	int64_t now_ns = boot_ns();
	uint64_t after = machine_cycles() + offset;
	int64_t lag_ns = now_ns - anchor.zero_ns - ticks_to_ns(after);

	/* If several threads see the lag at once, only the first makes up for it. */
	if (lag_ns > (now_ns - anchor.boot_ns) / LAG_SHARE + MIN_LAG_NS)
		__atomic_compare_exchange_n(
			&clock_offset, &offset,
			offset + rescale(lag_ns, NS_PER_SECOND, anchor.ticks_per_second), false,
			__ATOMIC_RELAXED, __ATOMIC_RELAXED);
	else if (ticks_to_ns(after - before) < MIN_LAG_NS / 2)
		set_anchor(after, now_ns);
}

uint64_t clock_checked_ticks(void)
{
	if (counts_cycles && anchor.ticks_per_second &&
	    clock_cycles() - anchor.ticks > anchor.ticks_per_second / CHECKS_PER_SECOND)
		check_cycle_counter();
	return clock_ticks();
}

uint64_t clock_ticks(void)
{
	if (counts_cycles)
		return clock_cycles();

	int64_t ns = clock_host_ns();

	if (!PROBE_IS_X86_64 && imitated.ticks_per_ns)
		return (__int128)(ns - imitated.zero_ns) * imitated.ticks_per_ns >> 32;
	return ns;
}

bool clock_counts_cycles(void)
{
	return counts_cycles;
}

void clock_start(clock_reader *reader)
{
	true_clock = reader;
	is_started = true;
}

void clock_use(enum trace_clock_source source)
{
	counts_cycles = PROBE_IS_X86_64 && source == CLOCK_SOURCE_TSC;
	imitated.ticks_per_ns = 0;
	/* A later call may come in a probe, where the loader must not run. */
	if (is_started)
		return;
	clock_start(loader_true_clock());
	read_shifts();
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

		tries[i].ns = (int64_t)read_ns(which);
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

struct clock_reading clock_read_both(void)
{
	clock_checked_ticks();

	struct moment now = pair_with(CLOCK_MONOTONIC);

	return (struct clock_reading){ now.ticks, now.ns, now.ticks + now.ns };
}

void clock_join(const struct trace_status *status)
{
	clock_use(status->clock_source);
	clock_offset = 0;
	anchor.ticks_per_second = status->clock.ticks_per_second;
	set_anchor(status->anchor_ticks, status->anchor_boot_ns);
	clock_checked_ticks();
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

	while ((int64_t)read_ns(CLOCK_MONOTONIC) < first.ns + CALIBRATION_NS)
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

void clock_calibrate(struct trace_status *status)
{
	struct trace_clock clock;

	status->clock_source = machine_cycles_are_steady() && kernel_trusts_cycles()
				       ? CLOCK_SOURCE_TSC
				       : CLOCK_SOURCE_MONOTONIC;
	clock_calibrate_source(status->clock_source, &clock);
	status->clock = clock;

	struct moment now = pair_with(CLOCK_BOOTTIME);

	status->anchor_ticks = now.ticks;
	status->anchor_boot_ns = now.ns - boot_shift_ns;
}
