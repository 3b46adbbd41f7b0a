/*
 * An observer is a process that runs beside the program. One writes the files and asks for samples,
 * one adds up summaries and one collects context switches, so that the program needs no
 * descriptor, timer, signal or thread.
 */
#ifndef CTRACE_OBSERVER_H
#define CTRACE_OBSERVER_H

#include "runtime/session/buffers.h"
#include "runtime/session/recording.h"
#include "runtime/session/settings.h"

#define OBSERVER_PROGRAM "ctrace-observer"

/* Who starts a writer. It is an argument of the writer. */
enum writer_kind {
	WRITER_OF_PROGRAM,
	WRITER_OF_RECORD, /* it serves processes in any PID namespace */
	WRITER_OF_ATTACH, /* it also ends the recording when `record` ends */
};

/*
 * Maps the buffers of a writer that has these options, and starts one if need be. Returns
 * 0 or -1.
 */
int observer_join_writer(const struct recording *recording, const struct settings *settings,
			 const char *options, enum writer_kind kind, const char *runtime_folder,
			 struct buffers *buffers, struct error *error);

/* The same, but starts none. Returns whether it has found one. */
bool observer_find_writer(const struct recording *recording, const struct settings *settings,
			  const char *options, struct buffers *buffers);

/*
 * Starts the other observers that the settings need, unless they watch process `pid` already, as
 * under `ctrace record`. Returns 0 or -1.
 */
int observer_ensure(const struct recording *recording, const struct settings *settings, int pid,
		    const char *runtime_folder, struct error *error);

/* For `record`: lets those observers exit, and waits for that unless they still watch others. */
void observer_release(const struct recording *recording);

#endif
