/*
 * How the plugin describes a type for CTRACE_INSPECT: as a string constant of unaligned nodes and
 * texts, with the root node first. They refer to each other by offsets in the string, and 0 means
 * none. The name of ctrace_inspect_1() in ctrace.h holds this layout's version.
 */
#ifndef CTRACE_INSPECT_ABI_H
#define CTRACE_INSPECT_ABI_H

#include "common/abi/caption_abi.h"

enum {
	CTRACE_INSPECT_DEPTH = 2,
	CTRACE_INSPECT_MAX_MEMBERS = 64,
	CTRACE_INSPECT_MAX_ELEMENTS = 32,
};

enum ctrace_parts_kind {
	CTRACE_PARTS_NONE,
	CTRACE_PARTS_MEMBERS, /* `count` of them; a node for each that is shown */
	CTRACE_PARTS_ARRAY,   /* `count` elements; one node for all */
	CTRACE_PARTS_VECTOR,  /* the same, between the two pointers that `parts_place` leads to */
};

/* A member's hops start at the object that contains it. Other nodes' start at their own address. */
struct ctrace_inspect_node {
	uint32_t name; /* of a member */
	uint32_t type;
	uint32_t pattern; /* a caption's template for `value` */
	uint32_t parts;   /* the first child node */
	uint64_t count;
	uint64_t element_bytes;
	uint32_t parts_kind;
	uint32_t unused;
	struct ctrace_value value; /* unused if the pattern has no placeholder */
	struct ctrace_value parts_place;
};

#endif
