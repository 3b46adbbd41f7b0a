/* Stands in for the recorder: prints whether the allocator is seen, and the watcher's events. */
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

#include "runtime/session/heap.h"

static const struct heap_watcher *watcher;

static bool print_event(enum trace_record_type type, struct trace_block *block)
{
	char text[32];
	int length = snprintf(text, sizeof text, "%c%zu ", type == RECORD_ALLOCATE ? '+' : '-',
			      (size_t)block->bytes);

	return write(STDOUT_FILENO, text, length) == length;
}

void watch(bool on)
{
	if (!watcher)
		watcher = dlsym(RTLD_DEFAULT, HEAP_WATCHER_SYMBOL);
	if (watcher && watcher->sees_allocator())
		watcher->listen(on ? print_event : NULL);
	else if (on)
		fputs(watcher ? "unseen " : "absent ", stdout);
}
