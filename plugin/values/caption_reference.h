/* Follows one reference of a caption, such as #table->name, from a parameter to its value. */
#ifndef CTRACE_CAPTION_REFERENCE_H
#define CTRACE_CAPTION_REFERENCE_H

#include "plugin/annotations/annotations.h"
#include "plugin/values/caption_parser.h"
#include "plugin/values/members.h"

/*
 * Where an object lies. The first offset is into the parameter. Each one but the last finds a
 * pointer, and the next counts from where that points.
 */
struct object_path {
	tree parameter = NULL_TREE;
	std::vector<HOST_WIDE_INT> bit_offsets = { 0 };
	tree type = NULL_TREE;
	unsigned bits = 0; /* of a bit-field */
};

/* Returns what is wrong, or "". A C++ reference resolves to what it refers to. */
std::string reference_resolve(tree function, const annotations &notes,
			      const caption_piece &reference, object_path *path);

/* From a pointer to its target. */
void path_follow_pointer(object_path *path);

/* To a member with a fixed place. */
void path_enter(object_path *path, const member &it);

/* To a member, if there is one of this name with a fixed place. */
bool path_enter_member(object_path *path, const char *name);

/* From a std::unique_ptr or std::shared_ptr to the pointer within. Others stay as they are. */
void path_enter_smart_pointer(object_path *path);

/* In GCC's quotes. */
std::string quoted(const std::string &text);

#endif
