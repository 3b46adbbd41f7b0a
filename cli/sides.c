#include "cli/sides.h"

#include <getopt.h>

/* getopt_long() moves operands behind the options, so this notes which ones follow --vs. */
static int note_vs(const struct option_spec *option, const char *value, struct error *error)
{
	struct sides *sides = option->target;

	(void)value;
	if (sides->after_vs)
		return error_set(error, 0, "it may be given only once");
	sides->after_vs = g_ptr_array_new();
	for (char **argument = sides->argv + optind; *argument; argument++)
		g_ptr_array_add(sides->after_vs, *argument);
	return 0;
}

struct option_spec sides_option(struct sides *sides)
{
	return (struct option_spec){ "vs",    0,
				     NULL,    "separates the old traces from the new ones",
				     note_vs, sides };
}

void sides_count(const struct sides *sides, const char *const *paths, uint32_t counts[SIDE_COUNT])
{
	counts[SIDE_OLD] = counts[SIDE_NEW] = 0;
	for (const char *const *path = paths; *path; path++) {
		bool is_new = sides->after_vs ? g_ptr_array_find(sides->after_vs, *path, NULL)
					      : path > paths;

		counts[is_new ? SIDE_NEW : SIDE_OLD]++;
	}
}

void sides_warn_of_backups(const char *const *paths, const uint32_t counts[SIDE_COUNT],
			   struct run *run)
{
	for (int side = 0; side < SIDE_COUNT; paths += counts[side++]) {
		for (uint32_t i = 0; i < counts[side]; i++) {
			g_autofree char *backup = g_strconcat(paths[i], ".old", NULL);

			for (uint32_t j = 0; j < counts[side]; j++)
				if (strcmp(paths[j], backup) == 0)
					run_warn(
						run,
						"%s is the earlier trace that %s has replaced, and "
						"counts as another run of that side",
						backup, paths[i]);
		}
	}
}

void sides_clear(struct sides *sides)
{
	g_clear_pointer(&sides->after_vs, g_ptr_array_unref);
}
