/* What every part of the writer shares: the buffers, the settings and the status file. */
#ifndef CTRACE_WRITER_OUTPUT_H
#define CTRACE_WRITER_OUTPUT_H

#include "common/format/session_shm.h"
#include "runtime/session/buffers.h"
#include "runtime/session/settings.h"

struct output {
	struct buffers buffers;
	int segment; /* the buffers' id */
	struct settings settings;
	struct trace_status *status; /* mapped */
	struct session_shm *session; /* NULL unless the recording is in a forwarder's spool */
	uint32_t shortages;          /* the losses since the recording last had room */
	uint32_t modules_added;      /* to the status */
	struct trace_status saved;   /* once the mapping has failed */
	bool is_unsaved;
};

/* Returns 0 or -1. */
int output_open(struct output *output, struct error *error);

/* Takes room under --max-size. */

void output_note(struct output *output, const struct trace_note *note);

/* A write has failed. The recording pauses until that may have passed. */
void output_fail(struct output *output, enum trace_loss loss);

/* Brings the status file up to date with the buffers. */
void output_update_status(struct output *output);

#endif
