/* Summary files of both formats, in which the input follows the magic number, and kept calls. */
#include "converters/analysis/profile.h"
#include "converters/readers/ctf/kept_play.h"
#include "converters/readers/ctf/summary_play.h"
#include "converters/readers/ctf/summary_v1.h"

enum {
	FUNCTIONS = 4
};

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
	for (uint32_t id = 0; id < FUNCTIONS; id++)
		add_record(records, RECORD_FUNCTION,
			   &(struct trace_function){ .id = id, .line = id },
			   sizeof(struct trace_function), 7);
	for (uint32_t id = 0; id < FUNCTIONS; id++)
		add_record(records, RECORD_SITE, &(struct trace_site){ .id = id, .function = id },
			   sizeof(struct trace_site), 1);
	if (decoder_feed(decoder, records->str, records->len, 0, &error) < 0)
		abort();
}

/* In format 2 the checksum is added, so that the fuzzer gets past it. */
static void play(const uint8_t *data, size_t size, struct run *run, struct decoder *decoder,
		 struct consumer *consumer)
{
	const uint64_t magic = SUMMARY_MAGIC;
	g_autoptr(GString) file = g_string_new_len((const char *)&magic, sizeof magic);
	struct summary summary = { 0 };
	struct error error;

	g_string_append_len(file, (const char *)data, (gssize)size);
	summary_v1_play(file, decoder, run, consumer, &error);

	uint64_t checksum = summary_checksum((const uint8_t *)file->str, file->len);

	g_string_append_len(file, (const char *)&checksum, sizeof checksum);
	if (summary_parse(&summary, (const uint8_t *)file->str, file->len) &&
	    summary.function_count <= FUNCTIONS)
		summary_play(&summary, decoder, run, consumer, 0);
	summary_clear(&summary);
}

/* The input is the calls of one excerpt after another. */
static void play_kept(const uint8_t *data, size_t size, struct run *run, struct decoder *decoder,
		      struct consumer *consumer)
{
	const struct kept_process process = { .decoder = decoder };
	struct kept_play *play = kept_play_new(&process, run, decoder_thread(decoder), consumer);

	for (struct transfer transfer = { .at = data, .end = data + size }; !transfer.is_damaged;) {
		uint64_t from_ns = transfer_number(&transfer, 0);
		struct call_log log = call_log_new(0, 0);

		call_log_transfer(&transfer, &log);
		kept_play_add(play, log, from_ns);
	}
	kept_play_finish(play);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct run *run = run_new();
	struct profile *profile = profile_new(BY_FUNCTION);
	struct decoder *decoder =
		decoder_new(run, run_add_trace(run, "fuzz"), &profile->consumer,
			    (struct decoder_options){ .version = TRACE_FORMAT_VERSION });

	define_functions(decoder);
	decoder_end_thread(decoder, 0);
	play(data, size, run, decoder, &profile->consumer);
	play_kept(data, size, run, decoder, &profile->consumer);
	decoder_finish(decoder, 0);
	profile_finish(profile, run);
	profile_free(profile);
	run_free(run);
	return 0;
}
