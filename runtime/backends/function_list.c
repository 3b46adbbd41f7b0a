#include "runtime/backends/function_list.h"

#include "runtime/backends/file_backend.h"
#include "runtime/backends/records.h"
#include "runtime/store/buffered_stream.h"
#include "runtime/sys/clock.h"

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
	return hash ? hash : 1;
}

/* One process lists a module for all. Where that cannot be told, listing it again does no harm. */
static bool is_first_to_claim(uint32_t hash)
{
	uint32_t *listed = process.buffers.header->listed;

	for (uint32_t i = 0; i < BUFFERS_LISTED_MODULES; i++) {
		uint32_t found = 0;

		if (__atomic_compare_exchange_n(&listed[i], &found, hash, false, __ATOMIC_RELAXED,
						__ATOMIC_RELAXED))
			return true;
		if (found == hash)
			return false;
	}
	return true;
}

void function_list_write(const struct ctrace_module *module)
{
	struct body_span bodies = modules_bodies_around(module->any_body);
	uint64_t count = bodies.last - bodies.first;
	uint64_t ticks = clock_ticks();
	uint32_t hash = hash_functions(bodies);
	struct channel channel = { .owner = wipe_on_fork.image.number };
	struct stream stream = { 0 };
	uint32_t id = 0;

	if (count && count * MIN_ROOM_PER_FUNCTION + (1 << 20) > process.settings.max_size) {
		__atomic_fetch_or(&process.buffers.header->modes, MODE_UNLISTED, __ATOMIC_RELAXED);
		return;
	}
	if (!count || !is_first_to_claim(hash))
		return;
	buffered_stream_begin(&stream, &channel, CONTROL_OF_ANY_STRETCH);
	file_backend_begin(&stream, &wipe_on_fork.image, ticks,
			   &(struct trace_mode){ process.modes, TRACE_NO_STREAM, 0 });
	for (const struct ctrace_body *body = bodies.first; body <= bodies.last; body++)
		if (body->function && !(body->flags & CTRACE_BODY_STUB))
			records_function(&stream, ctrace_follow(&body->function), id++, ticks);
	if (stream.packet)
		channel.shared->listed_hash = hash;
	buffered_stream_finish(&stream);
	channel_close(&channel);
}
