#include "helpers/writer/listing.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "common/format/observer_format.h"

/* Where the file system has no locks, nobody can hold one against us. */
static bool take(int fd, struct flock lock)
{
	return fcntl(fd, F_OFD_SETLK, &lock) == 0 || (errno != EAGAIN && errno != EACCES);
}

int listing_open(struct listing *listing, struct output *output, struct error *error)
{
	struct writer_entry other;

	listing->fd = open(WRITER_LIST_FILE, O_RDWR | O_NOFOLLOW);
	listing->observer_fd = open(OBSERVER_FILE, O_RDWR | O_NOFOLLOW);
	if (listing->fd < 0)
		return error_set(error, errno, "cannot open the recording's " WRITER_LIST_FILE);
	while (!take(listing->fd, writer_entry_lock(listing->index, F_WRLCK)))
		listing->index++;
	if (writer_list_read(listing->fd, listing->index, &other) && other.is_busy)
		__atomic_fetch_or(&output->status->losses, LOSS_WRITER_DIED, __ATOMIC_RELAXED);
	listing->is_only_writer = true;
	for (uint32_t i = 0; writer_list_read(listing->fd, i, &other); i++)
		listing->is_only_writer &= !other.is_busy || !writer_list_is_live(listing->fd, i);
	return 0;
}

bool listing_save(struct listing *listing)
{
	const struct writer_entry *entry = &listing->entry;

	/* The other observers must wait for the last records of a process that was killed. */
	if (entry->is_busy != listing->saved.is_busy)
		take(listing->observer_fd,
		     observer_lock(ROLE_WATCHED, entry->is_busy ? F_RDLCK : F_UNLCK));
	if (memcmp(entry, &listing->saved, sizeof *entry) != 0 &&
	    pwrite(listing->fd, entry, sizeof *entry, (off_t)(listing->index * sizeof *entry)) !=
		    sizeof *entry)
		return false;
	listing->saved = *entry;
	return true;
}

bool listing_is_asked_to_flush(const struct listing *listing)
{
	struct flock lock = observer_lock(WRITER_LIST_FLUSHING, F_WRLCK);

	return fcntl(listing->fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

bool listing_lock_joining(const struct listing *listing)
{
	return take(listing->fd, observer_lock(WRITER_LIST_JOINING, F_WRLCK));
}

void listing_unlock_joining(const struct listing *listing)
{
	take(listing->fd, observer_lock(WRITER_LIST_JOINING, F_UNLCK));
}
