#include "converters/model/fanout.h"

#include <stdlib.h>

#define FORWARD(self, callback, ...)                                                               \
	for (struct consumer **each = ((struct fanout *)(self))->branches; *each; each++) {        \
		if ((*each)->callback)                                                             \
			(*each)->callback(*each, __VA_ARGS__);                                     \
		(self)->stop |= (*each)->stop;                                                     \
	}

static void begin_thread(struct consumer *self, struct thread *thread)
{
	FORWARD(self, begin_thread, thread);
}

static void enter(struct consumer *self, struct thread *thread, struct call *call)
{
	FORWARD(self, enter, thread, call);
}

static void leave(struct consumer *self, struct thread *thread, struct call *call)
{
	FORWARD(self, leave, thread, call);
}

static void recaption(struct consumer *self, struct thread *thread, struct call *call,
		      const struct extension *cause)
{
	FORWARD(self, recaption, thread, call, cause);
}

static void take_instant(struct consumer *self, struct thread *thread,
			 const struct instant *instant)
{
	FORWARD(self, instant, thread, instant);
}

static void take_pause(struct consumer *self, struct thread *thread, const struct instant *pause)
{
	FORWARD(self, pause, thread, pause);
}

static void extension(struct consumer *self, struct thread *thread, const struct extension *given)
{
	FORWARD(self, extension, thread, given);
}

static void sample(struct consumer *self, struct thread *thread, const struct thread_sample *given)
{
	FORWARD(self, sample, thread, given);
}

static void take_state(struct consumer *self, struct thread *thread, const struct state_span *span)
{
	FORWARD(self, state, thread, span);
}

static void charge(struct consumer *self, struct thread *thread, enum measure measure,
		   int64_t amount, uint64_t time_ns)
{
	FORWARD(self, charge, thread, measure, amount, time_ns);
}

static void end_thread(struct consumer *self, struct thread *thread)
{
	FORWARD(self, end_thread, thread);
}

static struct consumer *clone_consumer(const struct consumer *self)
{
	struct fanout *clone = malloc(sizeof *clone);

	/* As the branches' own allocators do. Only the command clones, never the C API. */
	if (!clone)
		abort();
	*clone = *(const struct fanout *)self;
	for (struct consumer **each = clone->branches; *each; each++)
		*each = (*each)->clone(*each);
	return &clone->consumer;
}

static void merge(struct consumer *self, struct consumer *clone, const struct run *shard)
{
	struct consumer **into = ((struct fanout *)self)->branches;

	for (size_t i = 0; into[i]; i++)
		into[i]->merge(into[i], ((struct fanout *)clone)->branches[i], shard);
	free(clone);
}

void fanout_init(struct fanout *fanout)
{
	struct consumer *self = &fanout->consumer;

	*self = (struct consumer){ .begin_thread = begin_thread,
				   .enter = enter,
				   .leave = leave,
				   .recaption = recaption,
				   .end_thread = end_thread,
				   .clone = clone_consumer,
				   .merge = merge,
				   .takes_sums = true };
	/* Unwanted callbacks stay NULL, or a filter would keep the calls around each instant. */
	for (struct consumer **each = fanout->branches; *each; each++) {
		if ((*each)->instant)
			self->instant = take_instant;
		if ((*each)->pause)
			self->pause = take_pause;
		if ((*each)->extension)
			self->extension = extension;
		if ((*each)->sample)
			self->sample = sample;
		if ((*each)->state)
			self->state = take_state;
		if ((*each)->charge)
			self->charge = charge;
		if (!(*each)->clone)
			self->clone = NULL;
		self->takes_sums &= (*each)->takes_sums;
		self->needs_streams |= (*each)->needs_streams;
	}
}
