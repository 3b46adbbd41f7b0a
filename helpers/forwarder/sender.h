/* What all that one forwarder sends has in common. */
#ifndef CTRACE_SENDER_H
#define CTRACE_SENDER_H

#include <glib.h>

#include "common/format/session_shm.h"

struct sender {
	uint64_t id;
	struct session_shm *shm;
	uint32_t streams; /* numbers given out */
	uint32_t recordings;
	uint32_t switch_files;
	int64_t sent_until_ns; /* Unix time */

	/* Of the round in hand. */
	int64_t now_ns;
	int64_t unsent_since_ns; /* the oldest record that it leaves behind */
	uint64_t bytes;
	bool is_awaited; /* by a program that is ending, or by `record` */
	bool is_final;

	GByteArray *records; /* room to work in */
	GByteArray *chunk;
};

#endif
