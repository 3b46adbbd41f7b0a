#include "converters/readers/ctf/status.h"

#include "common/base/units.h"
#include "common/format/clock.h"
#include "converters/readers/ctf/stretches.h"

struct image {
	uint32_t pid;
	uint64_t begin_ticks;
	enum process_fate fate;
	int wait_status;
	uint64_t end_ticks;
	GHashTable *thread_names; /* by tid; may be NULL */
};

struct cpu_times {
	uint64_t utime_ns;
	uint64_t stime_ns;
};

/* What is kept only while the notes are read. */
struct note_tally {
	GHashTable *latest; /* image by process_key() */
	bool reaped;
	struct cpu_times of_exits;     /* of all processes that called exit() */
	struct cpu_times with_reaping; /* of those reaped, and of those that outlived them */
	struct cpu_times of_reaped;
};

static guint hash_image(const void *key)
{
	const struct image *image = key;

	return image->pid * 31 + image->begin_ticks;
}

static gboolean same_image(const void *left, const void *right)
{
	const struct image *a = left, *b = right;

	return a->pid == b->pid && a->begin_ticks == b->begin_ticks;
}

static void free_image(void *data)
{
	struct image *image = data;

	g_clear_pointer(&image->thread_names, g_hash_table_unref);
	g_free(image);
}

static void add_times(struct cpu_times *sum, const struct trace_note *note)
{
	sum->utime_ns += note->utime_ns;
	sum->stime_ns += note->stime_ns;
}

/* Includes the PID namespace, since processes in different namespaces may share a pid. */
static void *process_key(const struct trace_note *note)
{
	uint64_t pid_namespace = note->kind == NOTE_PROCESS_REAPED ? 0 : note->pid_namespace;

	return GSIZE_TO_POINTER(pid_namespace << 32 | note->pid);
}

static void begin_image(struct status *status, struct note_tally *tally,
			const struct trace_note *note)
{
	struct image key = { .pid = note->pid, .begin_ticks = note->ticks };

	if (g_hash_table_contains(status->images, &key))
		return;

	struct image *before = g_hash_table_lookup(tally->latest, process_key(note));
	struct image *image = g_memdup2(&key, sizeof key);

	if (before && before->fate == PROCESS_UNKNOWN) {
		before->fate = PROCESS_REPLACED;
		before->end_ticks = note->ticks;
	}
	g_hash_table_add(status->images, image);
	g_hash_table_insert(tally->latest, process_key(note), image);
}

static void end_image(struct image *image, enum process_fate fate, const struct trace_note *note)
{
	if (!image)
		return;
	if (image->fate == PROCESS_UNKNOWN)
		image->end_ticks = note->ticks;
	image->fate = fate;
	image->wait_status = fate == PROCESS_REAPED ? note->wait_status : 0;
}

static void name_thread(struct image *image, const struct trace_note *note)
{
	if (!image)
		return;
	if (!image->thread_names)
		image->thread_names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_hash_table_insert(image->thread_names, GUINT_TO_POINTER(note->tid),
			    g_strndup(note->name, sizeof note->name));
}

static bool take_note(struct status *status, struct note_tally *tally,
		      const struct trace_note *note)
{
	struct image *image = g_hash_table_lookup(tally->latest, process_key(note));

	if (!clock_is_valid(&status->header.clock, note->ticks))
		return false;
	switch (note->kind) {
	case NOTE_PROCESS_BEGIN:
		begin_image(status, tally, note);
		break;
	case NOTE_PROCESS_END:
		end_image(image, PROCESS_EXITED, note);
		add_times(&tally->of_exits, note);
		add_times(&tally->with_reaping, note);
		break;
	case NOTE_PROCESS_REAPED:
		end_image(image, PROCESS_REAPED, note);
		add_times(&tally->of_reaped, note);
		tally->with_reaping = tally->of_reaped;
		tally->reaped = true;
		break;
	case NOTE_THREAD_NAME:
		name_thread(image, note);
		break;
	case NOTE_STRETCH_END:
	case NOTE_STRETCH_BEGIN:
		/* Several writers may note one change. */
		if (status->switches->len % 2 == (note->kind == NOTE_STRETCH_BEGIN))
			g_array_append_val(status->switches, note->ticks);
		break;
	default:
		return false;
	}
	status->last_ticks = MAX(status->last_ticks, note->ticks);
	return true;
}

