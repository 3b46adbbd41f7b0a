/* A function of the source code. All its clones and inlined copies refer to the same one. */
#ifndef CTRACE_SOURCE_FUNCTION_H
#define CTRACE_SOURCE_FUNCTION_H

#include "plugin/base/names.h"
#include "plugin/values/arguments.h"
#include "plugin/values/caption.h"

struct source_function {
	function_names names;
	std::string file;
	unsigned line;
	unsigned flags; /* enum ctrace_function_flag */
	annotations notes;
	caption_layout caption;
	signature arguments;
	const source_function *result_event = nullptr; /* if the caption has #return */
	bool probed = false;
	bool marked = false; /* it gets markers, and so is probed where it is inlined too */
	mutable bool has_code = false; /* a descriptor has been written for it */
};

/* Describes a function that has not been cloned or inlined yet. */
source_function *source_function_add(tree function);

/* Describes a region, a counter, a mark or a flow. `kind` is its flag. */
source_function *source_function_of_macro(const std::string &name, unsigned kind,
					  location_t location);

inline bool source_function_is_macro(const source_function &source)
{
	return source.flags & (CTRACE_FUNCTION_REGION | CTRACE_FUNCTION_EVENT);
}

/* Returns NULL for a function that the compiler generated, such as a thunk. */
source_function *source_function_of(tree function);

/* Each variant of a constructor or destructor has its own symbol. Returns NULL if none matches. */
source_function *source_function_named(const std::string &symbol);

/* What a glob is matched against. It points into `source`. */
glob_function source_function_names(const source_function &source);

bool is_probed(tree function);

/* A hash of the source file, which tells apart two functions with the same name and line. */
uint32_t source_function_hash(const source_function &function);

#endif
