/* The names that a caption may start from. */
#ifndef CTRACE_CAPTION_SCOPE_H
#define CTRACE_CAPTION_SCOPE_H

#include "plugin/values/object_path.h"

struct named_value {
	std::string name;
	tree value; /* a variable, a parameter, a result, a constant or an SSA name, or a part of
		       one */
};

/* After its own names come a lambda's captures or `this`, and then the variables of the file. */
struct caption_scope {
	tree function;
	std::vector<tree> parameters;   /* for #1 */
	std::vector<named_value> names; /* a later one hides an earlier one */
	bool has_locals = false;        /* it is a place within the body, and not the entry */
	tree result = NULL_TREE;        /* for #return; only a function's own caption has it */
	bool is_outlined = false;       /* OpenMP will move that place away from the parameters */
};

/* Keeps track of the variables of the file. */
void scope_register();

/* The function's parameters, also by the names that an annotated prototype gives them. */
caption_scope scope_of_function(tree function, const std::vector<std::string> &prototype = {});

bool scope_returns_nothing(const caption_scope &scope);

/* These start the path at a variable. They return what is wrong, or "". */
std::string scope_find(const caption_scope &scope, const std::string &name, object_path *path);
std::string scope_find_parameter(const caption_scope &scope, uint64_t position, object_path *path);

#endif
