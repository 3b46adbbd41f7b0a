#include "runtime/control/collection.h"

#include <errno.h>

#include "common/format/clock.h"
#include "runtime/control/attach.h"
#include "runtime/control/start.h"
#include "runtime/hooks/slow_path.h"

int collection_begin(const struct collector *collector)
{
	runtime_start(0, NULL);

	const struct heap_watcher *watcher = collector->heap ? runtime_heap_watcher() : NULL;

	if (collector->heap && !watcher)
		return -ENOTSUP;

	uint64_t mask = attach_begin_change();

	process.collections++;
	__atomic_store_n(&process.collector, collector, __ATOMIC_RELEASE);
	attach_end_change(mask);
	if (watcher)
		watcher->listen(handle_heap);
	return 0;
}

void collection_end(void)
{
	if (process.collector && process.collector->heap && !(process.modes & MODE_MEMORY))
		runtime_heap_watcher()->listen(NULL);

	uint64_t mask = attach_begin_change();

	__atomic_store_n(&process.collector, NULL, __ATOMIC_RELEASE);
	attach_end_change(mask);
}

void collection_probe_nothing(void)
{
	handle_instructions();
}

uint64_t collection_ticks_per_second(void)
{
	return process.recording.status ? process.recording.status->clock.ticks_per_second
					: NS_PER_SECOND;
}
