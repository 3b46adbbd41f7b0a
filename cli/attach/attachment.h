/* `record -p`: the running processes of one recording, from the first look until it ends. */
#ifndef CTRACE_ATTACHMENT_H
#define CTRACE_ATTACHMENT_H

#include <glib.h>

#include "runtime/session/buffers.h"
#include "runtime/session/recording.h"
#include "runtime/session/settings.h"

struct attachment;

/*
 * Checks the processes, and changes nothing in them. It moves this process into their IPC
 * namespace, so call it before starting the writer. Returns NULL on failure.
 */
struct attachment *attachment_open(const struct settings *settings, struct error *error);

/* Returns 0 or -1. */
int attachment_prepare(struct attachment *attachment, const struct recording *recording,
		       const struct buffers *buffers, const char *options, struct error *error);

/*
 * Records until a signal comes, the writer ends the recording, or the processes end. Returns 0
 * or -1. `tick` is called now and then.
 */
int attachment_record(struct attachment *attachment, const struct buffers *buffers,
		      void (*tick)(void *context), void *context, struct error *error);

void attachment_free(struct attachment *attachment);

#endif
