#include "converters/analysis/cpu/target_cores.h"

#include <glib.h>

#include "common/base/suggest.h"

#define CORTEX_PREFIX "cortex"

const struct core cores[] = {
	{ "Cortex-A5", 1.57 },
	{ "Cortex-A7", 1.9 },
	{ "Cortex-A8", 2.0 },
	{ "Cortex-A9", 2.5 },
	{ "Cortex-A12", 3.5 },
	{ "Cortex-A15", 3.4 },
	{ "Cortex-A17", 3.2 },
	{ "Cortex-A32", 2.3 },
	{ "Cortex-A35", 2.5 },
	{ "Cortex-A53", 2.3 },
	{ "Cortex-A55", 2.7 },
	{ "Cortex-A57", 4.1 },
	{ "Cortex-A72", 4.7 },
	{ "Cortex-A73", 4.8 },
	{ "Cortex-A75", 5.2 },
	{ "Cortex-R4", 1.67 },
	{ "Cortex-R5", 1.67 },
	{ "Cortex-R7", 2.5 },
	{ "Cortex-R8", 2.5 },
	{ "Cortex-R52", 2.04 },
	{ "Cortex-M0", 0.87 },
	{ "Cortex-M0+", 0.95 },
	{ "Cortex-M1", 0.8 },
	{ "Cortex-M3", 1.25 },
	{ "Cortex-M4", 1.25 },
	{ "Cortex-M7", 2.14 },
	{ "Cortex-M23", 0.98 },
	{ "Cortex-M33", 1.5 },
	{ "Cortex-M35P", 1.5 },
	{ "Cortex-M55", 1.6 },
	{ "ARM7", 0.9 },
	{ "ARM9", 1.1 },
	{ "ARM10E", 1.35 },
	{ "ARM11", 1.2 },
	{ "SC000", 0.87 },
	{ "SC300", 1.25 },
	{ 0 },
};

static const char *short_name(const char *name)
{
	if (g_ascii_strncasecmp(name, CORTEX_PREFIX, strlen(CORTEX_PREFIX)) != 0)
		return name;
	name += strlen(CORTEX_PREFIX);
	return name + strspn(name, "- ");
}

const struct core *core_find(const char *typed, struct error *error)
{
	struct suggestion suggestion = { .typed = short_name(typed) };

	/* As GCC's -mcpu spells it. */
	if (g_ascii_strcasecmp(suggestion.typed, "M0plus") == 0)
		suggestion.typed = "M0+";
	for (const struct core *core = cores; core->name; core++) {
		if (g_ascii_strcasecmp(suggestion.typed, short_name(core->name)) == 0)
			return core;
		suggestion_offer(&suggestion, short_name(core->name));
	}

	g_autofree char *guess =
		suggestion.best ? g_strdup_printf(" did you mean %s?", suggestion.best) : NULL;

	error_set(error, 0,
		  "'%s' is not a known core;%s '--core list' lists them, and --k takes any core's "
		  "DMIPS/MHz",
		  typed, guess ? guess : "");
	return NULL;
}
