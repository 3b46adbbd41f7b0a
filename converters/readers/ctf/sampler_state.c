#include "converters/readers/ctf/sampler_state.h"

#include <stdbool.h>
#include <unistd.h>

#include "converters/readers/ctf/folder.h"

struct sampler_state sampler_state_read(const char *folder)
{
	struct sampler_state state = { 0 };
	struct flock lock = observer_lock(ROLE_SAMPLER, F_RDLCK);
	int descriptor = folder_open(folder, OBSERVER_FILE);

	if (descriptor < 0)
		return state;

	/* Tests the lock first, because a sampler notes that it has finished before it unlocks. */
	bool at_work = fcntl(descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;

	if (pread(descriptor, &state, sizeof state, 0) != sizeof state)
		state = (struct sampler_state){ 0 };
	state.finished += at_work && state.finished < state.begun;
	close(descriptor);
	return state;
}
