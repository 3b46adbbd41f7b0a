#include "runtime/store/counter_table.h"

#include <sys/mman.h>

#include "runtime/store/process.h"
#include "runtime/sys/kernel.h"

#define FROM_BLOCK(field)                                                                          \
	((long)offsetof(struct counter_memory, field) -                                            \
	 (long)offsetof(struct counter_memory, block))

_Static_assert(offsetof(struct counter_block, counters) == CTRACE_COUNTERS_AT &&
		       offsetof(struct counter_block, tid) == CTRACE_TID_AT &&
		       FROM_BLOCK(trail) == CTRACE_TRAIL_AT &&
		       FROM_BLOCK(slots) == CTRACE_SLOTS_AT && (int)MAX_COUNTERS == CTRACE_SLOTS,
	       "the probes rely on this layout");

static bool can_spare_addresses(size_t bytes)
{
	process_lock();

	bool can_spare = process.facts.spare_addresses >= bytes;

	process.facts.spare_addresses -= can_spare ? bytes : 0;
	process_unlock();
	return can_spare;
}

static bool reserve_memory(struct counter_table *table)
{
	/* MAP_STACK keeps huge pages out, with no further system call. */
	const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK;
	struct counter_memory *memory =
		can_spare_addresses(sizeof *memory) ? kernel_map(sizeof *memory, flags, -1) : NULL;

	if (!memory)
		return false;
	memory->block = &memory->stand_in.block;
	/* A fiber may begin with the return address 0, whose key matches an empty slot. */
	memory->slots[0] = UINT64_MAX;
	table->has_slots = PROBE_IS_X86_64 && !process.forks_go_unseen;
	table->last_counter = CALIBRATION_COUNTER;
	/* Release: other threads clear the limit. */
	__atomic_store_n(&table->memory, memory, __ATOMIC_RELEASE);
	return true;
}

static bool add_block(struct counter_table *table, struct channel *channel, int level)
{
	uint32_t units = counter_block_units(level);
	struct counter_block *block = channel_claim(channel, units, &units);

	if (!block)
		return false;
	for (size_t i = 0; i < (size_t)units * BUFFERS_UNIT_BYTES / sizeof(uint64_t); i++)
		((uint64_t *)block)[i] = 0;
	block->tid = table->capacity ? table->memory->block->tid : 0;
	table->memory->block = table->blocks[level] = block;
	table->capacity = counter_block_capacity(level);
	__atomic_store_n(&channel->shared->counter_blocks[level],
			 buffers_unit_of(&process.buffers, block), __ATOMIC_SEQ_CST);
	buffers_wake_writer(&process.buffers);
	return true;
}

/* For LTTng's events, the process itself samples its threads and sends their counts. */
static bool use_own_block(struct counter_table *table)
{
	struct counter_block *block = &table->memory->stand_in.block;

	for (uint32_t counter = 0; counter <= table->last_counter; counter++)
		block->counters[counter] = 0;
	table->blocks[COUNTER_LEVELS - 1] = block;
	table->capacity = MAX_COUNTERS;
	return true;
}

bool counter_table_reach(struct counter_table *table, struct channel *channel, uint32_t counter)
{
	int level = 0;

	if (counter < table->capacity)
		return true;
	if (!table->memory && !reserve_memory(table))
		return false;
	if (!process.writes_files)
		return use_own_block(table);
	/* In a child, a probe that the fork has interrupted may yet add to any of the counters. */
	while (level < COUNTER_LEVELS - 1 &&
	       counter_block_capacity(level) <= MAX(counter, table->last_counter))
		level++;
	return add_block(table, channel, level);
}

uint64_t counter_table_value(const struct counter_table *table, uint32_t counter)
{
	uint64_t value = 0;

	for (int level = 0; level < COUNTER_LEVELS; level++)
		if (table->blocks[level] && counter < counter_block_capacity(level))
			value += table->blocks[level]->counters[counter];
	return value;
}

void counter_table_cut_off(const struct counter_table *table)
{
	struct counter_memory *memory = __atomic_load_n(&table->memory, __ATOMIC_ACQUIRE);

	if (!memory)
		return;
	memory->stand_in.block.limit = 0;
	__atomic_store_n(&memory->block, &memory->stand_in.block, __ATOMIC_RELEASE);
}

void counter_table_abandon(struct counter_table *table)
{
	counter_table_cut_off(table);
	table->capacity = 0;
	for (int level = 0; level < COUNTER_LEVELS; level++)
		table->blocks[level] = NULL;
	for (uint32_t counter = FIRST_COUNTER; counter <= table->last_counter; counter++)
		table->memory->arcs[counter].written = 0;
}

void slot_fill(struct counter_table *table, uint16_t slot, uint64_t key, uint32_t counter)
{
	table->memory->slots[slot] = key ^ counter;
	table->memory->filled[table->filled_count++] = (struct filled_slot){ slot, counter };
}

void slots_free(struct counter_table *table, const struct function_load *load)
{
	struct counter_memory *memory = table->memory;

	for (uint32_t i = table->filled_count; i--;) {
		if (load && memory->arcs[memory->filled[i].counter].site->load != load)
			continue;
		memory->slots[memory->filled[i].slot] = 0;
		memory->filled[i] = memory->filled[--table->filled_count];
	}
}
