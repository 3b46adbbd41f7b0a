/*
 * A consumer that writes down what it is given, and aborts if that breaks a promise of call.h.
 *
 * "main{ parse{ }20/20 }50/30": after each end come the total and the self time. Before a name, ~
 * is resumed and ^ folded; after the brace, ? is inferred, ~ suspended and ! unfinished.
 */
#ifndef CTRACE_TRANSCRIPT_H
#define CTRACE_TRANSCRIPT_H

#include <glib.h>

#include "converters/model/call.h"

struct transcript {
	struct consumer consumer;
	GString *text;
};

struct transcript transcript_new(void);

/* Frees the text. If it is not `expected`, prints both and returns false. */
bool transcript_is(struct transcript *transcript, const char *expected);

#endif
