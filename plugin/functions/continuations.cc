#include "plugin/functions/continuations.h"

#include "plugin/functions/thunks.h"

/* Whether the caller is marked, keyed by class and location, which survive inlining. */
static std::map<std::pair<unsigned, location_t>, bool> variant_calls;

/* Returns NULL unless `function` is a constructor or a destructor. */
static tree class_built_by(tree function)
{
	if (!function || TREE_CODE(function) != FUNCTION_DECL)
		return NULL_TREE;
	function = DECL_ORIGIN(function);
	return DECL_CXX_CONSTRUCTOR_P(function) || DECL_CXX_DESTRUCTOR_P(function)
		       ? DECL_CONTEXT(function)
		       : NULL_TREE;
}

static std::pair<unsigned, location_t> variant_call_key(tree type, location_t where)
{
	return { TYPE_UID(type), get_pure_location(where) };
}

/* Whether the code in `block` belongs to a thunk that has the probes of its target. */
static bool is_in_probed_thunk(tree block)
{
	const source_function *target = thunk_target_source(current_function_decl);

	for (; target && (block = inlined_call_around(block)); block = BLOCK_SUPERCONTEXT(block))
		if (!thunk_target_source(block_ultimate_origin(block)))
			return false;
	return target && target->probed && !target->marked;
}

static bool continues_variant_or_thunk(tree callee, tree block, location_t where)
{
	if (is_in_probed_thunk(block))
		return true;

	tree type = class_built_by(callee);
	tree inlined = inlined_call_around(block);

	/* Compare the class too, since a template's instances share their locations. */
	if (!type || class_built_by(function_around(block)) != type)
		return false;

	auto found = variant_calls.find(variant_call_key(type, where));

	if (found == variant_calls.end())
		return false;
	return inlined ? found->second || inlined_call_is_continuation(inlined)
		       : is_probed(current_function_decl);
}

tree inlined_call_around(tree block)
{
	for (; block && TREE_CODE(block) == BLOCK; block = BLOCK_SUPERCONTEXT(block))
		if (inlined_function_outer_scope_p(block))
			return block;
	return NULL_TREE;
}

tree function_around(tree block)
{
	tree inlined = inlined_call_around(block);

	return inlined ? block_ultimate_origin(inlined) : current_function_decl;
}

/* The deleting destructor calls the complete one. With -Os, all variants call a common one. */
void continuations_find(const source_function &source, gimple_seq body)
{
	tree type = class_built_by(current_function_decl);

	if (!type)
		return;
	for (gimple *call : statements_of(body)) {
		tree callee = function_called_by(call);

		if (class_built_by(callee) == type &&
		    (is_named(current_function_decl, "__dt_del ") || is_named(callee, "__ct ") ||
		     is_named(callee, "__dt ")))
			variant_calls[variant_call_key(type, gimple_location(call))] |=
				source.marked;
	}
}

bool only_calls_destroying_delete(tree function, gimple_seq body)
{
	if (!is_named(function, "__dt_del "))
		return false;
	for (gimple *statement : statements_of(body))
		if (class_built_by(function_called_by(statement)))
			return false;
	return true;
}

bool inlined_call_is_continuation(tree block)
{
	tree inlined = inlined_call_around(block);

	return inlined && continues_variant_or_thunk(block_ultimate_origin(inlined),
						     BLOCK_SUPERCONTEXT(inlined),
						     BLOCK_SOURCE_LOCATION(inlined));
}

bool call_is_continuation(tree callee, location_t where)
{
	const cgraph_node *node = cgraph_node::get(callee);
	tree block = LOCATION_BLOCK(where);

	if (!node || !node->split_part)
		return continues_variant_or_thunk(callee, block, where);
	/* If the first half was inlined, the split-off half's entry is the call's only probe. */
	if (inlined_call_around(block))
		return inlined_call_is_continuation(block);
	return source_function_of(callee) == source_function_of(current_function_decl) &&
	       !cgraph_node::get(current_function_decl)->split_part;
}
