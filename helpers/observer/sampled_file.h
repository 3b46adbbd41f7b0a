/* A summary file that the sampler has mapped. It keeps no descriptor open. */
#ifndef CTRACE_SAMPLED_FILE_H
#define CTRACE_SAMPLED_FILE_H

#include <stdbool.h>
#include <stddef.h>

#include "common/format/summary_format.h"

struct sampled_file {
	struct sampled_file *next; /* for the caller's list */
	uint32_t number;
	uint32_t pid;   /* the writer's, or 0 if that is not known */
	uint64_t image; /* tells apart the images of one pid */
	struct summary_path *paths;
	size_t mapped_paths;
	uint32_t seen_path;
	uint64_t seen_calls;
	bool is_busy;
	bool is_new;
};

/* Returns NULL unless the file exists and has its header. */
struct sampled_file *sampled_file_open(uint32_t number);
void sampled_file_close(struct sampled_file *file);

/* Whether a stream that has no summary may yet get one. */
bool sampled_file_may_appear(uint32_t number);

/* Whether some process still has it mapped for writing. */
bool sampled_file_is_held(const struct sampled_file *file);

enum activity {
	ACTIVITY_NONE,
	ACTIVITY_MOVED, /* since the last poll, which proves that its writer was alive */
	ACTIVITY_FILE_BROKEN,
};

/* Reads the path that the thread is on into `seen_path`. */
enum activity sampled_file_poll(struct sampled_file *file);

/*
 * Charges the time to `seen_path`. If the thread is busy and the files are few, it takes more
 * samples and divides the time among them.
 */
void sampled_file_charge(struct sampled_file *file, uint64_t elapsed_ns, size_t file_count);

#endif
