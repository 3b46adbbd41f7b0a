#include "cli/recorded.h"

#include <fcntl.h>
#include <glib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/packet.h"

static bool read_header(int fd, off_t offset, off_t size, struct trace_packet *packet)
{
	return pread(fd, packet, sizeof *packet, offset) == sizeof *packet &&
	       packet->magic == TRACE_PACKET_MAGIC && packet->content_bits / 8 > sizeof *packet &&
	       packet->content_bits <= packet->packet_bits &&
	       packet->packet_bits % (MACHINE_PAGE_BYTES * 8) == 0 &&
	       packet->packet_bits / 8 <= size - offset;
}

/* Returns the file's new size. */
static off_t seal(int fd, off_t offset, size_t bytes, off_t size)
{
	struct trace_packet *packet =
		mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset);

	if (packet == MAP_FAILED)
		return size;
	packet_seal(packet, PACKET_LAST);

	off_t end = offset + (off_t)packet_shrink(packet);

	munmap(packet, bytes);
	return ftruncate(fd, end) == 0 ? end : size;
}

static void tidy_stream(int fd, struct recorded *recorded)
{
	/* A writer's mapping holds a shared lock. */
	bool abandoned = flock(fd, LOCK_EX | LOCK_NB) == 0;
	off_t size = lseek(fd, 0, SEEK_END);
	struct trace_packet packet;

	for (off_t offset = 0; read_header(fd, offset, size, &packet);
	     offset += packet.packet_bits / 8) {
		recorded->calls += packet.calls;
		if (packet.state == PACKET_OPEN && abandoned)
			size = seal(fd, offset, packet.packet_bits / 8, size);
		else if (packet.state == PACKET_OPEN)
			recorded->still_written = true;
	}
	recorded->bytes += size;
	recorded->streams += size > 0;
}

struct recorded recorded_tidy(const struct recording *recording)
{
	struct recorded recorded = { 0 };

	for (uint32_t number = 0; number < recording->status->streams_claimed; number++) {
		g_autofree char *path =
			g_strdup_printf("%s/" TRACE_STREAM_PREFIX "%u", recording->folder, number);
		int fd = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);

		if (fd >= 0) {
			tidy_stream(fd, &recorded);
			close(fd);
		}
	}
	return recorded;
}
