/*
 * The outputs that list single calls. Give `consumer` the calls, then finish, then free:
 *
 *	struct call_writer *writer = replay_new(stdout, false);
 *
 *	traces_read(run, paths, NULL, &writer->consumer, &error);
 *	cause = writer->finish(writer, run);
 *	writer->free(writer);
 *
 * None needs much stack. Each constructor returns NULL when out of memory.
 */
#ifndef CTRACE_CALL_WRITER_H
#define CTRACE_CALL_WRITER_H

#include <stdio.h>

#include "common/base/json.h"
#include "converters/model/call.h"

struct call_writer {
	struct consumer consumer;
	/* Writes the rest, and may add a warning to the run. Returns 0 or an errno value. */
	int (*finish)(struct call_writer *writer, struct run *run);
	void (*free)(struct call_writer *writer);
};

/* The call tree as text. */
struct call_writer *replay_new(FILE *out, bool colour);

/* Trace Event JSON of the longest `max_calls` calls, or of all if that is 0. */
struct call_writer *timeline_new(FILE *out, uint64_t max_calls);

/* The dump of the PHP profiler forp. A large one goes through temporary files. */
struct call_writer *forp_new(FILE *out);

/* Makes finish() call `write_members` inside the dump's "inspect" object. */
void forp_set_inspect(struct call_writer *forp, void (*write_members)(struct json *, const void *),
		      const void *argument);

/* Gives `pusec` by index in `stack`, in place of the processes' estimates. It is not copied. */
void forp_set_probe_costs(struct call_writer *forp, const uint64_t *probe_ns);

/* The length of "ns::Map<a::b>" in "ns::Map<a::b>::operator std::string". */
size_t forp_class_length(const char *bare_name);

/* forp's readers join `class` to this, so a member's name has no scope. */
const char *forp_function_name(const struct function *function);

/* The file of {main}: that of main(), or else of the first call. NULL if there is neither. */
const char *forp_main_file(const struct run *run);

#endif
