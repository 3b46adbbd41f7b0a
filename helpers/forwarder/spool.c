/* Finds the spool's recordings and their files, and sends each recording's status. */
#include <string.h>

#include "common/format/switch_file.h"
#include "common/format/writer_list.h"
#include "helpers/forwarder/forwarder.h"
#include "helpers/forwarder/packed_events.h"

struct spooled_recording {
	char *path;
	uint32_t number;
	int status_fd;
	struct trace_status *status;
	uint32_t streams_seen;
	uint32_t notes_sent;
	uint32_t losses_sent;
	uint32_t modules_seen;
	uint32_t switch_files_seen;
	struct clock_map clock;
	GPtrArray *streams;
	GPtrArray *switch_files;
};

struct status_message {
	struct trace_status status;
	struct trace_note
		notes[(FRAGMENT_BYTES - sizeof(struct trace_status)) / sizeof(struct trace_note)];
};

/* Returns NULL until its status file is there, and whole. */
static struct spooled_recording *open_recording(const char *path, uint32_t number)
{
	g_autofree char *status_path = g_build_filename(path, TRACE_STATUS_FILE, NULL);
	int fd = open(status_path, O_RDWR | O_CLOEXEC);
	struct trace_status header;
	void *status = MAP_FAILED;

	if (fd < 0)
		return NULL;
	if (read(fd, &header, sizeof header) == sizeof header &&
	    header.magic == TRACE_STATUS_MAGIC && clock_is_valid(&header.clock, 0))
		status = mmap(NULL, sizeof header, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (status == MAP_FAILED) {
		close(fd);
		return NULL;
	}
	struct spooled_recording *recording = g_new(struct spooled_recording, 1);

	*recording =
		(struct spooled_recording){ .path = g_strdup(path),
					    .number = number,
					    .status_fd = fd,
					    .status = status,
					    .clock.ticks_per_second = header.clock.ticks_per_second,
					    .streams = g_ptr_array_new(),
					    .switch_files = g_ptr_array_new() };
	return recording;
}

static void find_recordings(struct forwarder *forwarder)
{
	g_autoptr(GDir) folder = g_dir_open(forwarder->spool, 0, NULL);

	for (const char *name; folder && (name = g_dir_read_name(folder));) {
		/* A folder with a dot in its name is still being made, and will be renamed. */
		if (strchr(name, '.') || g_hash_table_contains(forwarder->recordings, name))
			continue;
		g_autofree char *path = g_build_filename(forwarder->spool, name, NULL);
		struct spooled_recording *recording =
			open_recording(path, g_hash_table_size(forwarder->recordings));

		if (recording)
			g_hash_table_insert(forwarder->recordings, g_strdup(name), recording);
		else if (forwarder->is_final)
			forwarder->shm->session_losses |= SESSION_DAMAGED;
	}
}

/* A reading that is torn, or from a writer in another time namespace, is left out. */
static void take_reading(struct clock_map *clock, const struct clock_reading *shared,
			 const struct forwarder *forwarder)
{
	struct clock_reading reading = *(const volatile struct clock_reading *)shared;

	if (reading.ticks && reading.check == reading.ticks + reading.ns &&
	    (uint64_t)reading.ns <= monotonic_ns())
		clock_map_add(clock, (struct clock_point){ reading.ticks,
							   reading.ns + forwarder->epoch_ns });
}

static void follow_clock(struct spooled_recording *recording, const struct forwarder *forwarder)
{
	take_reading(&recording->clock, &recording->status->first_reading, forwarder);
	take_reading(&recording->clock, &recording->status->latest_reading, forwarder);
}

/* Notes have only the status's clock. It is made right at the start, and now. */
static void fit_clock(const struct clock_map *map, struct trace_clock *clock)
{
	if (!map->count)
		return;

	struct clock_point first = map->points[0], last = map->points[map->count - 1];

	if (map->count > 1)
		clock->ticks_per_second = (unsigned __int128)(last.ticks - first.ticks) *
					  NS_PER_SECOND / (last.ns - first.ns);
	clock->epoch_ns = last.ns - (int64_t)clock_duration_ns(clock, last.ticks);
}

static void send_status(struct spooled_recording *recording, struct forwarder *forwarder)
{
	for (;;) {
		struct status_message message = { .status = *recording->status };
		ssize_t size = pread(recording->status_fd, message.notes, sizeof message.notes,
				     (off_t)(sizeof message.status +
					     recording->notes_sent * sizeof *message.notes));
		size_t notes = MAX(size, 0) / sizeof *message.notes;

		forwarder->shm->modules += message.status.modules - recording->modules_seen;
		recording->modules_seen = message.status.modules;
		if (!notes && message.status.losses == recording->losses_sent)
			return;
		fit_clock(&recording->clock, &message.status.clock);
		lttng_ust_tracepoint(ctrace_packed, status, forwarder->id, recording->number,
				     recording->notes_sent, (const uint64_t *)&message,
				     (sizeof message.status + notes * sizeof *message.notes) / 8);
		forwarder->shm->trace_losses |= message.status.losses;
		recording->notes_sent += notes;
		recording->losses_sent = message.status.losses;
	}
}

static void send_switches(struct spooled_recording *recording, struct forwarder *forwarder)
{
	GPtrArray *files = recording->switch_files;

	for (struct spooled_switches *file;
	     (file = spooled_switches_open(recording->path, recording->switch_files_seen,
					   forwarder));
	     recording->switch_files_seen++)
		g_ptr_array_add(files, file);
	if (forwarder->is_awaited && files->len)
		switch_files_await(recording->path);
	for (guint i = 0; i < files->len;)
		if (spooled_switches_send(files->pdata[i], forwarder))
			i++;
		else
			g_ptr_array_remove_index_fast(files, i);
}

static void send_recording(void *name, void *value, void *context)
{
	struct spooled_recording *recording = value;
	struct forwarder *forwarder = context;

	(void)name;
	if (forwarder->flushes_writers && writer_list_flush(recording->path).has_lost_records)
		recording->status->losses |= LOSS_WRITER_DIED;

	uint32_t claimed = __atomic_load_n(&recording->status->streams_claimed, __ATOMIC_ACQUIRE);

	forwarder->freed_bytes = 0;
	forwarder->has_unsent = false;
	follow_clock(recording, forwarder);
	/*
	 * The status goes first, so that a reader knows how a process ended when its streams end.
	 */
	send_status(recording, forwarder);
	send_switches(recording, forwarder);
	for (; recording->streams_seen < claimed; recording->streams_seen++) {
		char *path = g_strdup_printf("%s/" TRACE_STREAM_PREFIX "%u", recording->path,
					     recording->streams_seen);

		g_ptr_array_add(recording->streams,
				spooled_stream_new(forwarder, path, &recording->clock));
	}
	/* They stay in order, so that a thread's stream ends before its next one begins. */
	for (guint i = 0; i < recording->streams->len;) {
		follow_clock(recording, forwarder);
		if (spooled_stream_send(recording->streams->pdata[i], forwarder))
			i++;
		else
			g_ptr_array_remove_index(recording->streams, i);
	}
	if (forwarder->has_unsent) {
		__atomic_fetch_or(&recording->status->losses, LOSS_UNSENT, __ATOMIC_RELAXED);
		send_status(recording, forwarder);
	}
	/* A service may run for ever: for it, --max-size limits only what waits to be sent. */
	if (forwarder->shm->mode == SESSION_SHM_OWN_SESSION)
		__atomic_fetch_sub(&recording->status->stream_bytes,
				   MIN(forwarder->freed_bytes, recording->status->stream_bytes),
				   __ATOMIC_RELAXED);
}

void forwarder_tell_progress(const struct forwarder *forwarder)
{
	if (forwarder->shm->mode != SESSION_SHM_RECORD_EVENTS)
		lttng_ust_tracepoint(ctrace_packed, progress, forwarder);
}

void spool_send(struct forwarder *forwarder)
{
	find_recordings(forwarder);
	g_hash_table_foreach(forwarder->recordings, send_recording, forwarder);
}
