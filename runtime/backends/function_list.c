#include "runtime/backends/function_list.h"

#include <errno.h>
#include <fcntl.h>

#include "runtime/backends/file_backend.h"
#include "runtime/backends/records.h"
#include "runtime/store/files.h"
#include "runtime/store/stream_file.h"
#include "runtime/sys/clock.h"
#include "runtime/sys/kernel.h"

/* Under a tight --max-size the room is for calls. */
enum {
	MIN_ROOM_PER_FUNCTION = 4096
};

static uint32_t hash_functions(struct body_span bodies)
{
	uint32_t hash = 1;

	for (const struct ctrace_body *body = bodies.first; body <= bodies.last; body++) {
		const struct ctrace_function *function = ctrace_follow(&body->function);

		if (function)
			hash = (hash * 31 + function->name_hash) * 31 + function->source_hash;
	}
	return hash;
}

/* One process lists a module for all. Where that cannot be told, listing it again does no harm. */
static bool is_first_to_claim(uint32_t hash)
{
	long fd = files_open(TRACE_LISTED_PREFIX, hash, O_CREAT | O_EXCL);

	if (fd >= 0)
		kernel_call(SYS_close, fd);
	return fd != -EEXIST;
}

void function_list_write(const struct ctrace_module *module)
{
	struct body_span bodies = modules_bodies_around(module->any_body);
	uint64_t count = bodies.last - bodies.first;
	uint64_t ticks = clock_ticks();
	struct stream stream = { 0 };
	uint32_t id = 0;

	if (count && count * MIN_ROOM_PER_FUNCTION + (1 << 20) > process.settings.max_size) {
		__atomic_fetch_or(&process.recording.status->modes, MODE_UNLISTED,
				  __ATOMIC_RELAXED);
		return;
	}
	if (!count || !is_first_to_claim(hash_functions(bodies)))
		return;
	file_backend_begin(&stream, &wipe_on_fork.image, ticks,
			   &(struct trace_mode){ process.modes, TRACE_NO_STREAM, 0 });
	for (const struct ctrace_body *body = bodies.first; body <= bodies.last; body++)
		if (body->function)
			records_function(&stream, ctrace_follow(&body->function), id++, ticks);
	stream_file_finish(&stream);
}
