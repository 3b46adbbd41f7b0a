/* Compiles a caption into a template, and into the values that its probe reads. */
#ifndef CTRACE_PLUGIN_CAPTION_H
#define CTRACE_PLUGIN_CAPTION_H

#include "common/abi/probe_abi.h"
#include "plugin/annotations/annotations.h"
#include "plugin/values/caption_scope.h"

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

/* The values that depend on #return, which a probe reads before the function returns. */
struct caption_result {
	caption_layout layout; /* its text has their placeholders alone */
	caption_operands operands;
	gimple_seq at_entry = nullptr; /* computes the words that come from other variables */
};

/*
 * The scope's function must be the current one, gimplified but not yet in SSA form. Returns false
 * after reporting a compile error at `location`. A scope with a result needs `result`.
 */
bool caption_compile(const caption_scope &scope, const std::string &caption, location_t location,
		     caption_layout *layout, caption_operands *operands,
		     caption_result *result = nullptr);

/* A caption of one word: #{i8}, #{u8}, #{f8} or #{p}, by the type of the GIMPLE value `number`. */
void caption_of_number(tree number, caption_layout *layout, caption_operands *operands);

#endif
