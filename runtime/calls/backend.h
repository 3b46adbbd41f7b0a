/*
 * Where a thread's calls go. runtime/backends/ has the implementations.
 *
 * A transaction hands each change to all of the thread's active backends. A backend that cannot do
 * its work in a plan calls transaction_needs_mask(), and is asked again on the masked path. The
 * fast path bypasses this interface: it knows the main stream.
 */
#ifndef CTRACE_RUNTIME_BACKEND_H
#define CTRACE_RUNTIME_BACKEND_H

#include "runtime/calls/recorder.h"

struct transaction;

/* A record that neither opens nor closes a call. It belongs to the innermost one. */
struct record_draft {
	enum trace_record_type type;
	const void *fields;
	size_t field_bytes;
	const char *const *strings;     /* follow the fields; ends with NULL, or is NULL */
	enum trace_extension_kind kind; /* of a RECORD_EXTENSION, which is dropped if too long */
};

struct backend {
	/*
	 * At the start of each masked transaction: catches up with the thread and the process.
	 * Returns whether the backend is active, which means that it wants the thread's calls.
	 */
	bool (*update)(const struct backend *self, struct transaction *tx);
	/*
	 * `type` is RECORD_ENTRY, _REENTRY, _RESUME or _COUNTED_CALL. `words` are the caption's, or
	 * NULL.
	 */
	void (*open)(const struct backend *self, struct transaction *tx,
		     enum trace_record_type type, struct open_call *call, const uint64_t *words);
	/* `type` is RECORD_EXIT, _INFERRED_EXIT or _SUSPEND. */
	void (*close)(const struct backend *self, struct transaction *tx,
		      enum trace_record_type type);
	/* A backend ignores the records that it has no use for. */
	void (*write)(const struct backend *self, struct transaction *tx,
		      const struct record_draft *record);

	/* The rest may be NULL. */

	/* Only for the main stream's backend. It needs the first if the thread may count calls. */
	void (*define_counter)(const struct backend *self, struct transaction *tx, uint32_t counter,
			       const struct counted_arc *arc);
	void (*timer_sample)(const struct backend *self, struct transaction *tx,
			     struct code_owner owner, uint32_t time_ns);
	/* The time from `begin_ticks` until now was the recorder's own. */
	void (*pause)(const struct backend *self, struct transaction *tx, uint64_t begin_ticks);
	/* The thread of `renamed`, which may be any in the process, has a new name. */
	void (*rename)(const struct backend *self, const struct recorder *renamed,
		       const char name[16]);

	enum stream_slot slot; /* if it writes to a stream */
};

#endif
