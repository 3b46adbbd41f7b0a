/*
 * Prints each entry and end as our decoder reads it: Unix time, tid, depth, what, function, line.
 */
#include <inttypes.h>
#include <stdio.h>

#include "converters/readers/traces.h"

static void print(const struct thread *thread, const struct call *call, const char *what,
		  uint64_t time_ns)
{
	printf("%" PRIu64 "\t%u\t%u\t%s\t%s\t%u", thread->process->trace->origin_unix_ns + time_ns,
	       thread->tid, call->depth, what, call->function->source_name, call->site->line);
}

static void enter(struct consumer *self, struct thread *thread, struct call *call)
{
	(void)self;
	if (call->flags & CALL_REENTRY)
		print(thread, call, "reentry", call->begin_ns);
	else
		print(thread, call, call->flags & CALL_RESUMED ? "resume" : "entry",
		      call->begin_ns);
	for (uint32_t i = 0; call->flags & CALL_CAPTIONED && i < call->caption->size; i++)
		printf("\t%u", call->caption->bytes[i]);
	putchar('\n');
}

static void leave(struct consumer *self, struct thread *thread, struct call *call)
{
	(void)self;
	if (call->flags & (CALL_REENTRY | CALL_UNFINISHED))
		return;
	if (call->flags & CALL_SUSPENDED)
		print(thread, call, "suspend", call->end_ns);
	else
		print(thread, call, call->flags & CALL_INFERRED ? "inferred_exit" : "exit",
		      call->end_ns);
	putchar('\n');
}

int main(int argc, char **argv)
{
	struct consumer consumer = { .enter = enter, .leave = leave };
	struct run *run = run_new();
	struct error error;

	(void)argc;
	run->raw = true;
	if (traces_read(run, (const char *const *)argv + 1, NULL, &consumer, &error) < 0) {
		fprintf(stderr, "%s\n", error.message);
		return 1;
	}
	return run->warning_count > 0;
}
