#include "cli/record/recording_totals.h"

#include <fcntl.h>
#include <glib.h>
#include <sys/file.h>
#include <unistd.h>

#include "common/format/counter_format.h"
#include "converters/readers/ctf/folder.h"
#include "converters/summary/summary.h"
#include "runtime/machine/machine.h"

static bool read_header(int fd, off_t offset, off_t size, struct trace_packet *packet)
{
	return pread(fd, packet, sizeof *packet, offset) == sizeof *packet &&
	       packet->magic == TRACE_PACKET_MAGIC && packet->content_bits / 8 > sizeof *packet &&
	       packet->content_bits <= packet->packet_bits &&
	       packet->packet_bits % (MACHINE_PAGE_BYTES * 8) == 0 &&
	       packet->packet_bits / 8 <= size - offset;
}

static void count_stream(int fd, struct recording_totals *totals)
{
	off_t size = lseek(fd, 0, SEEK_END);
	struct trace_packet packet;

	for (off_t offset = 0; read_header(fd, offset, size, &packet);
	     offset += packet.packet_bits / 8) {
		totals->calls += packet.calls;
		/* Its writer holds a shared lock. */
		if (packet.state == PACKET_OPEN && flock(fd, LOCK_EX | LOCK_NB))
			totals->still_written = true;
	}
	totals->bytes += size;
	totals->streams += size > 0;
}

static void count_summary(const char *folder, struct summary_key key,
			  struct recording_totals *totals)
{
	struct summary summary;
	struct error ignored;

	summary_load(&summary, folder, key, &ignored);
	for (uint32_t i = 0; i < summary.paths.count; i++)
		totals->calls += summary.paths.all[i].sums[SUM_TIMED_CALLS] +
				 summary.paths.all[i].sums[SUM_COUNTED_CALLS];
	for (uint32_t i = 0; i < summary.bookmark_count; i++)
		totals->still_written |= !summary.bookmarks[i].is_done;
	totals->bytes += summary.file_bytes;
	summary_clear(&summary);
}

struct recording_totals recording_count(const char *folder)
{
	g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
	uint64_t counter_bytes = folder_numbered_bytes(folder, COUNTER_FILE_PREFIX);
	struct recording_totals totals = { .bytes = counter_bytes +
						    folder_numbered_bytes(folder, KEPT_FILE_PREFIX),
					   .has_counted = counter_bytes > 0 };

	for (const char *name; entries && (name = g_dir_read_name(entries));) {
		g_autofree char *path = g_build_filename(folder, name, NULL);
		int fd = g_str_has_prefix(name, TRACE_STREAM_PREFIX)
				 ? open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW)
				 : -1;
		struct summary_key key;

		if (summary_parse_name(name, &key))
			count_summary(folder, key, &totals);
		if (fd < 0)
			continue;
		count_stream(fd, &totals);
		close(fd);
	}
	return totals;
}
