/* The allocator watcher's table of live blocks. Its addresses are never followed. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/time.h>

#include "runtime/memory/block_table.c" /* NOLINT(bugprone-suspicious-include): it is hidden */
#include "tests/unit/support/unit.h"

enum {
	THREADS = 4,
	OWNERS = THREADS + 1, /* with the signal handler */
	BLOCKS = 4096,
	STEPS = 1000000,
};

static bool is_out_of_memory;
static size_t mapped_bytes;

void *kernel_allocate(size_t bytes)
{
	__atomic_fetch_add(&mapped_bytes, bytes, __ATOMIC_RELAXED);

	void *memory = mmap(NULL, is_out_of_memory ? 0 : bytes, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	return memory == MAP_FAILED ? NULL : memory;
}

void kernel_free(void *memory, size_t bytes)
{
	munmap(memory, bytes);
}

static bool add(uintptr_t address)
{
	struct trace_block *block = block_table_add((void *)address);

	if (block)
		block->serial = address;
	return block;
}

static bool take(uintptr_t address)
{
	struct trace_block *block = block_table_find((void *)address);
	bool is_right = block && block->serial == address;

	if (block)
		block_table_remove(block);
	return is_right;
}

static void tells_apart_addresses_that_differ_in_any_bit(void)
{
	const uintptr_t base = 0x7f0000001000;

	for (int bit = 0; bit < 64; bit++)
		CU_ASSERT(add(base ^ (1UL << bit)));
	CU_ASSERT(!take(base));
	for (int bit = 0; bit < 64; bit++) {
		CU_ASSERT(take(base ^ (1UL << bit)));
		CU_ASSERT(!take(base ^ (1UL << bit)));
	}
}

static void null_is_no_empty_entry(void)
{
	CU_ASSERT(add(16) && take(16));
	CU_ASSERT_PTR_NULL(block_table_find(NULL));
}

static void entry_set_aside_leaves_its_address_free(void)
{
	struct trace_block *block = block_table_add((void *)0x5000);

	block->serial = 0x5000;
	block_table_set_aside(block);
	CU_ASSERT(!take(0x5000));
	CU_ASSERT(add(0x5000));
	CU_ASSERT_PTR_NOT_EQUAL(block_table_find((void *)0x5000), block);
	CU_ASSERT(take(0x5000));
	block_table_restore(block, (void *)0x5000);
	CU_ASSERT(take(0x5000));
}

static void reuses_entries(void)
{
	CU_ASSERT(add(0x9000) && take(0x9000));

	size_t before = mapped_bytes;
	bool is_right = true;

	for (uintptr_t i = 0; i < STEPS; i++)
		is_right &= add(0x9000 + i % 256) && take(0x9000 + i % 256);
	CU_ASSERT(is_right);
	CU_ASSERT_EQUAL(mapped_bytes, before);
}

static void survives_running_out_of_memory(void)
{
	const uintptr_t base = 0x300000000000;
	uintptr_t end = base + 16;

	CU_ASSERT(add(base));
	is_out_of_memory = true;
	CU_ASSERT(!add(0x400000000000));
	while (add(end))
		end += 16;
	is_out_of_memory = false;
	CU_ASSERT(!take(end));
	CU_ASSERT(add(end));
	for (uintptr_t address = base; address <= end; address += 16)
		CU_ASSERT_FATAL(take(address));
}

static struct owner {
	unsigned seed;
	unsigned faults;
	bool is_live[BLOCKS];
} owners[OWNERS];

/* The owners' blocks alternate, so that all of them compete for every list. */
static void toggle_a_block(struct owner *owner)
{
	size_t block = rand_r(&owner->seed) % BLOCKS;
	uintptr_t address = 0x555500000000 + (block * OWNERS + (owner - owners)) * 8;

	owner->faults += take(address) != owner->is_live[block];
	owner->is_live[block] = !owner->is_live[block] && add(address);
}

static void *churn(void *owner)
{
	for (int i = 0; i < STEPS; i++)
		toggle_a_block(owner);
	return NULL;
}

static void cut_in(int signal_number)
{
	static bool is_busy;

	(void)signal_number;
	if (__atomic_test_and_set(&is_busy, __ATOMIC_ACQUIRE))
		return;
	toggle_a_block(&owners[THREADS]);
	__atomic_clear(&is_busy, __ATOMIC_RELEASE);
}

static void threads_and_signals_share_lists(void)
{
	struct sigaction action = { .sa_handler = cut_in, .sa_flags = SA_RESTART };
	struct itimerval often = { .it_interval.tv_usec = 100, .it_value.tv_usec = 100 };
	pthread_t threads[THREADS];
	sigset_t alarm;

	sigemptyset(&alarm);
	sigaddset(&alarm, SIGALRM);
	sigaction(SIGALRM, &action, NULL);
	for (int i = 0; i < THREADS; i++) {
		owners[i].seed = i + 1;
		pthread_create(&threads[i], NULL, churn, &owners[i]);
	}
	/* The signal is for the threads that are at work. */
	pthread_sigmask(SIG_BLOCK, &alarm, NULL);
	setitimer(ITIMER_REAL, &often, NULL);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
	CU_ASSERT_NOT_EQUAL(owners[THREADS].seed, 0);
	for (int i = 0; i < OWNERS; i++)
		CU_ASSERT_EQUAL(owners[i].faults, 0);
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(tells_apart_addresses_that_differ_in_any_bit),
	UNIT_TEST(null_is_no_empty_entry),
	UNIT_TEST(entry_set_aside_leaves_its_address_free),
	UNIT_TEST(reuses_entries),
	UNIT_TEST(survives_running_out_of_memory),
	UNIT_TEST(threads_and_signals_share_lists),
	CU_TEST_INFO_NULL,
};
