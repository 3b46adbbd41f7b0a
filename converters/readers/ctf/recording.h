/* A folder with ctrace's own metadata, status and stream files. */
#ifndef CTRACE_CTF_RECORDING_H
#define CTRACE_CTF_RECORDING_H

#include "common/base/error.h"
#include "converters/model/call.h"

enum folder_kind {
	FOLDER_PLAIN,
	FOLDER_RECORDING,
	FOLDER_OTHER_CTF,
};

/*
 * If its status and metadata are both damaged, a recording is recognised by its first stream's
 * name.
 */
enum folder_kind folder_kind(const char *folder);

/* Whether its status or its metadata is ctrace's. */
bool folder_has_our_mark(const char *folder);

/* The format version that a metadata text states; 0 if it is not ctrace's. */
uint64_t metadata_version(const char *text, size_t size);

struct recording_reader;

/*
 * Moves the trace's origin back to this recording's beginning, so open all of a trace's recordings
 * before reading one. Returns NULL if it cannot be read at all.
 */
struct recording_reader *recording_open(const char *folder, struct run *run, struct trace *trace,
					struct error *error);
bool recording_has_summaries(const struct recording_reader *recording);
bool recording_keeps_calls(const struct recording_reader *recording); /* beside its summaries */
void recording_read(struct recording_reader *recording, struct consumer *consumer);
void recording_free(struct recording_reader *recording);

#endif
