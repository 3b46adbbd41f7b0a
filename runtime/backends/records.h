/* Encodes records into the stream in a backend's slot. The backends that have a stream share this.
 */
#ifndef CTRACE_RECORDS_H
#define CTRACE_RECORDS_H

#include "runtime/calls/transaction.h"

static inline struct stream *stream_of(const struct backend *backend, const struct transaction *tx)
{
	return &tx->recorder->streams[backend->slot];
}

/* These six are the functions of struct backend with the same names. */
void records_open(const struct backend *self, struct transaction *tx, enum trace_record_type type,
		  struct open_call *call, const uint64_t *words);
void records_close(const struct backend *self, struct transaction *tx, enum trace_record_type type);
void records_write(const struct backend *self, struct transaction *tx,
		   const struct record_draft *record);
void records_pause(const struct backend *self, struct transaction *tx, uint64_t begin_ticks);
void records_define_counter(const struct backend *self, struct transaction *tx, uint32_t counter,
			    const struct counted_arc *arc);
void records_timer_sample(const struct backend *self, struct transaction *tx,
			  struct code_owner owner, uint32_t time_ns);

/* The rest need the masked path. */

/* A stream's first record. */
void records_process(struct stream *stream, const struct process_image *image, uint64_t ticks,
		     const char *host, const char *command_line);

/* Writes nothing for the default mode. */
void records_mode(struct stream *stream, const struct trace_mode *mode, uint64_t ticks,
		  const char *options);

/* States the process's modes, if they have changed since the stream last did. */
void records_update_mode(struct stream *stream, uint64_t ticks, const char *options);

/* Says whose records follow, unless the stream has said so. */
void records_thread(const struct backend *self, struct transaction *tx);

void records_function(struct stream *stream, const struct ctrace_function *function, uint32_t id,
		      uint64_t ticks);

#endif
