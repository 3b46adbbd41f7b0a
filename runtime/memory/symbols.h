/* Asks the dynamic loader about the functions that the watcher stands in front of. */
#ifndef CTRACE_SYMBOLS_H
#define CTRACE_SYMBOLS_H

#include <stdbool.h>

bool symbols_share_module(const void *one, const void *other);
bool symbol_is_ours(const void *address);

/*
 * Also searches the libraries that dlopen() has kept out of the global scope, oldest first, and
 * keeps the one that defines it loaded. Returns NULL if none does.
 */
void *symbol_find_in_any_module(const char *name);

#endif
