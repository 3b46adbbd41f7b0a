/* A function's symbol and printable names. */
#ifndef CTRACE_NAMES_H
#define CTRACE_NAMES_H

#include "plugin/base/gcc_api.h"

struct function_names {
	std::string symbol;
	std::string name;      /* as gprof prints it */
	std::string bare_name; /* qualified, without parameters */
	uint32_t hash;         /* the same for a declaration and its definition; never 0 */
};

function_names names_of(tree function);

/* The hash for a callee that has no declaration, such as a libcall of memcpy(). */
uint32_t symbol_hash(const char *symbol);

#endif
