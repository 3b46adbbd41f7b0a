/*
 * A switch file, and the same bytes as LTTng's events. The checksums are corrected, so that the
 * input reaches the code behind their check.
 */
#include <glib.h>
#include <glib/gstdio.h>

#include "converters/model/schedule.h"
#include "converters/readers/lttng/switches.h"

enum {
	STEP_NS = 1000,
	STEPS = 64
};

static void correct_checksums(GString *file)
{
	struct switch_block block;

	for (size_t at = sizeof(struct switch_header); at + sizeof block <= file->len;
	     at += sizeof block + block.capacity * sizeof(uint64_t)) {
		size_t room = (file->len - at - sizeof block) / sizeof(uint64_t);

		memcpy(&block, file->str + at, sizeof block);
		block.checksum = switch_block_checksum(&block);
		for (size_t i = 0; i < MIN(block.count, room); i++) {
			uint64_t change;

			memcpy(&change, file->str + at + sizeof block + i * sizeof change,
			       sizeof change);
			block.checksum = switch_checksum_add(block.checksum, change);
		}
		memcpy(file->str + at, &block, sizeof block);
	}
}

static void follow_thread(struct schedules *schedules, uint32_t tid)
{
	struct process process = { 0 };
	struct schedule *schedule =
		schedule_open(schedules, &(struct thread){ .tid = tid, .process = &process }, 0);

	for (uint64_t step = 1; step <= STEPS; step++) {
		struct time_split split = schedule_advance(schedule, step * STEP_NS, STEP_NS / 2);

		g_assert(split.running_ns + split.blocked_ns + split.preempted_ns <= STEP_NS / 2);
	}
	schedule_close(schedule);
}

static void use_file(const void *bytes, size_t size)
{
	g_autofree char *folder = g_dir_make_tmp("ctrace-fuzz-XXXXXX", NULL);
	g_autofree char *path = g_build_filename(folder, SWITCH_FILE_PREFIX "0", NULL);
	struct run *run = run_new();
	struct trace *trace = run_add_trace(run, folder);

	trace->has_origin = true;
	g_file_set_contents_full(path, size ? bytes : "", (gssize)size, G_FILE_SET_CONTENTS_NONE,
				 0600, NULL);

	struct schedules *schedules = schedules_open(folder, run, trace);

	for (uint32_t tid = 0; schedules && tid < 2; tid++)
		follow_thread(schedules, tid);
	schedules_close(schedules);
	run_free(run);
	g_remove(path);
	g_rmdir(folder);
}

/* The second event comes after a gap. */
static void use_as_events(const GString *file, struct switch_header header)
{
	struct run *run = run_new();
	struct trace *trace = run_add_trace(run, "trace");
	struct lttng_switches *switches = lttng_switches_new(run, trace);
	g_autoptr(GByteArray) message =
		g_byte_array_append(g_byte_array_new(), (const void *)file->str, file->len);

	trace->has_origin = true;
	lttng_switches_take(switches, 0, 0, false, message);
	header.file_bytes *= 2;
	header.checksum = switch_header_checksum(&header);
	memcpy(message->data, &header, sizeof header);
	lttng_switches_take(switches, 0, 0, true, message);
	lttng_switches_take(switches, 0, 1, true,
			    g_byte_array_remove_range(message, 0, sizeof header));
	for (uint32_t tid = 0; tid < 2; tid++)
		follow_thread(lttng_switches_schedules(switches, 0), tid);
	lttng_switches_free(switches);
	run_free(run);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct switch_header header = { SWITCH_MAGIC, .clock = { 1000000000, 0 },
					.file_bytes = sizeof header + size,
					.until_ticks = STEPS * STEP_NS / 2 };

	header.checksum = switch_header_checksum(&header);

	g_autoptr(GString) file = g_string_new_len((const char *)&header, sizeof header);

	g_string_append_len(file, (const char *)data, (gssize)size);
	correct_checksums(file);
	use_file(data, size);
	use_file(file->str, file->len);
	use_as_events(file, header);
	return 0;
}
