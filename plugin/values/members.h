/* Finds the members of structures and classes, using nothing of the C or C++ front end. */
#ifndef CTRACE_MEMBERS_H
#define CTRACE_MEMBERS_H

#include "plugin/base/gcc_api.h"

struct member {
	std::string name;
	tree field;
	/* From the start of the object; negative in a virtual base or after a variable array. */
	HOST_WIDE_INT bit_offset;
	bool ambiguous; /* two bases have one of this name */
};

/* Includes the members of anonymous members and of base classes, unless they are hidden. */
std::vector<member> members_of(tree type);

/* Returns null if there is none. */
const member *member_named(const std::vector<member> &members, const std::string &name);

/* Whether `type` is an instance of the standard library's template `name`. */
bool is_standard_class(tree type, const char *name);

#endif
