/* The folder that all processes of one boot record into, and its status file. */
#ifndef CTRACE_RECORDING_H
#define CTRACE_RECORDING_H

#include <limits.h>
#include <sys/resource.h>

#include "converters/core/error.h"
#include "converters/core/trace_format.h"

/* Names the shared memory in which `record` hears of processes that cannot open the recording. */
#define LOSS_BOX_VARIABLE "CTRACE_LOSS_BOX"

struct loss_box {
	uint64_t secret; /* ids are reused, so the variable holds this too */
	uint32_t losses;
};

struct recording {
	char folder[PATH_MAX - 32];
	char status_path[PATH_MAX];
	struct trace_status *status; /* mapped */
	uint64_t status_inode;
};

/*
 * Joins the recording in `directory`, making either where it is missing, and selects its clock.
 * Returns 0, or a negative errno value.
 */
int recording_join(struct recording *recording, const char *directory, struct error *error);

/* The rest are safe in a probe. */

/* Returns 0, or a negative errno value: the folder may be gone, or another may have its name. */
int recording_check_place(const struct recording *recording);

struct trace_note recording_end_note(enum trace_note_kind kind, uint32_t pid,
				     const struct rusage *usage);
void recording_note(const struct recording *recording, const struct trace_note *note);
enum trace_loss loss_of_errno(int cause);

#endif
