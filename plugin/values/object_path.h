/* How the runtime gets from a variable to an object, and computes the numbers that this takes. */
#ifndef CTRACE_OBJECT_PATH_H
#define CTRACE_OBJECT_PATH_H

#include "common/abi/caption_abi.h"
#include "plugin/values/members.h"

struct step;

/* Steps that leave one number on the runtime's stack, unless a comment says otherwise. */
using computation = std::vector<step>;

/*
 * The first offset is into the root. A pointer is loaded at each offset but the last, and the next
 * offset counts from that pointer's target.
 */
struct object_path {
	tree type = NULL_TREE;
	tree root = NULL_TREE; /* a variable or a constant; NULL for the result of `steps` */
	std::vector<HOST_WIDE_INT> bit_offsets = { 0 };
	unsigned bits = 0;      /* of a bit-field */
	computation steps = {}; /* these run first; with a root they are only checks */
};

struct step {
	ctrace_value_kind kind;
	HOST_WIDE_INT constant = 0;
	object_path object = {}; /* for the steps that read one; it has no steps of its own */
};

/* `root` may also stand for a part of another, as a lambda's capture does. False if it is odd. */
bool path_start(object_path *path, tree root);

/* The number or string literal of a named constant, which may have no storage; or NULL. */
tree path_constant_behind(tree variable);

/* The result of a computation, as an object of `type`. */
object_path path_of_result(const computation &steps, tree type);

/* Moves the path from a pointer to its target. */
void path_follow_pointer(object_path *path);

/* Moves the path to a member that has a fixed offset. A C++ reference leads to its target. */
void path_enter(object_path *path, const member &it);

/* The same by names, as in "a.b". Returns false, and stays, if there is no such member. */
bool path_enter_member(object_path *path, const std::string &names);

/* Moves from an array, or from a pointer, to an element. Its size must be known. */
void path_enter_element(object_path *path, const computation &index);

/* The object is absent unless the index is from 0 to below the count. */
void path_require(object_path *path, const computation &index, const computation &count);

computation constant(HOST_WIDE_INT value);

/* The value of an integer or a pointer of at most a word. */
computation number_at(object_path path);
computation address_of(object_path path);
computation combine(computation left, ctrace_value_kind operation, const computation &right);

/* Returns false unless the computation is a constant. */
bool constant_value(const computation &steps, HOST_WIDE_INT *value);

#endif
