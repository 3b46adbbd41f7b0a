/* A function's parameters and result as the source has them, for `record --args`. */
#ifndef CTRACE_PLUGIN_ARGUMENTS_H
#define CTRACE_PLUGIN_ARGUMENTS_H

#include "common/abi/argument_abi.h"
#include "plugin/base/gcc_api.h"

struct argument {
	std::string name;
	unsigned origin;    /* see argument_origin() */
	unsigned type;      /* enum ctrace_argument_type */
	unsigned bytes = 0; /* that are passed: the value's, or a pointer's */
	bool is_reference = false;
};

struct signature {
	argument result;
	std::vector<argument> parameters;
};

/* For a function that has not been cloned yet. */
signature signature_of(tree function);

/* A number that a parameter shares with its copies in the function's clones. */
inline unsigned argument_origin(tree parameter)
{
	return DECL_UID(DECL_ORIGIN(parameter));
}

#endif
