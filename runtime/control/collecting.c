#include "runtime/control/collecting.h"

#include "runtime/backends/backends.h"
#include "runtime/control/module_entry.h"
#include "runtime/control/start.h"
#include "runtime/hooks/hooks.h"
#include "runtime/hooks/probe_cost.h"
#include "runtime/hooks/slow_path.h"
#include "runtime/sys/clock.h"
#include "runtime/sys/kernel.h"

/* Until the first collection no probe has been on, so the clock can still change. */
static void calibrate_without_recording(void)
{
	struct trace_status status;

	clock_calibrate(&status);
	clock_join(&status);
	process.clock = status.clock;

	uint64_t mask = signals_mask();

	wipe_on_fork.image.begin_ticks = clock_ticks();
	probe_cost_measure(hooks_install);
	signals_restore(mask);
}

/* This takes half a millisecond, which a program that never collects should not pay. */
static void calibrate_once(void)
{
	static bool is_done;

	if (is_done)
		return;
	if (process.backends[0] == &collection_backends[STREAM_MAIN])
		calibrate_without_recording();
	else if (!process.provider)
		probe_cost_measure_masking();
	is_done = true;
}

/* It is looked up only once: a forked child starts a collection where that may not be safe. */
static const struct heap_watcher *watcher;

void collecting_start(struct collection *collection)
{
	if (collection->modes & MODE_MEMORY && !watcher && !(watcher = runtime_heap_watcher()))
		collection->modes &= ~MODE_MEMORY;
	calibrate_once();

	uint64_t mask = control_begin_change();

	process.has_given_up = false;
	collection_open(collection);
	control_end_change(mask);
	if (collection->modes & MODE_MEMORY)
		watcher->listen(handle_heap);
}

uint64_t collecting_end(void)
{
	uint64_t mask = control_begin_change();
	uint64_t ticks = clock_checked_ticks();

	collection_close();
	control_end_change(mask);
	if (watcher && !(process.modes & MODE_MEMORY))
		watcher->listen(NULL);
	return ticks;
}
