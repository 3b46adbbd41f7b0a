/* Where libstdc++'s classes keep their values. No code of theirs runs in a probe. */
#ifndef CTRACE_STANDARD_CLASSES_H
#define CTRACE_STANDARD_CLASSES_H

#include "plugin/values/object_path.h"

/* Moves from a smart pointer to its raw pointer. Returns false, and stays, at any other type. */
bool standard_enter_pointer(object_path *path);

/* Whether a smart pointer owns an array. */
bool standard_points_to_array(tree type);

/* Moves from an atomic, an optional, a path or the like to what it holds. False at other types. */
bool standard_enter_wrapped(object_path *path);

/* Moves from a duration to its count, and returns its unit. Returns "" at any other type. */
std::string standard_enter_duration(object_path *path);

/* Moves from a container whose elements lie side by side to their array, or a pointer to them. */
bool standard_enter_elements(object_path *path);

/* What size() would return. Empty if the type is no container that is known here. */
computation standard_size(const object_path &path);

#endif
