#include "helpers/writer/stream_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/session/packet.h"
#include "runtime/session/recording.h"
#include "runtime/session/room.h"

enum {
	NAME_BYTES = 32
};

static const char *name_of(char name[NAME_BYTES], const char *prefix, uint32_t number)
{
	snprintf(name, NAME_BYTES, "%s%u", prefix, number);
	return name;
}

int numbered_file_open(const char *prefix, uint32_t number, int flags)
{
	char name[NAME_BYTES];

	return open(name_of(name, prefix, number), flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC,
		    0600);
}

/* After a short write, the next one tells the cause. */
static bool put(int fd, const void *bytes, size_t size, uint64_t offset)
{
	for (size_t done = 0; done < size;) {
		ssize_t written =
			pwrite(fd, (const char *)bytes + done, size - done, (off_t)(offset + done));

		if (written <= 0)
			return false;
		done += written;
	}
	return true;
}

#define PUT_FIELD(file, field)                                                                     \
	put((file)->fd, (const char *)&(file)->last + offsetof(struct trace_packet, field),        \
	    sizeof(file)->last.field, (file)->offset + offsetof(struct trace_packet, field))

/* A reader must never find the length before the records, nor the state before the checksum. */
static bool publish(const struct stream_file *file)
{
	return put(file->fd, packet_progress_word(&file->last), sizeof(packet_word),
		   file->offset + offsetof(struct trace_packet, content_bits));
}

static bool seal(struct stream_file *file, enum trace_packet_state state)
{
	file->last.state = state;
	return PUT_FIELD(file, checksum) && PUT_FIELD(file, state);
}

static const char *part_name(char name[NAME_BYTES], const struct stream_file *file)
{
	char first[NAME_BYTES];

	return spool_part_path(name, NAME_BYTES, name_of(first, TRACE_STREAM_PREFIX, file->number),
			       file->part);
}

static bool open_part(struct stream_file *file, int flags)
{
	char name[NAME_BYTES];

	file->fd = open(part_name(name, file), O_RDWR | O_NOFOLLOW | O_NONBLOCK | flags, 0600);
	return file->fd >= 0;
}

static bool take_lock(struct stream_file *file)
{
	flock(file->fd, LOCK_SH | LOCK_NB);

	void *lock = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, file->fd, 0);

	file->lock = lock == MAP_FAILED ? NULL : lock;
	return file->lock;
}

static bool create(struct stream_file *file, struct trace_status *status)
{
	do
		file->number = __atomic_fetch_add(&status->streams_claimed, 1, __ATOMIC_RELAXED);
	while (!open_part(file, O_CREAT | O_EXCL) && errno == EEXIST);
	return file->fd >= 0 && take_lock(file);
}

static bool reopen(struct stream_file *file)
{
	if (file->fd <= 0 && !open_part(file, 0))
		return false;
	errno = ESTALE;
	return lseek(file->fd, 0, SEEK_END) == (off_t)stream_file_bytes(file);
}

/* Writes it as an empty packet. The rest of an open one is a hole, which costs nothing yet. */
static bool place(int fd, struct trace_packet *packet, uint64_t offset)
{
	struct trace_packet header = *packet;
	size_t content = header.content_bits / 8, bytes = roundup(content, MACHINE_PAGE_BYTES);

	memset((char *)packet + content, 0, bytes - content);
	packet_publish(packet, sizeof *packet, 0);

	bool is_placed = put(fd, packet, bytes, offset) &&
			 (bytes == header.packet_bits / 8 ||
			  ftruncate(fd, (off_t)(offset + header.packet_bits / 8)) == 0);

	*packet = header;
	return is_placed;
}

static enum trace_loss take_back(struct stream_file *file, bool is_new)
{
	enum trace_loss loss = loss_of_errno(errno);
	char name[NAME_BYTES];

	if (is_new && file->fd > 0)
		unlink(part_name(name, file));
	if (is_new)
		stream_file_unlock(file);
	else
		(void)!ftruncate(file->fd, (off_t)stream_file_bytes(file));
	return loss;
}

enum trace_loss stream_file_add_packet(struct stream_file *file, struct output *output,
				       struct trace_packet *packet)
{
	bool is_first = !file->lock, begins_part = !is_first && output->session;
	struct stream_file next = { .number = file->number,
				    .part = file->part + 1,
				    .counter_bytes = file->counter_bytes };
	struct stream_file *to = begins_part ? &next : file;
	uint64_t offset = stream_file_bytes(to), bytes = packet->packet_bits / 8;

