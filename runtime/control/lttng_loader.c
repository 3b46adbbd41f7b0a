#include "runtime/control/lttng_loader.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "common/format/clock.h"
#include "common/format/session_shm.h"
#include "runtime/session/installed.h"
#include "runtime/session/lttng_query.h"
#include "runtime/session/settings.h"
#include "runtime/sys/detached.h"
#include "runtime/sys/kernel.h"
#include "runtime/sys/loader.h"

enum {
	MAX_PASSED_VARIABLES = 32,
	START_MS = 3000,
	FLUSH_MS = 1000
};

static struct session_shm *forwarder_shm;

static bool has_session(const char *runtime_folder)
{
	char path[PATH_MAX];
	struct error error;
	const char *cause;
	__typeof__(ctrace_lttng_has_session) *ask =
		installed_file(path, runtime_folder, QUERY_FILE, &error)
			? NULL
			: loader_load(path, QUERY_SYMBOL, &cause);

	return ask && ask();
}

static const char *setting(void)
{
	const char *value = getenv(LTTNG_VARIABLE);

	return getauxval(AT_SECURE) ? "0" : value ? value : "";
}

/*
 * With per-process buffers LTTng names a trace by thread name, pid and second, which exec can leave
 * unchanged. LTTng-UST reads the name as it loads.
 */
static void *load_under_own_name(const char *path, const char **cause)
{
	char name[16] = "", unique[16];

	kernel_call(SYS_prctl, PR_GET_NAME, name);
	snprintf(unique, sizeof unique, "%.8s.%06x", name,
		 (unsigned)(monotonic_ns() / 1000 & 0xffffff));
	kernel_call(SYS_prctl, PR_SET_NAME, unique);
	void *provider = loader_load(path, PROVIDER_SYMBOL, cause);

	kernel_call(SYS_prctl, PR_SET_NAME, name);
	return provider;
}

static void report_no_events(const char *cause, const char *advice)
{
	const char *path = getenv(SESSION_SHM_VARIABLE);
	struct session_shm *session = path ? session_shm_map(path, false, false) : NULL;

	fprintf(stderr, "ctrace: cannot send events to LTTng: %s%s\n", cause, advice);
	if (!session)
		return;
	session->modules++;
	session->session_losses |= SESSION_UNREACHED;
	munmap(session, sizeof *session);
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
	struct error error;
	const char *cause = loader_obstacle();

	if (!cause && loader_has_probed("clock_gettime"))
		cause = "LTTng would take its times from the program's own clock_gettime()";
	if (cause) {
		if (asked)
			report_no_events(cause, ". Try --lttng=packed, or CTRACE_LTTNG=packed");
		return NULL;
	}
	if (!asked && !has_session(runtime_folder))
		return NULL;
	if (installed_file(path, runtime_folder, PROVIDER_FILE, &error)) {
		if (asked)
			report_no_events(error.message, "");
		return NULL;
	}
	void *provider = getenv(SESSION_SHM_VARIABLE) ? load_under_own_name(path, &cause)
						      : loader_load(path, PROVIDER_SYMBOL, &cause);

	if (!provider && asked)
		report_no_events(cause, "");
	return provider;
}

static bool concerns_forwarder(const char *variable)
{
	static const char *const prefixes[] = { "LTTNG_", "HOME=", "LD_LIBRARY_PATH=" };

	for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
		if (strncmp(variable, prefixes[i], strlen(prefixes[i])) == 0)
			return true;
	return false;
}

static long start_forwarder(const char *program, const char *folder, struct session_shm *held)
{
	const char *arguments[] = { program, folder, NULL };
	/* When a session's buffers are full, the forwarder waits and the program does not. */
	const char *variables[MAX_PASSED_VARIABLES + 1] = { "LTTNG_UST_ALLOW_BLOCKING=1" };
	size_t count = 1;

	for (char **variable = environ; variable && *variable; variable++)
		if (count < MAX_PASSED_VARIABLES && concerns_forwarder(*variable))
			variables[count++] = *variable;
	return detached_start(arguments, variables, -1, held, sizeof *held);
}

static const char *fail_to_spool(const char *what, int cause)
{
	fprintf(stderr, "ctrace: cannot send packed events to LTTng: %s: %s\n", what,
		strerror(cause));
	return NULL;
}

const char *lttng_spool(const char *runtime_folder)
{
	static char spool[PATH_MAX];
	char program[PATH_MAX], folder[PATH_MAX / 2], session_shm_path[PATH_MAX];
	const char *temporary = getenv("TMPDIR");
	struct error error;

	if (strcmp(setting(), "packed") != 0)
		return NULL;
	if (installed_file(program, runtime_folder, FORWARDER_FILE, &error)) {
		fprintf(stderr, "ctrace: cannot send packed events to LTTng: %s\n", error.message);
		return NULL;
	}
	snprintf(folder, sizeof folder, "%s/ctrace-XXXXXX",
		 temporary && *temporary == '/' ? temporary : "/tmp");
	if (!mkdtemp(folder))
		return fail_to_spool(folder, errno);
	snprintf(spool, sizeof spool, "%s/" SPOOL_FOLDER, folder);
	snprintf(session_shm_path, sizeof session_shm_path, "%s/" SESSION_SHM_FILE, folder);
	struct session_shm *made =
		mkdir(spool, 0700) == 0 ? session_shm_map(session_shm_path, true, true) : NULL;
	long result = made ? start_forwarder(program, folder, made) : -errno;

	if (made && result == 0) {
		/* It waits as long as LTTng-UST itself would wait for its daemon. */
		for (int ms = 0; ms < START_MS && !made->ready; ms++)
			kernel_sleep(NS_PER_SECOND / 1000);
		forwarder_shm = made;
		return spool;
	}
	unlink(session_shm_path);
	rmdir(spool);
	rmdir(folder);
	return fail_to_spool(folder, (int)-result);
}

void lttng_await_forwarder(void)
{
	if (!forwarder_shm || forwarder_shm->unwanted)
		return;
	uint32_t asked = __atomic_add_fetch(&forwarder_shm->flushes_asked, 1, __ATOMIC_SEQ_CST);

	kernel_wake_all(&forwarder_shm->flushes_asked);
	for (int ms = 0;
	     ms < FLUSH_MS && !forwarder_shm->unwanted && forwarder_shm->flushes_done < asked; ms++)
		kernel_sleep(NS_PER_SECOND / 1000);
}