static gboolean is_unaccounted(void *image, void *value, void *unused)
{
	(void)value;
	(void)unused;
	return ((const struct image *)image)->fate == PROCESS_UNKNOWN;
}

/*
 * CPU times have two sources. Notes of reaping miss the children that nobody waited for. Notes of
 * exits miss the processes that died or had no probes. Neither source counts a process twice, so
 * the larger sum is nearer the truth.
 */
static void sum_cpu_times(struct status *status, const struct note_tally *tally)
{
	status->utime_ns = MAX(tally->of_exits.utime_ns, tally->with_reaping.utime_ns);
	status->stime_ns = MAX(tally->of_exits.stime_ns, tally->with_reaping.stime_ns);
	status->has_cpu_times =
		!status->notes_damaged && !(status->header.modes & MODE_ATTACHED) &&
		(tally->reaped || (g_hash_table_size(status->images) &&
				   !g_hash_table_find(status->images, is_unaccounted, NULL)));
}

int status_parse(struct status *status, const void *bytes, size_t size, struct error *error)
{
	struct trace_status header = { 0 };

	*status = (struct status){ 0 };
	if (size)
		memcpy(&header, bytes, MIN(size, sizeof header));
	if (header.magic != TRACE_STATUS_MAGIC)
		return error_set(error, 0, "it is not a status file");
	status->header.version = header.version;
	if (size < sizeof header)
		return error_set(error, 0, "it is cut short");
	if (header.version == 1)
		header.first_stop_ticks = 0;
	if (!TRACE_FORMAT_IS_KNOWN(header.version) ||
	    !clock_is_valid(&header.clock, header.first_stop_ticks))
		return error_set(error, 0, "it is damaged");
	status->header = header;
	status->switches = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	status->images = g_hash_table_new_full(hash_image, same_image, free_image, NULL);

	struct note_tally tally = { .latest = g_hash_table_new(NULL, NULL) };
	size_t offset = sizeof header;

	for (struct trace_note note; size - offset >= sizeof note; offset += sizeof note) {
		memcpy(&note, (const char *)bytes + offset, sizeof note);
		if (!take_note(status, &tally, &note))
			break;
	}
	status->notes_damaged = offset != size;
	sum_cpu_times(status, &tally);
	g_hash_table_unref(tally.latest);
	return 0;
}

void status_clear(struct status *status)
{
	g_clear_pointer(&status->images, g_hash_table_unref);
	g_clear_pointer(&status->switches, g_array_unref);
}

static const struct image *find_image(const struct status *status, uint32_t pid,
				      uint64_t begin_ticks)
{
	struct image key = { .pid = pid, .begin_ticks = begin_ticks };

	return status->images ? g_hash_table_lookup(status->images, &key) : NULL;
}

uint64_t status_end_ticks(const struct status *status, uint32_t pid, uint64_t image)
{
	const struct image *found = find_image(status, pid, image);

	return found ? found->end_ticks : 0;
}

void status_describe(const struct status *status, struct run *run, struct thread *thread)
{
	struct process *process = thread->process;
	const struct image *image = find_image(status, process->pid, process->image);

	if (!image)
		return;
	if (image->fate != PROCESS_UNKNOWN && image->end_ticks >= image->begin_ticks) {
		process->fate = image->fate;
		process->wait_status = image->wait_status;
		process->end_ns = process->begin_ns +
				  clock_duration_ns(&status->header.clock,
						    image->end_ticks - image->begin_ticks);
	}

	const char *name = image->thread_names ? g_hash_table_lookup(image->thread_names,
								     GUINT_TO_POINTER(thread->tid))
					       : NULL;

	if (name && (name = run_string(run, name)))
		thread->name = name;
}

