#include "cli/doctor/doctor.h"

#include <signal.h>
#include <sys/wait.h>

static void set_seen(struct examination *exam, const char *format, va_list values)
{
	/* The values may lie in `seen`. */
	g_autofree char *text = g_strdup_vprintf(format, values);

	g_string_assign(exam->seen, text);
}

bool exam_pass(struct examination *exam, const char *format, ...)
{
	va_list values;

	va_start(values, format);
	set_seen(exam, format, values);
	va_end(values);
	return true;
}

bool exam_fail(struct examination *exam, const char *fix, const char *format, ...)
{
	va_list values;

	g_string_assign(exam->fix, fix);
	va_start(values, format);
	set_seen(exam, format, values);
	va_end(values);
	return false;
}

static void unblock_signals(void *unused)
{
	sigset_t none;

	(void)unused;
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

int exam_run(struct examination *exam, char *const *command, const char *const *arguments)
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
		g_string_assign(exam->seen, failure->message);
		return NOT_STARTED;
	}
	g_string_printf(exam->seen, "%s%s", output, errors);
	while (g_str_has_suffix(exam->seen->str, "\n"))
		g_string_truncate(exam->seen, exam->seen->len - 1);
	status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
	if (status && !exam->seen->len)
		g_string_printf(exam->seen, "%s ended with status %d", argv[0], status);
	return status;
}
