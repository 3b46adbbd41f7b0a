#include "runtime/store/instructions.h"

#include "runtime/store/process.h"

static struct counted_module {
	long offset; /* from the thread pointer */
	uint32_t serial;
	bool detached;
} modules[MAX_COUNTED_MODULES];

static uint32_t module_count;

bool instructions_add_module(long offset)
{
	static uint32_t serials;
	uint32_t index = 0;

	while (index < module_count && !modules[index].detached)
		index++;
	if (index == MAX_COUNTED_MODULES)
		return false;
	modules[index] = (struct counted_module){ offset, ++serials, false };
	module_count += index == module_count;
	return true;
}

void instructions_remove_module(long offset)
{
	for (uint32_t i = 0; i < module_count; i++)
		modules[i].detached |= modules[i].offset == offset;
}

void instructions_catch_up(struct instructions_seen *seen, bool is_new_thread)
{
	process_lock();
	for (uint32_t i = 0; i < module_count; i++) {
		if (is_new_thread || seen->of[i].serial != modules[i].serial)
			seen->of[i] =
				(struct counters_seen){ modules[i].offset, 0, modules[i].serial };
		/* The loader may give an unloaded module's thread-local memory to any other. */
		if (modules[i].detached)
			seen->of[i].offset = 0;
	}
	seen->modules = module_count;
	process_unlock();
	if (is_new_thread)
		instructions_take(seen);
}
