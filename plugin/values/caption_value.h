/* How the runtime reads and shows a single value, in a caption or in an inspected object. */
#ifndef CTRACE_CAPTION_VALUE_H
#define CTRACE_CAPTION_VALUE_H

#include "common/abi/caption_abi.h"
#include "plugin/values/caption_reference.h"

constexpr int WORD_BYTES = 8;

struct shape {
	ctrace_value_kind kind;
	unsigned size;
	std::string placeholder; /* empty if the type cannot be shown */
};

/* Moves `path` on to the bytes that are to be read. Enumerators are named while there is room. */
shape shape_of(object_path *path, size_t template_room);

/* Without its word and its hops. */
ctrace_value value_of(const object_path &path, const shape &form);

/* Returns what is wrong, or "". */
std::string value_set_hops(ctrace_value *value, const std::vector<HOST_WIDE_INT> &bit_offsets);

#endif
