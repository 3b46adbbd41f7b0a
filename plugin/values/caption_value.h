/* How the runtime reads and shows a single value, in a caption or in an inspected object. */
#ifndef CTRACE_CAPTION_VALUE_H
#define CTRACE_CAPTION_VALUE_H

#include "plugin/values/object_path.h"

extern "C" {
#include "common/format/caption.h"
}

constexpr int WORD_BYTES = 8;
/* A template must fit in a string of the trace. Enumerators beyond this are shown as numbers. */
constexpr int MAX_TEMPLATE_BYTES = 60000;

struct shape {
	ctrace_value_kind kind;
	unsigned size;
	std::string placeholder; /* empty if the type cannot be shown */
};

bool is_character(tree type);

/* Text up to a zero byte, in an array of `size` bytes, or 0 if that is unknown. */
shape string_shape(HOST_WIDE_INT size);

/* Moves `path` to the bytes to read. Enumerators get names up to `template_room` bytes in all. */
shape shape_of(object_path *path, size_t template_room);

/* Leaves `word`, `hops` and `offsets` for the caller to set. */
ctrace_value value_of(const object_path &path, const shape &form);

/* Returns what is wrong, or "". */
std::string value_set_hops(ctrace_value *value, const std::vector<HOST_WIDE_INT> &bit_offsets);

#endif
