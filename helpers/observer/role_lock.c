#include "helpers/observer/role_lock.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/process/daemonize.h"

static int try_lock(const struct role_lock *lock, int64_t role)
{
	struct flock wanted = observer_lock(role, F_WRLCK);

	return fcntl(lock->fd, F_OFD_SETLK, &wanted);
}

int role_lock_take(struct role_lock *lock, const char *folder, int64_t role, struct error *error)
{
	int status = chdir(folder) ? -1 : open(TRACE_STATUS_FILE, O_RDWR);

	if (status < 0)
		return error_set(error, errno, "cannot observe %s", folder);
	lock->status =
		mmap(NULL, sizeof *lock->status, PROT_READ | PROT_WRITE, MAP_SHARED, status, 0);
	close(status);
	lock->fd = lock->status == MAP_FAILED ? -1 : open(OBSERVER_FILE, O_RDWR | O_NOFOLLOW);
	if (lock->fd >= 0 && try_lock(lock, role) == 0)
		return 1;
	return errno == EAGAIN ? 0 : error_set(error, errno, "cannot observe %s", folder);
}

void report_startup(const char *failure)
{
	TEMP_FAILURE_RETRY(write(DAEMON_CHANNEL_FD, failure, strlen(failure) + 1));
	close(DAEMON_CHANNEL_FD);
}

bool role_lock_none_watched(const struct role_lock *lock)
{
	return try_lock(lock, ROLE_WATCHED) == 0;
}
