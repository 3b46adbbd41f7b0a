/*
 * A radix tree leads from an address to the list of its 256-byte region, so that neighbours in the
 * heap are neighbours here. Nothing is ever unlinked: an emptied entry waits for the region's next
 * block, which is what makes the lists safe to walk without a lock.
 */
#include "runtime/memory/block_table.h"

#include "runtime/sys/kernel.h"

enum {
	REGION_BITS = 8,
	LEVEL_BITS = 13,
	LEVELS = 3, /* cover 47 bits; higher addresses share lists with lower ones */
	LEVEL_SLOTS = 1 << LEVEL_BITS,
	BATCH_BYTES = 256 << 10,
};

/* In place of an address. */
enum {
	EMPTY,
	SET_ASIDE,
};

struct entry {
	struct trace_block block;
	uintptr_t address;
	struct entry *next;
};

struct batch {
	size_t taken;
	struct entry entries[BATCH_BYTES / sizeof(struct entry) - 1];
};

static void *root[LEVEL_SLOTS];
static void *newest_batch;

/* Replaces `seen` with zeroed memory, unless another thread is quicker. Returns what is there. */
static void *install(void **slot, void *seen, size_t bytes)
{
	void *fresh = kernel_allocate(bytes);

	if (!fresh || __atomic_compare_exchange_n(slot, &seen, fresh, false, __ATOMIC_ACQ_REL,
						  __ATOMIC_ACQUIRE))
		return fresh;
	kernel_free(fresh, bytes);
	return seen;
}

static struct entry *new_entry(void)
{
	struct batch *batch = __atomic_load_n(&newest_batch, __ATOMIC_ACQUIRE);

	do {
		size_t index =
			batch ? __atomic_fetch_add(&batch->taken, 1, __ATOMIC_RELAXED) : SIZE_MAX;

		if (index < sizeof batch->entries / sizeof *batch->entries)
			return &batch->entries[index];
		batch = install(&newest_batch, batch, sizeof *batch);
	} while (batch);
	return NULL;
}

static inline void **list_of(uintptr_t address, bool create)
{
	void **slots = root;

	for (int level = LEVELS - 1; level > 0; level--) {
		void **slot = &slots[(address >> (REGION_BITS + level * LEVEL_BITS)) % LEVEL_SLOTS];

		slots = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
		if (!slots && create)
			slots = install(slot, NULL, sizeof root);
		if (!slots)
			return NULL;
	}
	return &slots[(address >> REGION_BITS) % LEVEL_SLOTS];
}

struct trace_block *block_table_find(const void *address)
{
	void **list = (uintptr_t)address > SET_ASIDE ? list_of((uintptr_t)address, false) : NULL;

	if (!list)
		return NULL;
	/* Relaxed: whatever handed this thread the block has ordered its entry too. */
	for (struct entry *each = __atomic_load_n(list, __ATOMIC_ACQUIRE); each; each = each->next)
		if (__atomic_load_n(&each->address, __ATOMIC_RELAXED) == (uintptr_t)address)
			return &each->block;
	return NULL;
}

/* Acquires what the entry's last owner released in relabel(). */
static bool claim(struct entry *entry, uintptr_t address)
{
	uintptr_t seen = __atomic_load_n(&entry->address, __ATOMIC_RELAXED);

	return seen == EMPTY && __atomic_compare_exchange_n(&entry->address, &seen, address, false,
							    __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

struct trace_block *block_table_add(const void *address)
{
	void **list = list_of((uintptr_t)address, true);

	if (!list)
		return NULL;

	void *first = __atomic_load_n(list, __ATOMIC_ACQUIRE);

	for (struct entry *each = first; each; each = each->next)
		if (claim(each, (uintptr_t)address))
			return &each->block;

	struct entry *entry = new_entry();

	if (!entry)
		return NULL;
	entry->address = (uintptr_t)address;
	do
		entry->next = first;
	while (!__atomic_compare_exchange_n(list, &first, entry, true, __ATOMIC_ACQ_REL,
					    __ATOMIC_ACQUIRE));
	return &entry->block;
}

static void relabel(struct trace_block *block, uintptr_t address)
{
	__atomic_store_n(&((struct entry *)block)->address, address, __ATOMIC_RELEASE);
}

void block_table_remove(struct trace_block *block)
{
	relabel(block, EMPTY);
}

void block_table_set_aside(struct trace_block *block)
{
	relabel(block, SET_ASIDE);
}

void block_table_restore(struct trace_block *block, const void *address)
{
	relabel(block, (uintptr_t)address);
}
