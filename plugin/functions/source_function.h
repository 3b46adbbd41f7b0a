/* A function as the source has it, which its clones, parts and inlined copies all lead back to. */
#ifndef CTRACE_SOURCE_FUNCTION_H
#define CTRACE_SOURCE_FUNCTION_H

#include "plugin/base/names.h"
#include "plugin/values/caption.h"

struct source_function {
	function_names names;
	std::string file;
	unsigned line;
	unsigned flags; /* enum ctrace_function_flag */
	annotations notes;
	caption_layout caption;
	bool probed = false;
	bool marked = false;           /* probed also where it is inlined */
	mutable bool has_code = false; /* a descriptor has been written for it */
};

/* Describes a function that has not been cloned or inlined yet. */
source_function *source_function_add(tree function);

/* Returns NULL for what the compiler made by itself, such as a thunk. */
source_function *source_function_of(tree function);

bool is_probed(tree function);

const std::vector<source_function *> &source_functions();

/* Tells apart two functions of one name and line. */
uint32_t source_function_hash(const source_function &function);

#endif
