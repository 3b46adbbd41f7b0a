/*
 * Shared memory through which a process that cannot be recorded tells `record` why.
 *
 * Its address is passed down in the soft limit RLIMIT_LOCKS, which Linux no longer enforces. Unlike
 * a variable or a descriptor, a limit survives a cleared environment, setuid and chroot.
 */
#ifndef CTRACE_ERROR_SHM_H
#define CTRACE_ERROR_SHM_H

#include <stdint.h>
#include <sys/resource.h>
#include <sys/shm.h>

#include "runtime/sys/kernel.h"

/* An address is this tag, three random bytes (since ids are reused), and the segment's id. */
#define ERROR_SHM_TAG 0x43ULL
#define ERROR_SHM_TAG_SHIFT 56
#define ERROR_SHM_MODE 0666

struct error_shm {
	uint64_t address;
	uint8_t lost[32]; /* a flag for each bit of enum trace_loss */
};

/* Returns false unless this process runs under `record`. Inline, for the module constructor. */
static inline __attribute__((always_inline)) bool error_shm_report(uint32_t loss)
{
	struct rlimit limit;
	struct shmid_ds segment;

	limit.rlim_cur = 0;
	segment.shm_perm.mode = 0;
	kernel_call(SYS_prlimit64, 0, RLIMIT_LOCKS, NULL, &limit);

	int id = (int)limit.rlim_cur;

	if (limit.rlim_cur >> ERROR_SHM_TAG_SHIFT != ERROR_SHM_TAG)
		return false;
	/* A set-user-ID program must write only where its caller could. */
	kernel_call(SYS_shmctl, id, IPC_STAT, &segment);
	if ((segment.shm_perm.mode & 0777) != ERROR_SHM_MODE)
		return false;

	long mapping = kernel_call(SYS_shmat, id);
	struct error_shm *shm = (struct error_shm *)mapping;
	bool is_ours = mapping > 0 && shm->address == limit.rlim_cur;

	for (unsigned bit = 0; is_ours && bit < sizeof shm->lost; bit++)
		if (loss >> bit & 1)
			shm->lost[bit] = 1;
	if (mapping > 0)
		kernel_call(SYS_shmdt, shm);
	return is_ours;
}

#endif
