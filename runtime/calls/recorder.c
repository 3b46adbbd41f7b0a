#include "runtime/calls/recorder.h"

#include <sys/param.h>

#include "runtime/sys/kernel.h"

enum {
	LTTNG_SIDE_STACK_BYTES = 288 << 10,
	FIRST_DEPTH = 63,
};

__thread struct recorder *current_recorder __attribute__((tls_model("initial-exec")));

struct recorder *recorder_new(void)
{
	size_t stack_bytes = process.provider ? LTTNG_SIDE_STACK_BYTES : SIDE_STACK_BYTES;
	char *memory = kernel_allocate(stack_bytes + sizeof(struct recorder) +
				       (FIRST_DEPTH + 1) * sizeof(struct open_call));

	if (!memory)
		return NULL;

	struct recorder *recorder = (struct recorder *)(memory + stack_bytes);

	machine_declare_stack(memory, recorder);
	recorder->shadow_stack = (struct open_call *)(recorder + 1);
	recorder->depth_limit = FIRST_DEPTH;
	sites_init(&recorder->sites);
	return recorder;
}

bool recorder_deepen(struct recorder *recorder)
{
	size_t old_count = recorder->depth_limit + 1;
	size_t count = MIN(old_count * 4, TRACE_MAX_DEPTH);
	struct open_call *calls = count > old_count ? kernel_allocate(count * sizeof *calls) : NULL;

	if (!calls)
		return false;
	/* The old array stays: the probe that a signal interrupted may be reading it. */
	__builtin_memcpy(calls, recorder->shadow_stack, old_count * sizeof *calls);
	recorder->shadow_stack = calls;
	recorder->depth_limit = count - 1;
	return true;
}

void recorder_give_up(struct recorder *recorder, enum trace_loss loss)
{
	for (int slot = 0; slot < STREAM_SLOTS; slot++)
		stream_stop(&recorder->streams[slot], loss);
	recorder->broken = true;
}
