/* Finds the functions that gprof's symbols name: GLOB, FILE, LINE, FILE:GLOB or FILE:LINE. */
#ifndef CTRACE_REPORT_SYMBOLS_H
#define CTRACE_REPORT_SYMBOLS_H

#include "converters/writers/report/report_options.h"

/* Sets of merged functions. Each is NULL if the struct symbol_choice lacks that list. */
typedef struct chosen_functions {
	GHashTable *only;
	GHashTable *without;
} chosen_functions;

/* Fails if a symbol matches nothing. Clear `chosen` in either case. */
int symbols_find(const struct run *run, const struct symbol_choice *choice,
		 struct chosen_functions *chosen, struct error *error);

void chosen_functions_clear(struct chosen_functions *chosen);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(chosen_functions, chosen_functions_clear)

#endif
