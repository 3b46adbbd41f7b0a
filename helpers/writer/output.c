#include "helpers/writer/output.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "common/process/bus_errors.h"
#include "runtime/session/recording.h"

int output_open(struct output *output, struct error *error)
{
	int fd = open(TRACE_STATUS_FILE, O_RDWR);

	output->status = fd < 0 ? MAP_FAILED
				: mmap(NULL, sizeof *output->status, PROT_READ | PROT_WRITE,
				       MAP_SHARED, fd, 0);
	if (output->status == MAP_FAILED)
		return error_set(error, errno, "cannot open the recording's " TRACE_STATUS_FILE);
	close(fd);
	output->session = session_shm_map(SESSION_SHM_FROM_SPOOLED_RECORDING, false, false);
	return 0;
}

void output_note(struct output *output, const struct trace_note *note)
{
	int fd = open(TRACE_STATUS_FILE, O_WRONLY | O_APPEND);

	errno = fd < 0 ? errno : ENOSPC;
	if (fd < 0 || write(fd, note, sizeof *note) != sizeof *note)
		output_fail(output, loss_of_errno(errno));
	if (fd >= 0)
		close(fd);
}

void output_fail(struct output *output, enum trace_loss loss)
{
	output->shortages |= loss;
	buffers_lose(&output->buffers, loss);
}

/* A store would make the page dirty even if it changed nothing. */
static void add_flags(uint32_t *flags, uint32_t more)
{
	if (more & ~*flags)
		__atomic_fetch_or(flags, more, __ATOMIC_RELAXED);
}

/* The mapping is private by now. A file that has been truncated stays so, and readers say that. */
static void save_by_writing(struct output *output)
{
	const struct trace_status *status = output->status;

	if (status->magic != TRACE_STATUS_MAGIC || !memcmp(status, &output->saved, sizeof *status))
		return;

	int fd = open(TRACE_STATUS_FILE, O_WRONLY);

	output->is_unsaved = pwrite(fd, status, sizeof *status, 0) != sizeof *status;
	if (!output->is_unsaved)
		output->saved = *status;
	close(fd);
}

void output_update_status(struct output *output)
{
	const struct buffers_header *header = output->buffers.header;
	struct trace_status *status = output->status;
	uint32_t modules = header->modules;

	add_flags(&status->losses, __atomic_load_n(&header->losses, __ATOMIC_ACQUIRE));
	add_flags(&status->modes, header->modes);
	if (header->first_stop_ticks && !status->first_stop_ticks)
		status->first_stop_ticks = header->first_stop_ticks;
	if (modules != output->modules_added)
		__atomic_fetch_add(&status->modules, modules - output->modules_added,
				   __ATOMIC_RELAXED);
	output->modules_added = modules;
	if (bus_errors_have_struck())
		save_by_writing(output);
}
