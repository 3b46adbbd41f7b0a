#include "runtime/store/readable.h"

#include "runtime/store/process.h"
#include "runtime/sys/kernel.h"

enum {
	SLOT_BITS = 12,
	THREAD_HEAP_BYTES = 64 << 20, /* which is also their alignment */
	MAX_HEAP_HEADER_BYTES = 64,
};

/* How glibc begins the heaps of threads. An arena lies in its first, which is never unmapped. */
struct thread_heap {
	uintptr_t arena;
	uintptr_t previous;
	size_t bytes;
	size_t accessible_bytes;
};

enum page_fact {
	IS_READABLE = 1,
	BEGINS_ARENA,
	BEGINS_NO_ARENA,
};

/* Threads and handlers share it freely, since each slot is one word. */
static uint64_t facts[1 << SLOT_BITS];

#define SCRAMBLER 0x9e3779b97f4a7c15

static uint64_t *slot_of(uintptr_t page, enum page_fact fact)
{
	return &facts[(page + fact) * SCRAMBLER >> (64 - SLOT_BITS)];
}

/* The stamp changes when a module comes or goes, and after a pause. */
static uint64_t word_for(uintptr_t page, enum page_fact fact)
{
	return (page + fact) ^ process_stamp() * SCRAMBLER;
}

static bool is_known(uintptr_t page, enum page_fact fact)
{
	return __atomic_load_n(slot_of(page, fact), __ATOMIC_RELAXED) == word_for(page, fact);
}

static void learn(uintptr_t page, enum page_fact fact)
{
	__atomic_store_n(slot_of(page, fact), word_for(page, fact), __ATOMIC_RELAXED);
}

static bool is_in_heap(uintptr_t address)
{
	const struct process_facts *own = &process.facts;
	uintptr_t heap = address & -THREAD_HEAP_BYTES;

	if (own->heap_start && own->heap_end_at && address >= own->heap_start &&
	    address < *(const volatile uintptr_t *)own->heap_end_at)
		return true;
	return is_known(heap, BEGINS_ARENA) &&
	       address - heap < ((const volatile struct thread_heap *)heap)->bytes;
}

bool readable_is_known(const struct surroundings *surroundings, uintptr_t address)
{
	if (process.may_protect_pages)
		return false;
	if (address - surroundings->stack_start < surroundings->stack_bytes)
		return true;
	return is_known(address & -MACHINE_PAGE_BYTES, IS_READABLE) &&
	       (module_holds(surroundings->modules[0], address) || is_in_heap(address) ||
		module_holds(surroundings->modules[1], address));
}

static bool begins_arena(uintptr_t address)
{
	const volatile struct thread_heap *heap = (const struct thread_heap *)address;

	return kernel_is_readable(address) && heap->arena - address >= sizeof *heap &&
	       heap->arena - address <= MAX_HEAP_HEADER_BYTES && !heap->previous && heap->bytes &&
	       heap->bytes % MACHINE_PAGE_BYTES == 0 && heap->bytes <= heap->accessible_bytes &&
	       heap->accessible_bytes <= THREAD_HEAP_BYTES;
}

bool readable_ask_kernel(uintptr_t address)
{
	uintptr_t page = address & -MACHINE_PAGE_BYTES, heap = address & -THREAD_HEAP_BYTES;

	if (!kernel_is_readable(address))
		return false;
	learn(page, IS_READABLE);
	if (!is_known(heap, BEGINS_ARENA) && !is_known(heap, BEGINS_NO_ARENA))
		learn(heap, begins_arena(heap) ? BEGINS_ARENA : BEGINS_NO_ARENA);
	return true;
}
