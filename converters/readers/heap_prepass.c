#include "converters/readers/prepass.h"

/* Ends the pre-pass at the first call of a trace that was recorded without --memory. */
static void stop_unless_heap_is_watched(struct consumer *self, struct thread *thread,
					struct call *call)
{
	(void)call;
	self->stop = !(((struct prepass *)self)->run->measures & 1U << MEASURE_ALLOCATED) &&
		     !(thread->process->mode & MODE_MEMORY_UNSEEN);
}

static void begin(struct prepass *self)
{
	self->run->collects_frees = true;
}

static void end(struct prepass *self, struct run *main_run)
{
	main_run->heap_prepass = self->consumer.stop ? NULL : self->run;
}

struct prepass heap_prepass(void)
{
	return (struct prepass){ { .enter = stop_unless_heap_is_watched, .takes_sums = true },
				 .begin = begin,
				 .end = end };
}
