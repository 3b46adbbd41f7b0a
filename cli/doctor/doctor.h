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

/* Sets `message` and `fix`. Returns whether the check passed, which is when `fix` is NULL. */
bool doctor_report(struct doctor *doctor, const char *fix, const char *format, ...)
	G_GNUC_PRINTF(3, 4);
#define doctor_pass(doctor, ...) doctor_report(doctor, NULL, __VA_ARGS__)
#define doctor_fail(doctor, fix, ...) doctor_report(doctor, fix, __VA_ARGS__)

/*
 * Runs `command` followed by `arguments`, and puts its output and errors into `message`. Returns
 * its status as a shell would give it, or -1 if it did not start.
 */
int doctor_run(struct doctor *doctor, char *const *command, const char *const *arguments);

#endif
