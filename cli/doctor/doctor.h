/* What the checks of `ctrace doctor` share. */
#ifndef CTRACE_DOCTOR_H
#define CTRACE_DOCTOR_H

#include <glib.h>
#include <stdbool.h>

struct doctor {
	char **compiler; /* split into words, as in "ccache gcc" */
	char *libraries;
	char *headers;
	char *scratch;    /* a temporary folder */
	char *sample;     /* the probed program */
	GString *message; /* what the current check found */
	GString *fix;
};

/* Each check sets `message`. One that fails also sets `fix`, and returns false. */
bool check_files(struct doctor *doctor);
bool check_compiler(struct doctor *doctor);
bool check_plugin(struct doctor *doctor);
bool check_short_name(struct doctor *doctor);
bool check_recording(struct doctor *doctor);
bool check_summary(struct doctor *doctor);
bool check_memory(struct doctor *doctor);
bool check_switches(struct doctor *doctor);
bool check_lttng(struct doctor *doctor);
bool check_clock(struct doctor *doctor);
bool check_restartable_sequences(struct doctor *doctor);
bool check_counters(struct doctor *doctor);
bool check_tracing_group(struct doctor *doctor);

/* Both set `message`. The first returns true, and the second false. */
bool doctor_pass(struct doctor *doctor, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool doctor_fail(struct doctor *doctor, const char *fix, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

enum {
	NOT_STARTED = -1
};

/*
 * Runs `command` followed by `arguments`, and puts its output and errors into `message`. Returns
 * its status as a shell would give it, or NOT_STARTED.
 */
int doctor_run(struct doctor *doctor, char *const *command, const char *const *arguments);

#endif
