/*
 * A leak hunt. Two callers use copy_text(), and one path loses the copy. From the project's root:
 *
 *	gcc -O2 -fplugin=build/ctrace.so examples/leak.c -o leak
 *	build/ctrace record --memory ./leak
 *	build/ctrace report -bp --sort=leaked
 *	build/ctrace export --format=folded --weight=leaked
 *	build/ctrace flame --weight=leaked -o leak.svg
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Annotated functions keep their probes where they are inlined. */

/** @ProfileGroup("text") */
static char *copy_text(const char *text)
{
	char *copy = strdup(text);

	if (!copy)
		abort();
	return copy;
}

/** @ProfileCaption("log #line") */
static void log_line(const char *line)
{
	char *key = copy_text(line);

	key[strcspn(key, "=")] = 0;
	if (!*key)
		puts("a setting has no name");
	free(key);
}

/** @ProfileCaption("parse #line") */
static long parse_setting(const char *line)
{
	char *copy = copy_text(line);
	const char *equals = strchr(copy, '=');

	if (!equals)
		return 0; /* NOLINT(clang-analyzer-unix.Malloc): the leak to be found */

	long value = strtol(equals + 1, NULL, 10);

	free(copy);
	return value;
}

int main(void)
{
	static const char *const lines[] = { "width=80", "height=24", "verbose", "depth=3" };
	long sum = 0;

	for (int i = 0; i < 1000; i++) {
		log_line(lines[i % 4]);
		sum += parse_setting(lines[i % 4]);
	}
	return sum == 250 * (80 + 24 + 3) ? EXIT_SUCCESS : EXIT_FAILURE;
}
