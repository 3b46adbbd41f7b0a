/* Shorter forms of one function's name. Each is a string to g_free(). */
#ifndef CTRACE_SHORTEN_H
#define CTRACE_SHORTEN_H

#include <glib.h>

#include "converters/model/run.h"

enum {
	SHORT_NAME_CHARACTERS = 80,      /* the aim; a name of no more is left alone */
	MOST_SHORT_NAME_CHARACTERS = 110 /* where the name itself or a difference needs them */
};

/* The part of the name that is shortened: all but a template's return type. */
const char *name_without_result(const struct function *function);

/*
 * Leaves out what says little, and as many arguments as it must:
 * "std::vector<…Order…>::push_back(…)". `differences` are offsets in name_without_result(), at
 * which it differs from other names. The arguments there are shown in any case.
 */
char *name_shorten(const struct function *function, const uint32_t *differences, uint32_t count);

/* The source's name without any arguments, as a glob may spell it: "std::vector::push_back". */
char *name_plain(const struct function *function);

/* The last `scopes` scopes of that: "vector::push_back" for 2. */
char *name_ending(const struct function *function, unsigned scopes);

#endif
