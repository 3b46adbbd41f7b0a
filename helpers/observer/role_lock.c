#include "helpers/observer/role_lock.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "common/base/daemonize.h"
#include "common/format/clock.h"

static int lock(const struct post *post, int64_t role)
{
	struct flock wanted = observer_lock(role, F_WRLCK);

	return fcntl(post->meeting_place, F_OFD_SETLK, &wanted);
}

int post_take(struct post *post, const char *folder, int64_t role, struct error *error)
{
	int status = chdir(folder) ? -1 : open(TRACE_STATUS_FILE, O_RDWR);

	if (status < 0)
		return error_set(error, errno, "cannot observe %s", folder);
	post->status =
		mmap(NULL, sizeof *post->status, PROT_READ | PROT_WRITE, MAP_SHARED, status, 0);
	close(status);
	post->meeting_place =
		post->status == MAP_FAILED ? -1 : open(OBSERVER_FILE, O_RDWR | O_NOFOLLOW);
	if (post->meeting_place >= 0 && lock(post, role) == 0)
		return 1;
	return errno == EAGAIN ? 0 : error_set(error, errno, "cannot observe %s", folder);
}

void post_answer(const char *trouble)
{
	TEMP_FAILURE_RETRY(write(DAEMON_CHANNEL_FD, trouble, strlen(trouble) + 1));
	close(DAEMON_CHANNEL_FD);
}

bool post_is_deserted(const struct post *post)
{
	return lock(post, ROLE_WATCHED) == 0;
}

uint64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}
