#include "runtime/lttng_loader.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "runtime/kernel.h"

#define DAEMON_SOCKET "lttng-ust-sock-8"

/*
 * A killed daemon leaves its socket's file behind. Connecting with the wrong type tells that from
 * a live one, and the daemon notices nothing.
 */
static bool daemon_listens(const char *folder, const char *subfolder)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	if (!folder || snprintf(address.sun_path, sizeof address.sun_path, "%s/%s/" DAEMON_SOCKET,
				folder, subfolder) >= (int)sizeof address.sun_path)
		return false;
	long fd = kernel_call(SYS_socket, AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC);

	if (fd < 0)
		return false;
	long result = kernel_call(SYS_connect, fd, &address, sizeof address);

	kernel_call(SYS_close, fd);
	return result == -EPROTOTYPE;
}

static bool any_daemon_listens(void)
{
	const char *home = getenv("LTTNG_HOME");

	return daemon_listens("/var/run", "lttng") ||
	       daemon_listens(home ? home : getenv("HOME"), ".lttng");
}

static const char *setting(void)
{
	const char *value = getenv("CTRACE_LTTNG");

	return getauxval(AT_SECURE) ? "0" : value ? value : "";
}

const struct provider *lttng_load(const char *runtime_folder)
{
	const char *value = setting();
	bool asked = strcmp(value, "1") == 0;
	char path[PATH_MAX];

	if (strcmp(value, "0") == 0 || strcmp(value, "packed") == 0)
		return NULL;
	if (*value && !asked)
		fprintf(stderr, "ctrace: ignoring CTRACE_LTTNG, which must be 0, 1 or packed\n");
	if (!asked && !any_daemon_listens())
		return NULL;
	snprintf(path, sizeof path, "%s/" PROVIDER_FILE, runtime_folder);
	void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);

	if (library)
		return dlsym(library, PROVIDER_SYMBOL);
	const char *cause = dlerror(); /* which also hides it from the program */

	if (asked)
		fprintf(stderr,
			"ctrace: cannot send events to LTTng: %s; is LTTng-UST installed?\n",
			cause);
	return NULL;
}
