#include "cli/doctor/doctor.h"

#include <signal.h>
#include <sys/wait.h>

bool doctor_report(struct doctor *doctor, const char *fix, const char *format, ...)
{
	va_list values;

	va_start(values, format);
	/* The arguments may point into `message`. */
	g_autofree char *text = g_strdup_vprintf(format, values);

	va_end(values);
	g_string_assign(doctor->message, text);
	g_string_assign(doctor->fix, fix ? fix : "");
	return !fix;
}

static void unblock_signals(void *unused)
{
	sigset_t none;

	(void)unused;
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

int doctor_run(struct doctor *doctor, char *const *command, const char *const *arguments)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_autoptr(GError) failure = NULL;
	g_autofree char *output = NULL;
	g_autofree char *errors = NULL;
	int status;

	g_strv_builder_addv(builder, (const char **)command);
	g_strv_builder_addv(builder, (const char **)arguments);

	g_auto(GStrv) argv = g_strv_builder_end(builder);

	if (!g_spawn_sync(NULL, argv, NULL, G_SPAWN_SEARCH_PATH, unblock_signals, NULL, &output,
			  &errors, &status, &failure)) {
		g_string_assign(doctor->message, failure->message);
		return -1;
	}
	g_string_printf(doctor->message, "%s%s", output, errors);
	while (g_str_has_suffix(doctor->message->str, "\n"))
		g_string_truncate(doctor->message, doctor->message->len - 1);
	status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
	if (status && !doctor->message->len)
		g_string_printf(doctor->message, "%s ended with status %d", argv[0], status);
	return status;
}
