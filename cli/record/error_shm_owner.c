#include "cli/record/error_shm_owner.h"

#include <glib.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/session/error_shm.h"
#include "runtime/sys/proc.h"

struct error_shm *error_shm_open(void)
{
	int id = shmget(IPC_PRIVATE, sizeof(struct error_shm), ERROR_SHM_MODE);
	struct error_shm *shm = shmat(id, NULL, 0);
	struct rlimit limit = { 0 };

	/* The kernel then removes the segment when `record` ends, even if it is killed. */
	shmctl(id, IPC_RMID, NULL);
	if ((intptr_t)shm == -1)
		return NULL;
	shm->address =
		ERROR_SHM_TAG << ERROR_SHM_TAG_SHIFT | (uint64_t)(g_random_int() >> 8) << 32 | id;
	getrlimit(RLIMIT_LOCKS, &limit);
	limit.rlim_cur = shm->address;
	setrlimit(RLIMIT_LOCKS, &limit);
	return shm;
}

uint32_t error_shm_losses(const struct error_shm *shm)
{
	uint32_t losses = 0;

	for (unsigned bit = 0; shm && bit < sizeof shm->lost; bit++)
		losses |= (uint32_t)(shm->lost[bit] != 0) << bit;
	return losses;
}

bool error_shm_has_users(const struct error_shm *shm)
{
	g_autoptr(GDir) processes = shm ? g_dir_open("/proc", 0, NULL) : NULL;

	for (const char *name; processes && (name = g_dir_read_name(processes));) {
		int pid = (int)strtol(name, NULL, 10);
		struct rlimit limit;

		if (pid && pid != getpid() && prlimit(pid, RLIMIT_LOCKS, NULL, &limit) == 0 &&
		    limit.rlim_cur == shm->address && proc_stat_of(pid).state != 'Z')
			return true;
	}
	return false;
}
