/* The state that all of one forwarder's streams and recordings share. */
#ifndef CTRACE_SENDER_H
#define CTRACE_SENDER_H

#include <glib.h>

#include "common/format/session_shm.h"

struct sender {
	uint64_t id;
	struct session_shm *shm;
	uint32_t streams; /* these three count the numbers given out */
	uint32_t recordings;
	uint32_t switch_files;
	int64_t sent_until_ns; /* Unix time */

	/* About the current round. */
	int64_t now_ns;
	int64_t unsent_since_ns; /* the time of the oldest record that is still unsent */
	uint64_t bytes;
	bool is_awaited; /* `record`, or a program that is ending, waits for it */
	bool is_final;

	GByteArray *records; /* scratch buffers */
	GByteArray *chunk;
};

#endif
