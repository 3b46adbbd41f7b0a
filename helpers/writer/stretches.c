#include "helpers/writer/stretches.h"

#include <sys/param.h>
#include <sys/statvfs.h>

#include "common/format/clock.h"
#include "runtime/sys/clock.h"

/* No later write would succeed. */
#define LASTING_SHORTAGES (LOSS_FILE_SIZE_LIMIT | LOSS_DIRECTORY_GONE)

#define FIRST_RETRY_NS 100000000ULL
#define LONGEST_RETRY_NS (60ULL * NS_PER_SECOND)

enum {
	ENOUGH_FREE_BYTES = 1 << 20,
	ENOUGH_PART_OF_MAX_SIZE = 4,
};

static void note(struct output *output, bool is_paused)
{
	output_note(output, &(struct trace_note){ is_paused ? NOTE_STRETCH_END : NOTE_STRETCH_BEGIN,
						  .ticks = clock_checked_ticks() });
}

/* Through the switch, the other writers follow. */
static void set_switch(struct stretches *stretches, struct output *output, bool is_paused)
{
	uint32_t *shared = &output->status->pause_switch;

	if (*shared % 2 != is_paused)
		__atomic_fetch_add(shared, 1, __ATOMIC_RELAXED);
	stretches->pause_switch = *shared;
}

static void start_duration(struct stretches *stretches, const struct settings *settings)
{
	if (stretches->keeps_time && settings->duration_ns && !stretches->end_ns)
		stretches->end_ns = monotonic_ns() + settings->duration_ns;
}

static void go_to(struct stretches *stretches, struct output *output, enum writer_state state)
{
	bool is_paused = state != WRITER_RECORDS;

	stretches->resume_ns = 0;
	if (stretches->state == WRITER_DONE)
		return;
	if (is_paused != (stretches->state != WRITER_RECORDS))
		note(output, is_paused);
	stretches->state = state;
	set_switch(stretches, output, is_paused);
	if (!is_paused)
		start_duration(stretches, &output->settings);
}

void stretches_begin(struct stretches *stretches, struct output *output, bool is_only_writer)
{
	const struct settings *settings = &output->settings;
	uint32_t found = output->status->pause_switch;

	*stretches = (struct stretches){ found % 2 ? WRITER_PAUSED : WRITER_RECORDS, is_only_writer,
					 .pause_switch = found };
	if (!is_only_writer)
		return;
	go_to(stretches, output,
	      settings->paused || settings->delay_ns ? WRITER_PAUSED : WRITER_RECORDS);
	if (settings->delay_ns)
		stretches->resume_ns = monotonic_ns() + settings->delay_ns;
}

void stretches_restart_duration(struct stretches *stretches, const struct output *output)
{
	if (stretches->end_ns)
		stretches->end_ns = monotonic_ns() + output->settings.duration_ns;
}

static bool has_room(const struct output *output)
{
	uint64_t max_size = output->settings.max_size;
	struct statvfs disk;

	if (output->shortages & LOSS_DISK_FULL &&
	    (statvfs(".", &disk) || disk.f_bavail * disk.f_frsize < ENOUGH_FREE_BYTES))
		return false;
	/* Under --last, more processes may have ended. */
	return !(output->shortages & LOSS_MAX_SIZE) || output->settings.last_size ||
	       output->status->stream_bytes < max_size - max_size / ENOUGH_PART_OF_MAX_SIZE;
}

/* A quota or a failing disk shows only in a write, so tries that fail become rarer. */
static void outlast_shortage(struct stretches *stretches, struct output *output, uint64_t now_ns)
{
	if (output->shortages & LASTING_SHORTAGES) {
		stretches->state = WRITER_DONE;
	} else if (!stretches->retry_ns) {
		stretches->retry_pause_ns =
			stretches->retried_ns && now_ns - stretches->retried_ns < LONGEST_RETRY_NS
				? MIN(2 * stretches->retry_pause_ns, LONGEST_RETRY_NS)
				: FIRST_RETRY_NS;
		stretches->retry_ns = now_ns + stretches->retry_pause_ns;
	} else if (now_ns >= stretches->retry_ns && has_room(output)) {
		output->shortages = 0;
		stretches->retry_ns = 0;
		stretches->retried_ns = now_ns;
	}
}

bool stretches_update(struct stretches *stretches, struct output *output)
{
	uint32_t *asked = &output->buffers.header->pause_request;
	enum pause_request request = *asked ? __atomic_exchange_n(asked, 0, __ATOMIC_RELAXED) : 0;
	uint32_t pause_switch = output->status->pause_switch;
	uint64_t now_ns = monotonic_ns();

	if (pause_switch != stretches->pause_switch && stretches->state != WRITER_DONE)
		go_to(stretches, output, pause_switch % 2 ? WRITER_PAUSED : WRITER_RECORDS);
	if (request == REQUEST_PAUSE)
		go_to(stretches, output, WRITER_PAUSED);
	if (request == REQUEST_RESUME || (stretches->resume_ns && now_ns >= stretches->resume_ns))
		go_to(stretches, output, WRITER_RECORDS);
	if (request == REQUEST_DETACH || (stretches->end_ns && now_ns >= stretches->end_ns))
		stretches_end(stretches, output);
	if (output->shortages)
		outlast_shortage(stretches, output, now_ns);
	return stretches->state == WRITER_RECORDS && !output->shortages;
}

void stretches_end(struct stretches *stretches, struct output *output)
{
	go_to(stretches, output, WRITER_DONE);
	stretches->end_ns = 0;
}

uint64_t stretches_next_ns(const struct stretches *stretches)
{
	return MIN(stretches->resume_ns ?: UINT64_MAX, stretches->end_ns ?: UINT64_MAX);
}
