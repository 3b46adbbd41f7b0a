/* CTRACE_OPTIONS. Sources: runtime/session/settings.c */
#include <glib.h>
#include <stdlib.h>

#include "runtime/session/settings.h"

static void check(const struct globs *globs)
{
	if (globs->bytes > sizeof globs->text || (globs->bytes && globs->text[globs->bytes - 1]))
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *text = g_strndup((const char *)data, size);
	struct settings settings = SETTINGS_DEFAULT;
	struct error error;

	if (text && settings_parse(&settings, text, &error) == 0) {
		check(&settings.inside);
		check(&settings.not_inside);
	}
	return 0;
}
