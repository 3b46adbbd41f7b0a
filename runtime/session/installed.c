#include "runtime/session/installed.h"

#include <stdio.h>
#include <stdlib.h>

#include "runtime/session/trust.h"

int installed_file(char path[PATH_MAX], const char *folder, const char *name, struct error *error)
{
	struct trust_check check;

	snprintf(path, PATH_MAX, "%s/%s", folder, name);

	const char *fault = __ctrace_trust_fault(&check, path, secure_getenv("SUDO_UID"));

	if (fault && !*fault)
		return error_set(error, 0, "%s is missing; install ctrace again", path);
	if (fault)
		return error_set(error, 0, "%s" TRUST_REFUSAL "%s%s" TRUST_ADVICE, path, check.path,
				 fault);
	return 0;
}
