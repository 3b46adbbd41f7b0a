/* The `source_hash` of a function: FNV-1a over its file's name and then its file's bytes. */
#ifndef CTRACE_SOURCE_HASH_H
#define CTRACE_SOURCE_HASH_H

#include <stdint.h>
#include <string.h>

static inline uint32_t source_hash_add(uint32_t hash, const char *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		hash = (hash ^ (uint8_t)bytes[i]) * 16777619U;
	return hash;
}

/* `name` is the normalised path of the file that was compiled, or the base name of a header. */
static inline uint32_t source_hash_of(const char *name, const char *bytes, size_t size)
{
	return source_hash_add(source_hash_add(2166136261U, name, strlen(name)), bytes, size);
}

#endif
