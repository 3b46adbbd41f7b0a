#include "runtime/store/files.h"

#include <fcntl.h>
#include <sys/param.h>

#include "runtime/store/process.h"
#include "runtime/sys/append.h"
#include "runtime/sys/kernel.h"

static long name_file(char path[PATH_MAX], const char *prefix, uint32_t number)
{
	char *end = append_text(append_text(path, process.recording.folder), "/");

	append_number(append_text(end, prefix), number);
	return recording_check_place(&process.recording);
}

long files_open(const char *prefix, uint32_t number, int flags)
{
	char path[PATH_MAX];
	long trouble = name_file(path, prefix, number);

	return trouble ? trouble : kernel_open_private(AT_FDCWD, path, flags | O_RDWR | O_NOFOLLOW);
}

long files_remove(const char *prefix, uint32_t number)
{
	char path[PATH_MAX];
	long trouble = name_file(path, prefix, number);

	return trouble ? trouble : kernel_call(SYS_unlinkat, AT_FDCWD, path, 0);
}

size_t files_claim_room(size_t needed, size_t wanted)
{
	uint64_t *taken = &process.recording.status->stream_bytes;
	uint64_t limit = process.settings.max_size / MACHINE_PAGE_BYTES * MACHINE_PAGE_BYTES;
	uint64_t before = __atomic_load_n(taken, __ATOMIC_RELAXED);
	size_t bytes;

	do {
		if (before + needed > limit)
			return 0;
		bytes = MIN(wanted, limit - before);
	} while (!__atomic_compare_exchange_n(taken, &before, before + bytes, true,
					      __ATOMIC_RELAXED, __ATOMIC_RELAXED));
	return bytes;
}

void files_return_room(size_t bytes)
{
	__atomic_fetch_sub(&process.recording.status->stream_bytes, bytes, __ATOMIC_RELAXED);
}
