/* Finds the few tiny functions that make most of a large trace. */
#ifndef CTRACE_ADVICE_H
#define CTRACE_ADVICE_H

#include <glib.h>

/* Appends a sentence to `line` if there are such functions. It reads only the first calls. */
void advice_on_tiny_functions(GString *line, const char *directory);

#endif
