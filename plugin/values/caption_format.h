/* How a caption shows an object: by its type, or as `:text` or `:hex` asks. */
#ifndef CTRACE_CAPTION_FORMAT_H
#define CTRACE_CAPTION_FORMAT_H

#include "plugin/values/caption_reference.h"
#include "plugin/values/caption_value.h"

/*
 * Moves `path` to the bytes to read. Returns what is wrong, or "". The shape has no placeholder if
 * the object's type does not suit the format.
 */
std::string format_apply(const caption_scope &scope, const caption_piece &reference,
			 size_t template_room, object_path *path, shape *form);

/* Says why format_apply() found no placeholder. */
std::string format_advice(const caption_piece &reference, tree type);

#endif
