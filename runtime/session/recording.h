/* The folder that all processes of one boot record into, and its status file. */
#ifndef CTRACE_RECORDING_H
#define CTRACE_RECORDING_H

#include <limits.h>
#include <sys/resource.h>

#include "common/base/error.h"
#include "common/format/trace_format.h"

struct recording {
	char folder[PATH_MAX - 32];
	char status_path[PATH_MAX];
	struct trace_status *status; /* mapped */
	uint64_t status_inode;
};

/*
 * Joins the recording in `directory`, creating both if necessary, and selects its clock. Until it
 * ends, the process holds a read lock on the status file, so that no other `record` replaces the
 * trace. Returns 0, or a negative errno value.
 */
int recording_join(struct recording *recording, const char *directory, struct error *error);

/* Sets `folder` and `status_path`. Returns 0, or a negative errno value. */
long recording_name(struct recording *recording, const char *directory);

/* Returns 0, or a negative errno value if the folder has been removed or replaced. */
int recording_check_place(const struct recording *recording);

void recording_note(const struct recording *recording, const struct trace_note *note);
enum trace_loss loss_of_errno(int cause);

#endif
