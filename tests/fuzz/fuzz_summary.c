/* Summary files. The input follows the magic number. */
#include <sys/mman.h>
#include <unistd.h>

#include "converters/analysis/profile.h"
#include "converters/readers/ctf/summary.h"

static void add_record(GString *records, enum trace_record_type type, const void *fields,
		       size_t size, int strings)
{
	const char header[] = { FORM_SHORT, 0, type };

	g_string_append_len(records, header, sizeof header);
	g_string_append_len(records, fields, size);
	while (strings--)
		g_string_append_c(records, 0);
}

static void define_functions(struct decoder *decoder)
{
	const struct trace_process process = { .clock.ticks_per_second = 1000000000,
					       .cost.inside = 4000,
					       .cost.total = 9000 };
	g_autoptr(GString) records = g_string_new(NULL);
	struct error error;

	add_record(records, RECORD_PROCESS, &process, sizeof process, 3);
	add_record(records, RECORD_MODE, &(struct trace_mode){ .flags = MODE_SUMMARY },
		   sizeof(struct trace_mode), 1);
	add_record(records, RECORD_THREAD, &(uint32_t){ 1 }, sizeof(uint32_t), 1);
	for (uint32_t id = 0; id < 4; id++)
		add_record(records, RECORD_FUNCTION,
			   &(struct trace_function){ .id = id, .line = id },
			   sizeof(struct trace_function), 7);
	if (decoder_feed(decoder, records->str, records->len, 0, &error) < 0)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const uint64_t magic = SUMMARY_MAGIC;
	int descriptor = memfd_create("summary", 0);
	struct run *run = run_new();
	struct profile *profile = profile_new(BY_FUNCTION);
	struct decoder *decoder =
		decoder_new(run, run_add_trace(run, "fuzz"), &profile->consumer,
			    (struct decoder_options){ .version = TRACE_FORMAT_VERSION });
	struct error error;

	if (write(descriptor, &magic, sizeof magic) < 0 || write(descriptor, data, size) < 0)
		abort();
	define_functions(decoder);

	g_autoptr(GArray) paths = summary_load(descriptor, &error);

	if (paths)
		summary_play(paths, decoder, run, &profile->consumer, &error);
	decoder_finish(decoder, 0);
	profile_finish(profile, run);
	profile_free(profile);
	run_free(run);
	close(descriptor);
	return 0;
}
