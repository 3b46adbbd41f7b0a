#include "helpers/writer/last_streams.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/param.h>
#include <unistd.h>

#include "common/format/record.h"

enum {
	HEAD_BYTES = 16 << 10 /* holds a stream's process, mode and thread */
};

void last_streams_keep(struct last_streams *last, struct stream_file *file)
{
	stream_file_rest(file);
	last->ended[last->count++] = *file;
	*file = (struct stream_file){ 0 };
}

static uint64_t bytes_kept(const struct last_streams *last)
{
	uint64_t bytes = 0;

	for (uint32_t i = 0; i < last->count; i++)
		bytes += stream_file_bytes(&last->ended[i]);
	return bytes;
}

void last_streams_make_room(struct last_streams *last, struct output *output)
{
	const struct settings *settings = &output->settings;

	while (last->count == LAST_STREAMS ||
	       (last->count > 1 &&
		bytes_kept(last) + settings_last_share(settings) > settings->last_size)) {
		stream_file_delete(output, last->ended[0].number);
		stream_file_unlock(&last->ended[0]);
		memmove(last->ended, last->ended + 1, --last->count * sizeof *last->ended);
	}
}

static struct record_cursor records_of(const struct trace_packet *packet, size_t bytes)
{
	return (struct record_cursor){ (const uint8_t *)(packet + 1),
				       (const uint8_t *)packet + bytes, packet->begin_ticks };
}

void last_streams_link(const struct last_streams *last, struct trace_packet *packet)
{
	struct record_cursor cursor = records_of(packet, packet->content_bits / 8);
	struct record record;

	while (!record_read(&cursor, &record) && record.type != RECORD_THREAD) {
		if (record.type != RECORD_MODE || record.mode.previous_stream == TRACE_NO_STREAM)
			continue;

		struct trace_mode *mode = (struct trace_mode *)record.strings[0] - 1;

		mode->previous_stream =
			last->count ? last->ended[last->count - 1].number : TRACE_NO_STREAM;
		return;
	}
}

void last_streams_unlock(struct last_streams *last)
{
	while (last->count)
		stream_file_unlock(&last->ended[--last->count]);
}

/* Lists of functions must stay, and so must streams that were recorded without --last. */
static bool may_be_evicted(int fd)
{
	static union {
		struct trace_packet packet;
		char bytes[HEAD_BYTES];
	} head;
	ssize_t size = flock(fd, LOCK_EX | LOCK_NB) ? 0 : read(fd, &head, sizeof head);
	bool is_last = false;
	struct record record;

	if (size < (ssize_t)sizeof head.packet)
		return false;
	for (struct record_cursor cursor =
		     records_of(&head.packet, MIN((size_t)size, head.packet.content_bits / 8));
	     cursor.at < cursor.end && !record_read(&cursor, &record) &&
	     record.type != RECORD_THREAD;) {
		if (record.type == RECORD_FUNCTION)
			return false;
		is_last |= record.type == RECORD_MODE && record.mode.flags & MODE_LAST;
	}
	return is_last;
}

static int is_stream(const struct dirent *entry)
{
	return strncmp(entry->d_name, TRACE_STREAM_PREFIX, strlen(TRACE_STREAM_PREFIX)) == 0;
}

static bool evict(struct output *output, const struct dirent *entry)
{
	uint32_t number = strtoul(entry->d_name + strlen(TRACE_STREAM_PREFIX), NULL, 10);
	int fd = numbered_file_open(TRACE_STREAM_PREFIX, number, O_RDONLY);
	bool evicts = fd >= 0 && may_be_evicted(fd);

	if (evicts)
		stream_file_delete(output, number);
	if (fd >= 0)
		close(fd);
	return evicts;
}

/* It goes by the folder, since earlier writers' processes have ended too. */
bool last_streams_evict(struct output *output)
{
	static struct dirent **listed;
	static int count, next;

	for (bool is_fresh = false;; is_fresh = true) {
		while (next < count) {
			bool has_evicted = evict(output, listed[next]);

			free(listed[next++]);
			if (has_evicted)
				return true;
		}
		if (is_fresh)
			return false;
		free(listed);
		listed = NULL;
		count = scandir(".", &listed, is_stream, versionsort);
		next = 0;
	}
}
