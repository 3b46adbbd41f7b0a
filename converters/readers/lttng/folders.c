#include "converters/readers/lttng/folders.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/format/trace_format.h"
#include "converters/io/dir_tree.h"
#include "converters/readers/ctf/folder.h"

#define METADATA_PACKET_MAGIC 0x75d11d57U

enum {
	JSON_SEQUENCE_MARK = 0x1e,
	METADATA_START_BYTES = 32 << 10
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

/* An index is big-endian: this, then an entry for each packet. */
struct index_header {
	uint32_t magic, major, minor, entry_bytes;
};

struct index_entry {
	uint64_t offset, packet_bits, content_bits, begin_time, end_time;
};

/* Babeltrace would wait for ever for the rest of a packet. */
static bool has_whole_packets(int fd)
{
	off_t size = lseek(fd, 0, SEEK_END), offset = 0;
	struct metadata_packet packet;

	while (pread(fd, &packet, sizeof packet, offset) == sizeof packet &&
	       packet.content_bits / 8 >= sizeof packet &&
	       packet.content_bits <= packet.packet_bits &&
	       packet.content_bits / 8 <= size - offset)
		offset += packet.packet_bits / 8;
	return offset >= size;
}

static bool is_ctf_2(const struct metadata_packet *start)
{
	return (start->magic & 0xff) == JSON_SEQUENCE_MARK ||
	       (start->magic == METADATA_PACKET_MAGIC && start->major == 2);
}

int lttng_folder_check(const char *folder, struct error *error)
{
	g_autofree char *path = g_build_filename(folder, TRACE_METADATA_FILE, NULL);
	struct metadata_packet start = { 0 };
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return error_set(error, errno, "cannot read %s", path);
	ssize_t size = read(fd, &start, sizeof start);
	bool is_whole = start.magic != METADATA_PACKET_MAGIC || has_whole_packets(fd);

	close(fd);
	if (size <= 0)
		return error_set(
			error, 0,
			"%s is empty; LTTng writes it at 'lttng stop', 'rotate' or 'destroy'",
			path);
	if (LATEST_MIP == 0 && is_ctf_2(&start))
		return error_set(
			error, 0,
			"%s is in CTF 2, which needs a ctrace built with Babeltrace 2.1 or "
			"later; or record with 'lttng create --trace-format=ctf-1.8'",
			folder);
	return is_whole ? 0 : error_set(error, 0, "%s is cut short or damaged", path);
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

static bool is_valid(const struct stream_packet *packet, uint64_t bytes_left, uint64_t time_before)
{
	const uint64_t latest = INT64_MAX / 4;

	/* Babeltrace repairs the end time of 0 that lttng-crash leaves. */
	return packet->magic == TRACE_PACKET_MAGIC && packet->packet_bits % 8 == 0 &&
	       packet->packet_bits / 8 <= bytes_left &&
	       packet->content_bits <= packet->packet_bits &&
	       packet->content_bits / 8 >= sizeof *packet && packet->begin_time >= time_before &&
	       packet->begin_time < latest && packet->end_time < latest &&
	       (packet->end_time >= packet->begin_time || !packet->end_time);
}

static bool index_agrees(FILE *index, uint32_t entry_bytes, off_t offset,
			 const struct stream_packet *packet)
{
	struct index_entry entry;

	return entry_bytes >= sizeof entry && fread(&entry, sizeof entry, 1, index) == 1 &&
	       fseek(index, (long)(entry_bytes - sizeof entry), SEEK_CUR) == 0 &&
	       be64toh(entry.offset) == (uint64_t)offset &&
	       be64toh(entry.packet_bits) == packet->packet_bits &&
	       be64toh(entry.begin_time) == packet->begin_time &&
	       be64toh(entry.end_time) == packet->end_time;
}

struct file_check {
	off_t size; /* -1 if it is no regular file */
	off_t valid_bytes;
	bool has_bad_index;
};

static struct file_check check_file(const char *folder, const char *name)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	g_autofree char *index_path = g_strdup_printf("%s/index/%s.idx", folder, name);
	struct stat facts;

	if (*name == '.' || stat(path, &facts) != 0 || !S_ISREG(facts.st_mode))
		return (struct file_check){ .size = -1, .valid_bytes = -1 };
	if (strcmp(name, TRACE_METADATA_FILE) == 0)
		return (struct file_check){ .size = facts.st_size, .valid_bytes = facts.st_size };
	struct file_check found = { .size = facts.st_size };
	struct index_header header = { 0 };
	struct stream_packet packet;
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	FILE *index = fopen(index_path, "re");

	found.has_bad_index = index && fread(&header, sizeof header, 1, index) != 1;
	for (uint64_t time = 0;
	     pread(fd, &packet, sizeof packet, found.valid_bytes) == sizeof packet &&
	     is_valid(&packet, found.size - found.valid_bytes, time);
	     time = packet.begin_time) {
		if (index && !found.has_bad_index)
			found.has_bad_index = !index_agrees(index, be32toh(header.entry_bytes),
							    found.valid_bytes, &packet);
		found.valid_bytes += (off_t)(packet.packet_bits / 8);
	}
	if (index) {
		found.has_bad_index |= getc(index) != EOF;
		fclose(index);
	}
	close(fd);
	return found;
}

static void copy_start(const char *from, const char *to, off_t bytes)
{
	int source = open(from, O_RDONLY | O_CLOEXEC);
	int copy = open(to, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

	for (ssize_t sent; bytes > 0 && (sent = sendfile(copy, source, NULL, bytes)) > 0;)
		bytes -= sent;
	close(copy);
	close(source);
}

static const char *find(const GString *text, const char *word)
{
	return memmem(text->str, text->len, word, strlen(word));
}

/*
 * Other tracers lay their packets out otherwise. So does Babeltrace, whose copy of a trace still
 * names LTTng as the tracer; it puts the sizes before the times, and its metadata in no packets.
 */
static bool is_lttngs(const char *folder)
{
	g_autoptr(GString) start = folder_read(folder, TRACE_METADATA_FILE, METADATA_START_BYTES);

	if (!start ||
	    !(find(start, "tracer_name = \"lttng-") || find(start, "\"tracer_name\": \"lttng-")))
		return false;

	const char *time = find(start, "timestamp_begin"), *size = find(start, "content_size");

	return *(const uint32_t *)start->str == METADATA_PACKET_MAGIC ||
	       (time && size && time < size);
}

char *lttng_folder_repair(const char *folder, bool *is_cut)
{
	g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
	g_autoptr(GDir) listing = is_lttngs(folder) ? g_dir_open(folder, 0, NULL) : NULL;
	bool has_bad_index = false;

	*is_cut = false;
	for (const char *name; listing && (name = g_dir_read_name(listing));) {
		struct file_check found = check_file(folder, name);

		*is_cut |= found.valid_bytes < found.size;
		has_bad_index |= found.has_bad_index;
	}
	char *repaired = *is_cut || has_bad_index ? g_dir_make_tmp("ctrace-XXXXXX", NULL) : NULL;

	if (repaired)
		g_dir_rewind(listing);
	for (const char *name; repaired && (name = g_dir_read_name(listing));) {
		g_autofree char *from = g_build_filename(absolute, name, NULL);
		g_autofree char *to = g_build_filename(repaired, name, NULL);
		struct file_check found = check_file(folder, name);

		if (found.valid_bytes < found.size)
			copy_start(from, to, found.valid_bytes);
		else if (found.size >= 0)
			(void)!symlink(from, to);
	}
	return repaired;
}

void lttng_folder_discard(char *repaired)
{
	dir_tree_remove(repaired);
	g_free(repaired);
}
