/* One process's summary, and its file. */
#ifndef CTRACE_SUMMARY_H
#define CTRACE_SUMMARY_H

#include "common/base/error.h"
#include "converters/streams/heap_log.h"
#include "converters/summary/kept.h"
#include "converters/summary/open_blocks.h"
#include "converters/summary/paths.h"
#include "converters/summary/record_list.h"

struct summary_key {
	uint64_t image;
	uint32_t pid;
};

/* How far a stream has been added up. */
struct bookmark {
	uint32_t stream;
	uint32_t is_done; /* to its end, so the stream may be gone */
	bool has_counter_file;
	uint32_t sequence;     /* of the packet to go on in */
	uint64_t offset;       /* of that packet */
	uint64_t record_bytes; /* of that packet, that have been added up */
	uint64_t ticks;        /* of the last record */
	uint64_t until_ticks;  /* the open calls have had their time until then, if that is later */
	struct record_list preamble; /* see preamble.h */
};

/* Empty when zeroed. */
struct summary {
	/*
	 * The records of the process, its modes, its threads, the functions of the paths, and the
	 * sites of the kept calls.
	 */
	struct record_list definitions;
	uint32_t function_count;
	uint32_t bookmark_count;
	struct bookmark *bookmarks;
	struct paths paths;
	struct open_blocks blocks;
	struct block_change *waiting_changes; /* in order of time; see summary_advance_heap() */
	uint32_t waiting_change_count;
	struct kept kept;
	uint64_t duration_ns; /* from the start of the process to the end of the sums */
	uint64_t samples;
	uint64_t timer_samples;
	uint64_t cost_ps;  /* as in struct thread */
	uint64_t probe_ns; /* as in struct run */
	uint64_t file_bytes;
};

void summary_clear(struct summary *summary);

/* The stream's bookmark, or NULL. */
struct bookmark *summary_bookmark(const struct summary *summary, uint32_t stream);

/* Whether the name is that of a summary file. If so, fills in the key. */
bool summary_parse_name(const char *name, struct summary_key *key);
int summary_compare_keys(const void *left, const void *right);

/* Fills an empty summary from a file's bytes. Returns whether they are valid; if not, clear it. */
bool summary_parse(struct summary *summary, const uint8_t *bytes, size_t size);

/* Without a file, the summary is empty. Returns 0, or -1 and an empty summary. */
int summary_load(struct summary *summary, const char *folder, struct summary_key key,
		 struct error *error);

/* Saving takes two steps, so that only the second needs a lock. Each returns 0, or -1 and errno. */
int summary_write_draft(struct summary *summary, const char *folder);
int summary_publish_draft(const char *folder, struct summary_key key);

/* How many paths from the start are valid: in order, and with sums that cannot overflow. */
uint32_t summary_valid_paths(const struct summary *summary);

/* The times of a summary's changes are ticks, and their owners are the paths that allocate. */
struct heap_horizon {
	uint64_t known_ticks; /* no thread has an earlier change that is yet to be read */
	bool is_final;        /* nothing more will be read, so the later changes cannot wait */
};

/*
 * Takes the summary's waiting changes and those in `log`, which may be NULL and is freed. Changes
 * after the horizon wait in the summary; if it is final, they count for the leaks alone. Returns 0,
 * or the errno value with which some were lost.
 */
int summary_advance_heap(struct summary *summary, struct heap_log *log,
			 struct heap_horizon horizon);

#endif
