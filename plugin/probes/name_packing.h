/* Packs a function's long names: see common/abi/names_abi.h. */
#ifndef CTRACE_NAME_PACKING_H
#define CTRACE_NAME_PACKING_H

#include "plugin/base/names.h"

/* A piece; or if that is empty, a part of the name to repeat. */
struct name_step {
	std::string piece;
	size_t start, length;
};

/* It depends on the name alone, since the runtime compares the names of different files. */
bool name_needs_packing(const std::string &name);

/* A short text that stands for the name where names are only compared. */
std::string name_digest(const std::string &name);

/* The steps that spell the name, the bare name and the symbol. */
std::vector<name_step> name_steps(const function_names &names);

#endif
