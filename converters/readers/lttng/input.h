/* Reads the messages of a Babeltrace graph, each CTF trace's in order of time, into a run. */
#ifndef CTRACE_LTTNG_INPUT_H
#define CTRACE_LTTNG_INPUT_H

#include "converters/model/call.h"
#include "converters/readers/lttng/fields.h"

#define PACKED_PROVIDER "ctrace_packed:"

struct lttng_input;

/*
 * Context switches arrive later than the calls that they belong to. If the trace turns out to have
 * any, `read_ahead` is called once, and must give every message to lttng_input_preview(). Without a
 * `read_ahead`, context switches are ignored.
 */
struct lttng_input *lttng_input_new(struct run *run, struct trace *trace, struct consumer *consumer,
				    void (*read_ahead)(void *context), void *context);
void lttng_input_preview(struct lttng_input *input, const bt_message *message);

void lttng_input_take(struct lttng_input *input, const bt_message *message);

/*
 * The consumer for calls from other sources, so that other providers' events are placed among them
 * too.
 */
struct consumer *lttng_input_consumer(struct lttng_input *input);

/* Frees the input. Returns whether it had any event of ctrace. */
bool lttng_input_finish(struct lttng_input *input);

#endif
