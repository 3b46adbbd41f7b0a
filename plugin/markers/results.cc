#include "plugin/markers/results.h"

static bool compile(const source_function &source, tree value, caption_layout *layout,
		    caption_operands *operands, caption_result *result)
{
	const annotations &notes = source.notes;
	caption_scope scope = scope_of_function(current_function_decl, notes.caption_parameters);

	scope.result = value;
	return caption_compile(scope, notes.caption, notes.caption_location, layout, operands,
			       result);
}

bool results_compile_caption(source_function *source, caption_operands *operands)
{
	caption_result result;

	if (!compile(*source, DECL_RESULT(current_function_decl), &source->caption, operands,
		     &result))
		return false;
	if (result.layout.values.empty())
		return true;

	/* The runtime finds the call by the event's name and line. */
	auto *event = new source_function(*source);

	event->flags |= CTRACE_FUNCTION_RESULT;
	event->caption = result.layout;
	source->flags |= CTRACE_FUNCTION_SHOWS_RESULT;
	source->result_event = event;
	return true;
}

/* The caption is compiled again, since GCC's collector would not keep the first statements. */
gimple_seq results_mark(const source_function &source, tree value)
{
	gimple_seq statements = nullptr;
	caption_layout unused_layout;
	caption_operands unused_operands;
	caption_result result;

	if (!source.result_event || !value)
		return nullptr;
	if (TREE_CODE(value) != RESULT_DECL) {
		tree copy = create_tmp_var(TREE_TYPE(DECL_RESULT(current_function_decl)), "result");

		gimple_seq_add_stmt(&statements, gimple_build_assign(copy, value));
		value = copy;
	}
	if (!compile(source, value, &unused_layout, &unused_operands, &result))
		return nullptr;
	if (result.at_entry)
		gsi_insert_seq_on_edge_immediate(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun)),
						 result.at_entry);
	gimple_seq_add_seq(&statements, result.operands.setup);
	gimple_seq_add_stmt(&statements, marker_build({ source.result_event, MARKER_ENTERS, true },
						      result.operands));
	return statements;
}
