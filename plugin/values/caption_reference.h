/* Follows one reference of a caption, such as #table->rows[i].name, to its value. */
#ifndef CTRACE_CAPTION_REFERENCE_H
#define CTRACE_CAPTION_REFERENCE_H

#include "plugin/values/caption_scope.h"

extern "C" {
#include "plugin/values/caption_parser.h"
}

inline std::string text_of(caption_span span)
{
	return { span.start, span.length };
}

/* These return what is wrong, or "". A C++ reference resolves to what it refers to. */
std::string reference_resolve(const caption_scope &scope, const caption_path &reference,
			      object_path *path);
std::string reference_resolve_operand(const caption_scope &scope, caption_span operand,
				      computation *number);

/*
 * Moves to an array, or to a pointer to elements. `count` is left empty if nothing says how many
 * there are. Returns false if the object has no elements that lie side by side.
 */
bool reference_enter_elements(object_path *path, computation *count);

#endif
