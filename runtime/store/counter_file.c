#include "runtime/store/counter_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>

#include "runtime/session/observer.h"
#include "runtime/store/files.h"
#include "runtime/store/process.h"
#include "runtime/sys/kernel.h"

#define FROM_LIMIT(field)                                                                          \
	((long)offsetof(struct counter_memory, field) -                                            \
	 (long)offsetof(struct counter_memory, header.limit))

_Static_assert(FROM_LIMIT(counters) == CTRACE_COUNTERS_AT && FROM_LIMIT(trail) == CTRACE_TRAIL_AT &&
		       (!PROBE_IS_X86_64 || FROM_LIMIT(slots) == CTRACE_SLOTS_AT) &&
		       (int)MAX_COUNTERS == CTRACE_SLOTS,
	       "the probes rely on this layout");

enum {
	PAGE = MACHINE_PAGE_BYTES,
	MAPPED_BYTES = sizeof(struct counter_memory) - offsetof(struct counter_memory, header),
};

/* Writing also allocates the disk space: a store to a mapping without it raises SIGBUS. */
static bool append_page(struct counter_file *file, long fd)
{
	static const char zeros[PAGE];

	if (file->file_bytes + PAGE > kernel_file_size_limit() || !files_claim_room(PAGE, PAGE))
		return false;
	if (kernel_call(SYS_pwrite64, fd, zeros, PAGE, file->file_bytes) != PAGE) {
		files_return_room(PAGE);
		return false;
	}
	file->file_bytes += PAGE;
	return true;
}

static bool reaches(const struct counter_file *file, uint32_t counter)
{
	return sizeof(struct counter_header) + counter * sizeof(uint64_t) < file->file_bytes;
}

static bool grow_to(struct counter_file *file, long fd, uint32_t counter)
{
	while (!reaches(file, counter))
		if (!append_page(file, fd))
			return false;
	return true;
}

static bool reserve_memory(struct counter_file *file)
{
	struct counter_memory *memory =
		kernel_map(sizeof *memory, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (!memory)
		return false;
	kernel_call(SYS_madvise, memory, sizeof *memory, MADV_NOHUGEPAGE);
	file->has_slots = PROBE_IS_X86_64 &&
			  kernel_wipe_on_fork(&memory->callback,
					      sizeof memory->callback_page + sizeof memory->slots);
	file->last_counter = CALIBRATION_COUNTER;
	/* Release: other threads clear the limit. */
	__atomic_store_n(&file->memory, memory, __ATOMIC_RELEASE);
	return true;
}

bool counter_file_begin(struct counter_file *file)
{
	if (file->file_bytes)
		return true;
	if (!file->memory && !reserve_memory(file))
		return false;

	struct counter_header *header = &file->memory->header;
	uint32_t *claimed = &process.recording.status->counter_files_claimed;

	file->number = __atomic_fetch_add(claimed, 1, __ATOMIC_RELAXED);

	long fd = files_open(COUNTER_FILE_PREFIX, file->number, O_CREAT | O_EXCL);

	if (fd < 0)
		return false;
	kernel_call(SYS_flock, fd, LOCK_SH | LOCK_NB);

	/* In a child, a probe that the fork has interrupted may yet add to any of the counters. */
	bool is_mapped = grow_to(file, fd, file->last_counter) &&
			 kernel_call(SYS_mmap, header, MAPPED_BYTES, PROT_READ | PROT_WRITE,
				     MAP_SHARED | MAP_FIXED, fd, 0) >= 0;

	kernel_call(SYS_close, fd);
	if (!is_mapped) {
		files_remove(COUNTER_FILE_PREFIX, file->number);
		counter_file_abandon(file);
		return false;
	}
	/* A fiber's first function may have the return address 0, whose key matches an empty slot.
	 */
	file->memory->slots[0] = UINT64_MAX;
	*header = (struct counter_header){ .magic = COUNTER_FILE_MAGIC, .stream = TRACE_NO_STREAM };
	observer_wake(&process.recording);
	return true;
}

bool counter_file_reach(struct counter_file *file, uint32_t counter)
{
	if (reaches(file, counter))
		return true;

	long fd = files_open(COUNTER_FILE_PREFIX, file->number, 0);

	if (fd >= 0) {
		grow_to(file, fd, counter);
		kernel_call(SYS_close, fd);
	}
	return reaches(file, counter);
}

uint64_t counter_file_value(const struct counter_file *file, uint32_t counter)
{
	return reaches(file, counter) ? file->memory->counters[counter] : 0;
}

void counter_file_abandon(struct counter_file *file)
{
	if (!file->memory)
		return;
	kernel_replace(&file->memory->header, MAPPED_BYTES);
	file->file_bytes = 0;
	for (uint32_t counter = FIRST_COUNTER; counter <= file->last_counter; counter++)
		file->memory->arcs[counter].written = 0;
}

void slot_fill(struct counter_file *file, uint16_t slot, uint64_t key, uint32_t counter)
{
	file->memory->slots[slot] = key ^ counter;
	file->memory->filled[file->filled_count++] = (struct filled_slot){ slot, counter };
}

void slots_free(struct counter_file *file, const struct function_load *load)
{
	struct counter_memory *memory = file->memory;

	for (uint32_t i = file->filled_count; i--;) {
		if (load && memory->arcs[memory->filled[i].counter].site->load != load)
			continue;
		memory->slots[memory->filled[i].slot] = 0;
		memory->filled[i] = memory->filled[--file->filled_count];
	}
}
