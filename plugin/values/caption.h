/* Resolves a caption's references against a function's parameters. */
#ifndef CTRACE_PLUGIN_CAPTION_H
#define CTRACE_PLUGIN_CAPTION_H

#include "common/abi/probe_abi.h"
#include "plugin/annotations/annotations.h"

/* What goes into the function's descriptor. */
struct caption_layout {
	std::string text; /* the template that readers fill in */
	std::vector<ctrace_value> values;
	unsigned max_bytes = 0;
};

/* What the entry probe needs. */
struct caption_operands {
	gimple_seq setup = nullptr; /* computes the words; follows no pointer */
	std::vector<tree> words;    /* GIMPLE values of type uint64_type_node */
	bool reads_memory = false;  /* the runtime will dereference one of the words */
};

/*
 * `function` must be the current function, gimplified but not yet lowered. Returns false after
 * reporting a compile error at the annotation.
 */
bool caption_compile(tree function, const annotations &notes, caption_layout *layout,
		     caption_operands *operands);

#endif
