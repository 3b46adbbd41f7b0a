/* The files of a recording's folder. */
#ifndef CTRACE_CTF_FOLDER_H
#define CTRACE_CTF_FOLDER_H

#include <glib.h>
#include <stdint.h>

#include "common/base/error.h"
#include "common/format/writer_list.h"

/*
 * Returns a descriptor, or -1 with errno set. Opens only regular files, since a pipe could block.
 */
int folder_open(const char *folder, const char *name);
int folder_open_numbered(const char *folder, const char *prefix, uint32_t number);

/* Reads up to `limit` bytes. Returns NULL with errno set. */
GString *folder_read(const char *folder, const char *name, size_t limit);

/* The uint32_t numbers N of the files "PREFIXN", in order. Returns NULL on failure. */
GArray *folder_list(const char *folder, const char *prefix, struct error *error);

/* 0 if there is no such file. */
uint64_t folder_file_bytes(const char *folder, const char *name);

/* The size of all the files "PREFIXN". */
uint64_t folder_numbered_bytes(const char *folder, const char *prefix);

/*
 * Threads are read one after another, so those of a growing recording end at different times.
 * Returns the ticks until which all are there, or UINT64_MAX. `writers` is from its flush.
 */
uint64_t folder_flushed_ticks(const char *folder, const struct writers_found *writers);

#endif
