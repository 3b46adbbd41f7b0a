/* Any series of LTTng call events must give calls that nest, in order of time. */
#include "converters/readers/lttng/thread.h"
#include "tests/unit/support/transcript.h"

struct fuzzed_step {
	uint8_t kind, depth, serial, caller, time_ns, program_ns;
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct transcript transcript = transcript_new();
	struct run *run = run_new();
	struct process *process =
		run_process(run, &(struct process){ .trace = run_add_trace(run, "fuzz") });
	struct function *function = run_function(run, &(struct function){ .source_name = "f" });
	const struct site *site = run_site(run, &(struct site){ .function = function });
	struct event_faults faults = { 0 };
	struct lttng_thread *thread =
		lttng_thread_new(run, run_thread(run, &(struct thread){ .process = process }),
				 &transcript.consumer, &faults);
	const struct fuzzed_step *steps = (const struct fuzzed_step *)data;

	for (const struct fuzzed_step *at = steps; at < steps + size / sizeof *steps; at++) {
		struct named_event step = { .kind = at->kind % NAMED_THREAD,
					    .depth = at->depth,
					    .serial = at->serial,
					    .caller = at->caller,
					    .time_ns = at->time_ns,
					    .program_ns = at->program_ns,
					    .site = site,
					    .text = at->kind & 0x10 ? "caption" : NULL };

		if (at->kind & 0x20)
			step.flags = step.kind == NAMED_ENTRY  ? CALL_REENTRY
				     : step.kind == NAMED_EXIT ? CALL_INFERRED
							       : 0;
		if (at->kind == 0xff)
			lttng_thread_unfiltered(thread);
		lttng_thread_take(thread, step, at->kind & 0x40 ? UINT8_MAX : 0);
	}
	lttng_thread_finish(thread, 0);
	g_string_free(transcript.text, TRUE);
	run_free(run);
	return 0;
}