static const struct {
	const char *cause;
	const char *remedy; /* or NULL */
} losses[] = {
	/* In the order of enum trace_loss. */
	{ "the trace reached --max-size", "record with --summary or --last, or raise --max-size" },
	{ "the disk was full", "free some space, or record with --summary or --last" },
	{ "a file reached the size limit (ulimit -f)", "raise that limit, or record with --last" },
	{ "no file descriptor was left (ulimit -n)", "raise that limit" },
	{ "the program had no memory left (ulimit -v)", "raise that limit" },
	{ "there was no permission to write the trace",
	  "record as the user that the program is started as" },
	{ "the trace directory was deleted, moved or out of reach",
	  "record into one that stays in reach" },
	{ "the trace could not be written", "record into another file system" },
	{ "calls nested too deeply, or came from too many places",
	  "compile with -fplugin-arg-ctrace-exclude for the functions at fault" },
	{ "some code was compiled with a newer ctrace than the one that recorded it",
	  "upgrade ctrace" },
	{ "--last has dropped the older calls", NULL },
	{ "a program with probes was not recorded: it was started without the CTRACE_ variables",
	  "pass them on to it" },
	{ "a program with probes was not recorded: it could not load the runtime",
	  "link a static one with -lctrace; a set-user-ID one cannot be recorded" },
	{ "code that was compiled with an older ctrace ran, but was not recorded",
	  "rebuild it with this ctrace's plugin" },
	{ "the buffers were full, of calls that waited for the disk or of too many threads",
	  "raise --buffer-size, or record into a faster disk" },
	{ "the last calls are missing: ctrace-observer was killed, or could not finish its files",
	  NULL },
	{ "a program with probes was not recorded: it could not start ctrace-observer",
	  "see its standard error" },
	{ "a file of the trace was truncated while it was being written", NULL },
	{ "recording stopped early: the process loaded a library that uses the C API",
	  "attach again" },
	{ "recording stopped early: the process unloaded all its code with probes, and loaded some "
	  "again",
	  "start it under 'ctrace record --paused'" },
	{ "ctrace-forwarder could not read some calls, and so has not sent them to LTTng", NULL },
	{ "recording stopped early: the process executed another program", "attach again" },
};

const char *status_loss_text(uint32_t loss)
{
	size_t bit = __builtin_ctz(loss);

	return bit < G_N_ELEMENTS(losses)
		       ? losses[bit].cause
		       : "the recorder gave a reason that this ctrace does not know";
}

void status_report_loss(struct run *run, const char *path, uint32_t loss, const char *remedy)
{
	const char *effect = loss & (LOSS_DISK_FULL | LOSS_BUFFERS_FULL)
				     ? "recording was interrupted: "
			     : loss & LOSSES_THAT_STOP ? "recording stopped early: "
						       : "";

	run_lose(run, "%s: %s%s%s%s%s", path, effect, status_loss_text(loss), remedy ? " (" : "",
		 remedy ?: "", remedy ? ")" : "");
}

static void report_losses(const struct trace_status *header, struct run *run, struct trace *trace)
{
	for (size_t bit = 0; bit < sizeof header->losses * CHAR_BIT; bit++)
		if (header->losses & 1U << bit)
			status_report_loss(run, trace->path, 1U << bit,
					   bit < G_N_ELEMENTS(losses) ? losses[bit].remedy : NULL);
	if (!header->first_stop_ticks || !trace->has_origin)
		return;

	uint64_t stop_ns =
		trace_time(trace, clock_unix_ns(&header->clock, header->first_stop_ticks));

	if (stop_ns < trace->wall_ns)
		run_warn(run, "%s: it fully covers only the first %s of the run's %s", trace->path,
			 units_duration(stop_ns).text, units_duration(trace->wall_ns).text);
	else
		run_warn(run, "%s: it covers only the first %s of the run", trace->path,
			 units_duration(stop_ns).text);
}

void status_apply(const struct status *status, struct run *run, struct trace *trace)
{
	if (status->last_ticks && trace->has_origin) {
		int64_t last_ns = clock_unix_ns(&status->header.clock, status->last_ticks);

		trace->wall_ns = MAX(trace->wall_ns, trace_time(trace, last_ns));
	}
	report_losses(&status->header, run, trace);
	/* An attached process's CPU times are those of its whole life. */
	trace->has_cpu_times &= !(status->header.modes & MODE_ATTACHED);
	stretches_add(status->switches, &status->header.clock, run, trace);
	run->has_unlisted |= !!(status->header.modes & MODE_UNLISTED);
	trace->has_cpu_times &= status->has_cpu_times;
	trace->utime_ns += status->utime_ns;
	trace->stime_ns += status->stime_ns;
}