	if (!is_first && !reopen(file))
		return loss_of_errno(errno);
	if (!room_claim(output->status, bytes, output->settings.max_size))
		return LOSS_MAX_SIZE;

	bool has_file = begins_part ? open_part(to, O_CREAT | O_EXCL) && take_lock(to)
				    : !is_first || create(file, output->status);

	packet->stream = file->number;
	packet->sequence = is_first ? 0 : file->last.sequence + 1;
	packet->state = PACKET_OPEN;
	packet->checksum = 0;
	if (!has_file || !place(to->fd, packet, offset) ||
	    (!is_first && !seal(file, PACKET_CONTINUED))) {
		room_return(output->status, bytes);
		return take_back(to, is_first || begins_part);
	}
	if (begins_part) {
		stream_file_unlock(file);
		*file = next;
	}
	file->offset = offset;
	file->last = *packet;
	file->last.checksum = trace_packet_checksum(packet);

	enum trace_loss loss = publish(file) ? 0 : loss_of_errno(errno);

	if (is_first)
		__atomic_fetch_add(&output->status->streams_created, 1, __ATOMIC_RELAXED);
	return loss;
}

enum trace_loss stream_file_extend_packet(struct stream_file *file,
					  const struct trace_packet *packet)
{
	size_t done = file->last.content_bits / 8;

	if (!reopen(file) || !put(file->fd, (const char *)packet + done,
				  packet->content_bits / 8 - done, file->offset + done))
		return loss_of_errno(errno);
	file->last.content_bits = packet->content_bits;
	file->last.calls = packet->calls;
	file->last.checksum = trace_packet_checksum(packet);
	return publish(file) ? 0 : loss_of_errno(errno);
}

enum trace_loss stream_file_save_counters(struct stream_file *file, struct output *output,
					  const uint64_t *values, uint32_t count)
{
	const struct counter_file_header header = { COUNTER_FILE_MAGIC, count };
	uint64_t bytes = MAX(sizeof header + count * sizeof *values, file->counter_bytes);

	if (!room_claim(output->status, bytes - file->counter_bytes, output->settings.max_size))
		return LOSS_MAX_SIZE;
	file->counter_bytes = bytes;

	int fd = numbered_file_open(COUNTER_FILE_PREFIX, file->number, O_WRONLY | O_CREAT);
	bool is_saved = fd >= 0 && put(fd, values, count * sizeof *values, sizeof header) &&
			put(fd, &header, sizeof header, 0);
	enum trace_loss loss = is_saved ? 0 : loss_of_errno(errno);

	if (fd >= 0)
		close(fd);
	return loss;
}

enum trace_loss stream_file_end(struct stream_file *file, struct output *output,
				enum trace_packet_state state)
{
	uint64_t bytes = stream_file_bytes(file);

	if (!reopen(file))
		return loss_of_errno(errno);
	file->last.packet_bits = roundup(file->last.content_bits, MACHINE_PAGE_BYTES * 8);
	if (stream_file_bytes(file) < bytes && PUT_FIELD(file, packet_bits) &&
	    ftruncate(file->fd, (off_t)stream_file_bytes(file)) == 0)
		room_return(output->status, bytes - stream_file_bytes(file));
	return seal(file, state) ? 0 : loss_of_errno(errno);
}

void stream_file_rest(struct stream_file *file)
{
	if (file->fd > 0)
		close(file->fd);
	file->fd = 0;
}

void stream_file_unlock(struct stream_file *file)
{
	stream_file_rest(file);
	if (file->lock)
		munmap(file->lock, 1);
	*file = (struct stream_file){ 0 };
}

uint64_t numbered_file_delete(const char *prefix, uint32_t number)
{
	char name[NAME_BYTES];
	struct stat facts;

	return lstat(name_of(name, prefix, number), &facts) == 0 && unlink(name) == 0
		       ? facts.st_size
		       : 0;
}

void stream_file_delete(struct output *output, uint32_t number)
{
	/* Before the file goes, so that no reader finds one missing. */
	buffers_lose(&output->buffers, LOSS_OVERWRITTEN);
	output_update_status(output);
	__atomic_fetch_sub(&output->status->streams_created, 1, __ATOMIC_SEQ_CST);
	room_return(output->status, numbered_file_delete(TRACE_STREAM_PREFIX, number));
	room_return(output->status, numbered_file_delete(COUNTER_FILE_PREFIX, number));
}
