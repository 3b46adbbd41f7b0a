#include "cli/observation.h"

#include "runtime/observer.h"

int observation_begin(struct observation *observation, const struct recording *recording,
		      const struct settings *settings, const char *runtime_folder,
		      struct error *error)
{
	*observation = (struct observation){ .recording = recording };
	return recording->status ? observer_ensure(recording, settings, runtime_folder, error) : 0;
}

void observation_end(struct observation *observation, const char *directory,
		     const struct program *program)
{
	(void)directory;
	(void)program;
	observer_release(observation->recording);
}
