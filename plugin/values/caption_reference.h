/* Follows one reference of a caption, such as #table->name, from a parameter to its value. */
#ifndef CTRACE_CAPTION_REFERENCE_H
#define CTRACE_CAPTION_REFERENCE_H

#include "plugin/annotations/annotations.h"
#include "plugin/values/members.h"

extern "C" {
#include "plugin/values/caption_parser.h"
}

/*
 * How to reach an object. The first offset is into the parameter. A pointer is loaded at each
 * offset but the last, and the next offset counts from that pointer's target.
 */
struct object_path {
	tree type = NULL_TREE;
	tree parameter = NULL_TREE;
	std::vector<HOST_WIDE_INT> bit_offsets = { 0 };
	unsigned bits = 0; /* of a bit-field */
};

/* Returns what is wrong, or "". A C++ reference resolves to what it refers to. */
std::string reference_resolve(tree function, const annotations &notes,
			      const caption_piece &reference, object_path *path);

/* Moves the path from a pointer to its target. */
void path_follow_pointer(object_path *path);

/* Moves the path to a member that has a fixed offset. */
void path_enter(object_path *path, const member &it);

/* The same by name. Returns false if there is no such member with a fixed offset. */
bool path_enter_member(object_path *path, const char *name);

/* Moves from a std::unique_ptr or std::shared_ptr to its raw pointer. Ignores other types. */
void path_enter_smart_pointer(object_path *path);

/* Adds the quotation marks that GCC's diagnostics use. */
std::string quoted(const std::string &text);

#endif
