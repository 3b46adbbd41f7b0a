#include "plugin/functions/continuations.h"

#include "plugin/functions/thunks.h"

namespace
{

/* By class and location, which outlast inlining. True if the caller keeps its probes there. */
std::map<std::pair<unsigned, location_t>, bool> handovers;

/* Returns NULL unless it is a constructor or a destructor. */
tree class_built_by(tree function)
{
	if (!function || TREE_CODE(function) != FUNCTION_DECL)
		return NULL_TREE;
	function = DECL_ORIGIN(function);
	return DECL_CXX_CONSTRUCTOR_P(function) || DECL_CXX_DESTRUCTOR_P(function)
		       ? DECL_CONTEXT(function)
		       : NULL_TREE;
}

std::pair<unsigned, location_t> handover_key(tree type, location_t where)
{
	return { TYPE_UID(type), get_pure_location(where) };
}

/* The deleting destructor calls the complete one; with -Os all variants call a common one. */
tree note_handover(gimple_stmt_iterator *at, bool *, walk_stmt_info *walk)
{
	gimple *call = gsi_stmt(*at);
	tree callee = is_gimple_call(call) ? gimple_call_fndecl(call) : NULL_TREE;
	tree type = class_built_by(current_function_decl);

	if (type && callee && class_built_by(callee) == type &&
	    (is_named(current_function_decl, "__dt_del ") || is_named(callee, "__ct ") ||
	     is_named(callee, "__dt ")))
		handovers[handover_key(type, gimple_location(call))] |=
			static_cast<const source_function *>(walk->info)->marked;
	return NULL_TREE;
}

tree find_destructor_call(gimple_stmt_iterator *at, bool *is_handled, walk_stmt_info *)
{
	gimple *call = gsi_stmt(*at);

	*is_handled = is_gimple_call(call);
	return *is_handled ? class_built_by(gimple_call_fndecl(call)) : NULL_TREE;
}

bool host_is_probed()
{
	const source_function *host = source_function_of(current_function_decl);

	return host && host->probed;
}

/* Whether code in `block` is a thunk's own, and the thunk has the probes of its target. */
bool is_in_probed_thunk(tree block)
{
	const source_function *target = thunk_target_source(current_function_decl);

	for (; target && (block = inlined_call_around(block)); block = BLOCK_SUPERCONTEXT(block))
		if (!thunk_target_source(block_ultimate_origin(block)))
			return false;
	return target && target->probed && !target->marked;
}

bool is_handover(tree callee, tree block, location_t where)
{
	if (is_in_probed_thunk(block))
		return true;

	tree type = class_built_by(callee);
	tree inlined = inlined_call_around(block);

	/* The class too, since a template's instances share their locations. */
	if (!type || class_built_by(function_around(block)) != type)
		return false;

	auto found = handovers.find(handover_key(type, where));

	if (found == handovers.end())
		return false;
	return inlined ? found->second || parts_inlined_call_continues(inlined) : host_is_probed();
}

} // namespace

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

void parts_note_handovers(const source_function &source, gimple_seq body)
{
	walk_stmt_info walk = {};

	walk.info = const_cast<source_function *>(&source);
	if (class_built_by(current_function_decl))
		walk_gimple_seq(body, note_handover, nullptr, &walk);
}

bool parts_leaves_destruction_to_delete(tree function, gimple_seq body)
{
	walk_stmt_info walk = {};

	if (!is_named(function, "__dt_del "))
		return false;
	walk_gimple_seq(body, find_destructor_call, nullptr, &walk);
	return !walk.callback_result;
}

bool parts_inlined_call_continues(tree block)
{
	tree inlined = inlined_call_around(block);

	return inlined && is_handover(block_ultimate_origin(inlined), BLOCK_SUPERCONTEXT(inlined),
				      BLOCK_SOURCE_LOCATION(inlined));
}

bool parts_call_continues(tree callee, location_t where)
{
	const cgraph_node *node = cgraph_node::get(callee);
	tree block = LOCATION_BLOCK(where);

	if (!node || !node->split_part)
		return is_handover(callee, block, where);
	/* Where the rest of the function was inlined, this is all that can be seen of the call. */
	if (inlined_call_around(block))
		return parts_inlined_call_continues(block);
	return source_function_of(callee) == source_function_of(current_function_decl) &&
	       !cgraph_node::get(current_function_decl)->split_part;
}
