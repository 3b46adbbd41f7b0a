/* A recording's two side files. The input is tried as each, and as the notes of a valid status. */
#include "converters/readers/ctf/recording.h"
#include "converters/readers/ctf/status.h"

static void use_status(const void *bytes, size_t size)
{
	struct run *run = run_new();
	struct trace *trace = run_add_trace(run, "fuzz");
	struct process *process = run_process(run, &(struct process){ .trace = trace });
	struct status status;
	struct error error;

	trace_time(trace, 1);
	status_parse(&status, bytes, size, &error);
	status_describe(&status, run, run_thread(run, &(struct thread){ .process = process }));
	status_apply(&status, run, trace);
	status_clear(&status);
	run_free(run);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct trace_status header = { TRACE_STATUS_MAGIC, TRACE_FORMAT_VERSION,
					     .clock = { 2500000000, 1700000000000000000 } };
	g_autoptr(GString) file = g_string_new_len((const char *)&header, sizeof header);

	g_string_append_len(file, (const char *)data, size);
	metadata_version((const char *)data, size);
	use_status(data, size);
	use_status(file->str, file->len);
	return 0;
}
