#include "cli/record/error_shm_owner.h"

#include <glib.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/session/error_shm.h"
#include "runtime/sys/proc.h"

struct error_shm *error_shm_open(void)
{
	int id = shmget(IPC_PRIVATE, sizeof(struct error_shm), ERROR_SHM_MODE);
	struct error_shm *box = shmat(id, NULL, 0);
	struct rlimit limit = { 0 };

	/* It stays reachable until `record` ends, however it ends. */
	shmctl(id, IPC_RMID, NULL);
	if ((intptr_t)box == -1)
		return NULL;
	box->address =
		ERROR_SHM_TAG << ERROR_SHM_TAG_SHIFT | (uint64_t)(g_random_int() >> 8) << 32 | id;
	getrlimit(RLIMIT_LOCKS, &limit);
	limit.rlim_cur = box->address;
	setrlimit(RLIMIT_LOCKS, &limit);
	return box;
}

uint32_t error_shm_losses(const struct error_shm *box)
{
	uint32_t losses = 0;

	for (unsigned bit = 0; box && bit < sizeof box->lost; bit++)
		losses |= (uint32_t)(box->lost[bit] != 0) << bit;
	return losses;
}

bool error_shm_has_users(const struct error_shm *box)
{
	g_autoptr(GDir) processes = box ? g_dir_open("/proc", 0, NULL) : NULL;

	for (const char *name; processes && (name = g_dir_read_name(processes));) {
		int pid = (int)strtol(name, NULL, 10);
		struct rlimit limit;

		if (pid && pid != getpid() && prlimit(pid, RLIMIT_LOCKS, NULL, &limit) == 0 &&
		    limit.rlim_cur == box->address && proc_stat_of(pid).state != 'Z')
			return true;
	}
	return false;
}
