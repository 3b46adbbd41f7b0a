#include "common/format/writer_list.h"

#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "common/format/observer_format.h"

enum {
	MAX_WAIT_MS = 3000, /* a writer may have been stopped */
	/* The first to end may have begun before the request. */
	FLUSHES_AWAITED = 2,
};

bool writer_list_read(int fd, uint32_t index, struct writer_entry *entry)
{
	return pread(fd, entry, sizeof *entry, (off_t)(index * sizeof *entry)) == sizeof *entry;
}

bool writer_list_is_live(int fd, uint32_t index)
{
	struct flock lock = writer_entry_lock(index, F_RDLCK);

	return fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

static void await_flush(int fd, uint32_t index, uint32_t flushes_before, int *waited_ms)
{
	struct writer_entry entry;

	for (; *waited_ms < MAX_WAIT_MS && writer_list_is_live(fd, index) &&
	       writer_list_read(fd, index, &entry) &&
	       entry.flushes - flushes_before < FLUSHES_AWAITED;
	     ++*waited_ms)
		poll(NULL, 0, 1);
}

struct writers_found writer_list_flush(const char *folder)
{
	struct flock asking = observer_lock(WRITER_LIST_FLUSHING, F_RDLCK);
	struct writers_found found = { .flushed_ticks = UINT64_MAX };
	struct writer_entry entry;
	char path[PATH_MAX];
	int waited_ms = 0;

	snprintf(path, sizeof path, "%s/" WRITER_LIST_FILE, folder);

	/* A lock is a request that needs no right to write. */
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

	if (fd < 0)
		return found;
	fcntl(fd, F_OFD_SETLK, &asking);
	for (uint32_t i = 0; writer_list_read(fd, i, &entry); i++) {
		await_flush(fd, i, entry.flushes, &waited_ms);

		bool is_live = writer_list_is_live(fd, i);

		if (!writer_list_read(fd, i, &entry))
			break;
		found.live[entry.state % WRITER_STATES] += is_live;
		if (is_live && entry.flushed_ticks < found.flushed_ticks)
			found.flushed_ticks = entry.flushed_ticks;
		/* A new writer may have taken the entry since. */
		found.has_lost_records |= entry.is_busy && !is_live && !writer_list_is_live(fd, i);
	}
	found.is_late = waited_ms >= MAX_WAIT_MS;
	close(fd);
	return found;
}
