/*
 * await_forwarder FOLDER: returns when the forwarder that serves FOLDER has dealt with every record
 * written so far.
 */
#include <err.h>
#include <limits.h>
#include <stdio.h>

#include "common/format/session_shm.h"

int main(int argc, char **argv)
{
	char path[PATH_MAX];

	snprintf(path, sizeof path, "%s/" SESSION_SHM_FILE, argc > 1 ? argv[1] : ".");

	struct session_shm *shm = session_shm_map(path, false, false);

	if (!shm)
		err(1, "cannot map %s", path);
	for (uint32_t asked = ++shm->flushes_asked; shm->flushes_done < asked;)
		usleep(1000);
	return 0;
}
