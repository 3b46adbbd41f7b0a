/* What the writers make of synthetic traces. */
#ifndef CTRACE_WRITTEN_H
#define CTRACE_WRITTEN_H

#include <jansson.h>

#include "converters/writers/calls/call_writer.h"
#include "tests/unit/support/synthetic.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* A stream for a writer. One is open at a time. */
FILE *written_open(void);
/* Closes it, and returns what it got, to free(). */
char *written_close(void);

/* The same, parsed. */
json_t *written_close_json(void);

/* Plays the trace into a writer on written_open(). Each frees both. */
char *written_text(struct synthetic *trace, struct call_writer *writer);
json_t *written_json(struct synthetic *trace, struct call_writer *writer);

/* A trace of one stream, in which `query` has every annotation and `evil` is hostile throughout. */
struct synthetic *annotated_trace(const char *script);

/* 8 bytes leak outside calls and 32 in `keep`; `make` allocates 100, which `drop` frees. */
struct synthetic *memory_trace(void);

/* "f{ f{ ... } }", a nanosecond apart, to g_free(). */
char *recursion_script(unsigned depth);

/* Calls of a few functions, nested at random, with many equal times; to g_free(). */
char *random_script(unsigned seed, unsigned calls);

/* Whether a value equals the JSON text, in which ' stands for ". Prints it if not. */
bool json_matches(const json_t *value, const char *expected);

/*
 * Frees the output. In `parts`, which ends with NULL, ' stands for ", and a leading ! for "lacks".
 */
bool text_has_all(char *output, const char *const *parts);

#define ASSERT_HAS(text, ...) CU_ASSERT(text_has_all(text, (const char *[]){ __VA_ARGS__, NULL }))

#endif
