/*
 * System calls without libc. The program may have replaced libc's wrappers, which also set errno
 * and can be cancellation points. Each returns a negative errno value on failure.
 */
#ifndef CTRACE_KERNEL_H
#define CTRACE_KERNEL_H

#include <poll.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>

#include "runtime/machine/machine.h"

#define KERNEL_ARGUMENTS(number, a, b, c, d, e, f, ...)                                            \
	number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f)

/* kernel_call(SYS_close, fd) */
#define kernel_call(...) machine_system_call(KERNEL_ARGUMENTS(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0))

/* Readable and writable. Returns NULL on failure. */
void *kernel_map(size_t bytes, int flags, int fd);

/* Returns zeroed memory, or NULL. */
void *kernel_allocate(size_t bytes);
void kernel_free(void *memory, size_t bytes);

/* Puts zeroed memory in a mapping's place. */
void kernel_replace(void *memory, size_t bytes);

/* Has a fork zero this private memory in the child. Returns false if the kernel will not. */
bool kernel_wipe_on_fork(void *memory, size_t bytes);

/* These two take an address that may be wild, and make a call that every sandbox allows. */

/* Whether an aligned address holds `value`. */
bool kernel_word_equals(uintptr_t address, uint32_t value);
bool kernel_is_readable(uintptr_t address);

/* For a word that other processes may share. The first sleeps while the word holds `value`. */
void kernel_wait(const uint32_t *word, uint32_t value, uint64_t timeout_ns);
void kernel_wake_all(const uint32_t *word);
void kernel_sleep(uint64_t duration_ns);

/* As openat(). A file that it creates is for its owner alone, whatever the umask. */
long kernel_open_private(long folder, const char *path, int flags);

/* Reads the start of a small file as a string. Returns its length. */
long kernel_read_text(const char *path, char *text, size_t room);

/* Writing beyond it would raise SIGXFSZ in the program. */
uint64_t kernel_file_size_limit(void);

/* Blocks every signal, and returns the mask to restore. */
uint64_t signals_mask(void);
void signals_restore(uint64_t mask);

/* The inode number of this process's, or 0. */
uint32_t kernel_pid_namespace(void);

bool kernel_thread_is_gone(uint32_t tid);

/* RLIM_INFINITY if there is none. */
uint64_t kernel_address_space_limit(void);

/* As poll() does for one descriptor. */
__attribute__((nonnull)) long kernel_poll(struct pollfd *wanted, int ms);

#endif
