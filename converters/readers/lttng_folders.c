#include "converters/readers/lttng_folders.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdbool.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "converters/core/trace_format.h"

#define METADATA_PACKET_MAGIC 0x75d11d57U

enum {
	JSON_SEQUENCE_MARK = 0x1e
};

struct metadata_packet {
	uint32_t magic;
	uint8_t uuid[16];
	uint32_t checksum, content_bits, packet_bits;
	uint8_t schemes[3], major, minor;
} TRACE_PACKED;

/* As LTTng's tracers write it. */
struct stream_packet {
	uint32_t magic;
	uint8_t uuid[16];
	uint32_t stream_class;
	uint64_t stream, begin_time, end_time, content_bits, packet_bits;
} TRACE_PACKED;

int lttng_folder_check(const char *folder, struct error *error)
{
	g_autofree char *path = g_build_filename(folder, TRACE_METADATA_FILE, NULL);
	struct metadata_packet start = { 0 };
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return error_set(error, errno, "cannot read %s", path);
	ssize_t size = read(fd, &start, sizeof start);

	close(fd);
	if (size <= 0)
		return error_set(
			error, 0,
			"%s is empty; LTTng writes it at 'lttng stop', 'rotate' or 'destroy'",
			path);
	if ((start.magic & 0xff) == JSON_SEQUENCE_MARK ||
	    (start.magic == METADATA_PACKET_MAGIC && start.major == 2))
		return error_set(error, 0,
				 "%s is in CTF 2, and Babeltrace 2.0 reads only CTF 1.8; record "
				 "with 'lttng create --trace-format=ctf-1.8'",
				 folder);
	return 0;
}

uint64_t lttng_folder_bytes(const char *folder)
{
	g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
	uint64_t bytes = 0;

	for (const char *name; listing && (name = g_dir_read_name(listing));) {
		g_autofree char *path = g_build_filename(folder, name, NULL);
		struct stat facts;

		if (stat(path, &facts) == 0 && S_ISREG(facts.st_mode))
			bytes += facts.st_size;
	}
	return bytes;
}

static off_t whole_packets(int fd, off_t size)
{
	off_t offset = 0;

	for (struct stream_packet packet;
	     pread(fd, &packet, sizeof packet, offset) == sizeof packet &&
	     packet.magic == TRACE_PACKET_MAGIC && packet.packet_bits / 8 >= sizeof packet &&
	     packet.packet_bits / 8 <= (uint64_t)(size - offset);)
		offset += (off_t)(packet.packet_bits / 8);
	return offset;
}

/* Returns whether the file was cut. */
static bool mend_file(const char *path, const char *mended, bool is_stream)
{
	struct stat facts;

	if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode))
		return false;
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	off_t left = is_stream ? whole_packets(fd, facts.st_size) : facts.st_size;
	bool is_cut = left < facts.st_size;

	if (is_cut) {
		int copy = open(mended, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

		for (ssize_t sent; left > 0 && (sent = sendfile(copy, fd, NULL, left)) > 0;)
			left -= sent;
		close(copy);
	} else {
		(void)!symlink(path, mended);
	}
	close(fd);
	return is_cut;
}

char *lttng_folder_mend(const char *folder)
{
	g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
	g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
	char *mended = listing ? g_dir_make_tmp("ctrace-XXXXXX", NULL) : NULL;
	bool any_cut = false;

	for (const char *name; mended && (name = g_dir_read_name(listing));) {
		g_autofree char *from = g_build_filename(absolute, name, NULL);
		g_autofree char *to = g_build_filename(mended, name, NULL);

		if (*name != '.')
			any_cut |= mend_file(from, to, strcmp(name, TRACE_METADATA_FILE) != 0);
	}
	if (mended && !any_cut)
		g_clear_pointer(&mended, lttng_folder_discard);
	return mended;
}

void lttng_folder_discard(char *mended)
{
	g_autoptr(GDir) listing = g_dir_open(mended, 0, NULL);

	for (const char *name; listing && (name = g_dir_read_name(listing));) {
		g_autofree char *path = g_build_filename(mended, name, NULL);

		unlink(path);
	}
	rmdir(mended);
	g_free(mended);
}
