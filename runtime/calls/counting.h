/* Counts calls in transactions, and keeps the thread's counters and its stream in step. */
#ifndef CTRACE_COUNTING_H
#define CTRACE_COUNTING_H

#include "runtime/calls/transaction.h"

/* What the x86-64 probes follow: see counting_abi.h. */
extern __thread struct counter_block **probes_block
	__attribute__((tls_model("initial-exec"), visibility("hidden")));

/*
 * For a call that is about to be opened above the innermost one. Returns true if it is counted
 * instead, once the transaction has taken effect.
 */
bool counting_takes(struct transaction *tx, const struct open_call *call);

/* The rest need the masked path. */

/* Starts or stops counting, as the thread's state allows. The shadow stack must be complete. */
void counting_update(struct transaction *tx);
void counting_stop(struct recorder *recorder);

/* Times the function's calls again. */
void counting_release(struct recorder *recorder, struct function_load *load);

/* All the calls of the function that this recorder has counted. */
uint64_t counting_calls_of(const struct recorder *recorder, const struct function_load *load);

/* Writes the counters that have changed to the main stream. */
void counting_flush(struct transaction *tx);

/* For a stream that has ended without the thread. The writer has saved the counters. */
void counting_leave_stream(struct recorder *recorder);

/* Call it before the main stream ends. */
void counting_end_stream(struct transaction *tx);

/* Writes a record that only the main stream's backend has a use for. */
void counting_write(struct transaction *tx, const struct record_draft *record);

#endif
