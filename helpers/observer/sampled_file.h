/* One summary file, as the sampler has it: mapped, with no descriptor. */
#ifndef CTRACE_SAMPLED_FILE_H
#define CTRACE_SAMPLED_FILE_H

#include <stdbool.h>
#include <stddef.h>

#include "common/format/summary_format.h"

struct sampled_file {
	struct sampled_file *next; /* the caller's */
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

/* Returns NULL unless the file is there, and ready. */
struct sampled_file *sampled_file_open(uint32_t number);
void sampled_file_close(struct sampled_file *file);

/* Whether a stream that has no summary may yet get one. */
bool sampled_file_may_come(uint32_t number);

/* Whether some process still has it mapped for writing. */
bool sampled_file_is_held(const struct sampled_file *file);

enum sighting {
	SIGHTING_STILL,
	SIGHTING_MOVED, /* since the last look, so its writer lived then */
	SIGHTING_BROKEN,
};

/* Notes the running path. */
enum sighting sampled_file_look(struct sampled_file *file);

/* Charges the noted path. A busy file splits the time among more looks, if the files are few. */
void sampled_file_charge(struct sampled_file *file, uint64_t elapsed_ns, size_t file_count);

#endif
