#include "runtime/memory/watcher.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>

#include "runtime/memory/block_table.h"
#include "runtime/memory/symbols.h"

enum {
	SERIAL_BATCH = 64
};

_Thread_local struct watched_thread watched_thread __attribute__((tls_model("initial-exec")));
heap_listener *watcher_listener;
static void (*loss_listener)(void);

static bool tell(enum trace_record_type type, struct trace_block *block)
{
	/* Acquires whatever the listener prepared before it began to listen. */
	heap_listener *listener = __atomic_load_n(&watcher_listener, __ATOMIC_ACQUIRE);

	return listener && listener(type, block);
}

static void tell_loss(void)
{
	void (*listener)(void) = __atomic_load_n(&loss_listener, __ATOMIC_ACQUIRE);

	if (listener)
		listener();
}

/* Threads take serials by the batch, so that they seldom write to one cache line. */
static uint64_t new_serial(void)
{
	static uint64_t taken;
	/* Meanwhile the 0 makes a signal handler take a batch of its own. */
	uint64_t serial = __atomic_exchange_n(&watched_thread.next_serial, 0, __ATOMIC_RELAXED);

	if (serial % SERIAL_BATCH == 0)
		serial = __atomic_fetch_add(&taken, SERIAL_BATCH, __ATOMIC_RELAXED);
	__atomic_store_n(&watched_thread.next_serial, serial + 1, __ATOMIC_RELAXED);
	return serial;
}

void watcher_retire(struct trace_block *block)
{
	struct trace_block freed = *block;

	/* First, in case a signal handler jumps out of the listener. */
	block_table_remove(block);
	tell(RECORD_FREE, &freed);
}

void watcher_freeing(const void *address)
{
	struct trace_block *block = block_table_find(address);

	if (address == watched_thread.newest_block)
		watched_thread.newest_block = NULL;
	if (block)
		watcher_retire(block);
}

void *watcher_allocated(void *address, size_t bytes)
{
	if (!address || address == watched_thread.newest_block)
		return address;
	if (bytes == watched_thread.padded_bytes) {
		bytes = watched_thread.asked_bytes;
		watched_thread.padded_bytes = watched_thread.asked_bytes = 0;
	}

	/* A block that was here has gone some other way, such as jemalloc's dallocx(). */
	watcher_freeing(address);

	struct trace_block *block = block_table_add(address);

	if (block) {
		*block = (struct trace_block){ new_serial(), bytes };
		if (!tell(RECORD_ALLOCATE, block))
			block_table_remove(block);
	} else {
		tell_loss();
	}
	watched_thread.newest_block = address;
	return address;
}

/* Every sanitizer that has an allocator defines it. */
extern size_t __sanitizer_get_allocated_size(const void *address) __attribute__((weak));

/* A program without -fPIE that takes a function's address makes its PLT entry that address. */
static bool is_plt_entry(const void *function)
{
	Dl_info info;
	void *symbol = NULL;

	return dladdr1(function, &info, &symbol, RTLD_DL_SYMENT) && symbol &&
	       ((const ElfW(Sym) *)symbol)->st_shndx == SHN_UNDEF;
}

static bool may_lead_here(const char *name)
{
	void *function = dlsym(RTLD_DEFAULT, name);

	return symbol_is_ours(function) || is_plt_entry(function);
}

static bool sees_allocator(void)
{
	/* A sanitizer also serves strdup() and its like directly, so totals would be partial. */
	if (__sanitizer_get_allocated_size || !may_lead_here("malloc") || !may_lead_here("free"))
		return false;

	/* Only a call shows where a PLT entry leads. */
	watched_thread.has_freed_null = false;
	free(NULL);
	return watched_thread.has_freed_null;
}

static void set_listener(heap_listener *listener)
{
	__atomic_store_n(&watcher_listener, listener, __ATOMIC_RELEASE);
}

static void set_loss_listener(void (*listener)(void))
{
	__atomic_store_n(&loss_listener, listener, __ATOMIC_RELEASE);
}

EXPORTED const struct heap_watcher ctrace_heap_watcher = {
	.sees_allocator = sees_allocator,
	.listen = set_listener,
	.listen_for_loss = set_loss_listener,
};

/* AddressSanitizer refuses to run behind another library, but this one forwards everything. */
EXPORTED const char *__asan_default_options(void)
{
	return HEAP_ASAN_OPTION;
}
