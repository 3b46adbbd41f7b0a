#include "runtime/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/uio.h>
#include <time.h>

void *kernel_map(size_t bytes, int flags, int fd, uint64_t offset)
{
	long address = kernel_call(SYS_mmap, 0, bytes, PROT_READ | PROT_WRITE, flags, fd, offset);

	return address < 0 ? NULL : (void *)address;
}

void *kernel_allocate(size_t bytes)
{
	return kernel_map(bytes, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

void kernel_free(void *memory, size_t bytes)
{
	if (memory)
		kernel_call(SYS_munmap, memory, bytes);
}

size_t kernel_read_memory(void *to, uintptr_t from, size_t bytes)
{
	struct iovec local = { to, bytes };
	struct iovec remote = { (void *)from, bytes };
	/* Not the pid, which stands for the main thread and so is useless once that has ended. */
	long copied =
		kernel_call(SYS_process_vm_readv, kernel_call(SYS_gettid), &local, 1, &remote, 1);

	return MAX(copied, 0);
}

/* Requeueing no waiters does nothing but compare. */
static long compare_word(uintptr_t address, uint32_t value)
{
	static uint32_t unused;

	return kernel_call(SYS_futex, address, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, &unused, value);
}

bool kernel_word_equals(uintptr_t address, uint32_t value)
{
	return compare_word(address, value) >= 0;
}

bool kernel_is_readable(uintptr_t address)
{
	return compare_word(address, 0) != -EFAULT;
}

long kernel_read_text(const char *path, char *text, size_t room)
{
	long fd = kernel_call(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
	long length = fd < 0 ? fd : kernel_call(SYS_read, fd, text, room - 1);

	if (fd >= 0)
		kernel_call(SYS_close, fd);
	text[MAX(length, 0)] = 0;
	return length;
}

uint64_t kernel_file_size_limit(void)
{
	struct rlimit limit = { RLIM_INFINITY, RLIM_INFINITY };

	kernel_call(SYS_prlimit64, 0, RLIMIT_FSIZE, NULL, &limit);
	return limit.rlim_cur;
}

void kernel_pause_briefly(void)
{
	const struct timespec moment = { .tv_nsec = 1000 };

	kernel_call(SYS_nanosleep, &moment);
}

bool kernel_thread_is_gone(uint32_t tid)
{
	return kernel_call(SYS_tkill, tid, 0) == -ESRCH;
}

char *kernel_append_number(char *to, uint32_t number)
{
	if (number >= 10)
		to = kernel_append_number(to, number / 10);
	*to++ = (char)('0' + number % 10);
	*to = 0;
	return to;
}
