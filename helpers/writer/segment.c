#include "helpers/writer/segment.h"

#include <dirent.h>
#include <errno.h>
#include <linux/futex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/shm.h>
#include <unistd.h>

#include "runtime/sys/kernel.h"

/* Unlike a robust mutex, this puts no pointer into memory that others can write. */
static void show_own_death(uint32_t *word)
{
	static struct robust_list_head head;
	static struct robust_list only = { &head.list };

	head = (struct robust_list_head){ { &only }, (char *)word - (char *)&only, NULL };
	*word = gettid();
	syscall(SYS_set_robust_list, &head, sizeof head);
}

/* Earlier writers have left a marker for each module whose functions are listed. */
static void note_listed_modules(uint32_t *listed)
{
	const size_t prefix = strlen(TRACE_LISTED_PREFIX);
	DIR *folder = opendir(".");
	uint32_t count = 0;

	for (const struct dirent *entry;
	     folder && count < BUFFERS_LISTED_MODULES && (entry = readdir(folder));)
		if (strncmp(entry->d_name, TRACE_LISTED_PREFIX, prefix) == 0)
			listed[count++] = strtoul(entry->d_name + prefix, NULL, 10);
	if (folder)
		closedir(folder);
}

int segment_create(struct output *output, struct ctrace_segment *address, struct error *error)
{
	int id = shmget(IPC_PRIVATE, address->bytes, SHM_NORESERVE | 0600);
	long result = id < 0 ? -errno : buffers_map(&output->buffers, id, address->bytes);

	/* The kernel then removes it with its last mapping. Linux still lets others map it. */
	shmctl(id, IPC_RMID, NULL);
	if (result)
		return error_set(error, (int)-result,
				 "cannot get System V shared memory; lower --buffer-size, or raise "
				 "kernel.shmmax, kernel.shmmni or 'ulimit -v'");
	if (getrandom(&address->token, sizeof address->token, 0) != sizeof address->token)
		return error_set(error, errno, "cannot get a random number");
	address->id = output->segment = id;
	output->buffers.header->token = address->token;
	show_own_death(&output->buffers.header->writer_tid);
	note_listed_modules(output->buffers.header->listed);
	return 0;
}

bool segment_has_users(const struct output *output)
{
	struct shmid_ds segment;

	return shmctl(output->segment, IPC_STAT, &segment) != 0 || segment.shm_nattch > 1;
}

void segment_empty(const struct output *output)
{
	const struct buffers *buffers = &output->buffers;
	size_t kept = 2 * BUFFERS_HEADER_AT;

	madvise(buffers->gate + kept, buffers->bytes - kept, MADV_REMOVE);
}
