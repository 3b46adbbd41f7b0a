#include "runtime/sys/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>

#include "common/format/clock.h"

void *kernel_map(size_t bytes, int flags, int fd)
{
	long address = kernel_call(SYS_mmap, 0, bytes, PROT_READ | PROT_WRITE, flags, fd, 0);

	return address < 0 ? NULL : (void *)address;
}

void *kernel_allocate(size_t bytes)
{
	return kernel_map(bytes, MAP_PRIVATE | MAP_ANONYMOUS, -1);
}

void kernel_free(void *memory, size_t bytes)
{
	size_t skipped = (uintptr_t)memory % machine_page_bytes();

	if (memory)
		kernel_call(SYS_munmap, (char *)memory - skipped, skipped + bytes);
}

void kernel_replace(void *memory, size_t bytes)
{
	size_t skipped = (uintptr_t)memory % machine_page_bytes();

	kernel_call(SYS_mmap, (char *)memory - skipped, skipped + bytes, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
}

/* Emulators accept any advice, even one that does not exist, and ignore it. */
bool kernel_wipe_on_fork(void *memory, size_t bytes)
{
	return kernel_call(SYS_madvise, memory, bytes, MADV_WIPEONFORK) == 0 &&
	       kernel_call(SYS_madvise, memory, bytes, -1) != 0;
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
	long result = compare_word(address & -sizeof(uint32_t), 0);

	return result >= 0 || result == -EAGAIN;
}

void kernel_wait(const uint32_t *word, uint32_t value, uint64_t timeout_ns)
{
	const struct timespec timeout = { timeout_ns / NS_PER_SECOND, timeout_ns % NS_PER_SECOND };

	kernel_call(SYS_futex, word, FUTEX_WAIT, value, &timeout);
}

void kernel_wake_all(const uint32_t *word)
{
	kernel_call(SYS_futex, word, FUTEX_WAKE, INT32_MAX);
}

void kernel_sleep(uint64_t duration_ns)
{
	kernel_wait(&(uint32_t){ 0 }, 0, duration_ns);
}

long kernel_open_private(long folder, const char *path, int flags)
{
	long fd = kernel_call(SYS_openat, folder, path, flags | O_CLOEXEC, S_IRUSR | S_IWUSR);

	if (fd >= 0 && flags & O_CREAT)
		kernel_call(SYS_fchmod, fd, S_IRUSR | S_IWUSR);
	return fd;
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

static uint64_t limit_of(int resource)
{
	struct rlimit limit = { RLIM_INFINITY, RLIM_INFINITY };

	kernel_call(SYS_prlimit64, 0, resource, NULL, &limit);
	return limit.rlim_cur;
}

uint64_t kernel_file_size_limit(void)
{
	return limit_of(RLIMIT_FSIZE);
}

uint64_t kernel_address_space_limit(void)
{
	return limit_of(RLIMIT_AS);
}

long kernel_poll(struct pollfd *wanted, int ms)
{
	struct timespec patience = { ms / 1000, ms % 1000 * 1000000L };

	return kernel_call(SYS_ppoll, wanted, 1, &patience);
}

uint32_t kernel_pid_namespace(void)
{
	struct stat facts = { 0 };

	kernel_call(SYS_newfstatat, AT_FDCWD, "/proc/self/ns/pid", &facts);
	return facts.st_ino;
}

bool kernel_thread_is_gone(uint32_t tid)
{
	return kernel_call(SYS_tkill, tid, 0) == -ESRCH;
}

uint64_t signals_mask(void)
{
	const uint64_t all = UINT64_MAX;
	uint64_t mask = 0;

	kernel_call(SYS_rt_sigprocmask, SIG_SETMASK, &all, &mask, sizeof mask);
	return mask;
}

void signals_restore(uint64_t mask)
{
	kernel_call(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
}
