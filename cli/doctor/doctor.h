/* What the checks of `ctrace doctor` share. */
#ifndef CTRACE_DOCTOR_H
#define CTRACE_DOCTOR_H

#include <glib.h>
#include <stdbool.h>

struct examination {
	char **compiler; /* its words, as in "ccache gcc" */
	char *libraries;
	char *headers;
	char *scratch; /* a folder */
	char *sample;  /* the probed program */
	GString *seen; /* by the check under way */
	GString *fix;
};

/* A check fills `seen`. If it fails it fills `fix` too, and returns false. */
bool check_files(struct examination *exam);
bool check_compiler(struct examination *exam);
bool check_plugin(struct examination *exam);
bool check_short_name(struct examination *exam);
bool check_recording(struct examination *exam);
bool check_summary(struct examination *exam);
bool check_memory(struct examination *exam);
bool check_switches(struct examination *exam);
bool check_lttng(struct examination *exam);
bool check_clock(struct examination *exam);
bool check_restartable_sequences(struct examination *exam);
bool check_counters(struct examination *exam);
bool check_tracing_group(struct examination *exam);

/* Both set `seen`. They return true and false. */
bool exam_pass(struct examination *exam, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool exam_fail(struct examination *exam, const char *fix, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

enum {
	NOT_STARTED = -1
};

/*
 * Runs `command` followed by `arguments`, and puts all that it says into `seen`. Returns its status
 * as a shell would give it, or NOT_STARTED.
 */
int exam_run(struct examination *exam, char *const *command, const char *const *arguments);

#endif
