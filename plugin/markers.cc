#include "plugin/markers.h"

#include "plugin/parts.h"
#include "plugin/pass.h"
#include "plugin/selection.h"

#include <ipa-utils.h>

namespace
{

/* Followed by an index of `markers`. GCC merges equal asm statements, so each site has its own. */
const char PREFIX[] = "# ctrace marker ";

std::vector<marker> markers;

/* The function that last had markers after inlining. */
int marked_function_uid = -1;

opt_pass *held_tail_call_pass;

const char *marker_text(const marker &what)
{
	markers.push_back(what);
	return ggc_strdup((PREFIX + std::to_string(markers.size() - 1)).c_str());
}

bool parse_marker(const char *text, marker *found)
{
	if (strncmp(text, PREFIX, sizeof PREFIX - 1) != 0)
		return false;
	*found = markers.at(strtoul(text + sizeof PREFIX - 1, nullptr, 10));
	return true;
}

bool marker_in_statement(gimple *statement, marker *found)
{
	gasm *assembly = dyn_cast<gasm *>(statement);

	return assembly && parse_marker(gimple_asm_string(assembly), found);
}

tree text_constant(const char *text)
{
	return build_string(strlen(text) + 1, text);
}

tree asm_input(const char *constraint, tree value)
{
	return build_tree_list(build_tree_list(NULL_TREE, text_constant(constraint)), value);
}

gasm *build_volatile_asm(const char *text, vec<tree, va_gc> *inputs, vec<tree, va_gc> *clobbers)
{
	gasm *statement = gimple_build_asm_vec(text, inputs, nullptr, clobbers, nullptr);

	gimple_asm_set_volatile(statement, true);
	gimple_asm_set_inline(statement, true);
	gimple_set_location(statement, DECL_SOURCE_LOCATION(current_function_decl));
	return statement;
}

gasm *build_marker(const marker &what, const caption_operands &caption = {})
{
	vec<tree, va_gc> *inputs = nullptr;
	vec<tree, va_gc> *clobbers = nullptr;

	for (int i = 0; i < MARKER_FIRST_WORD; i++)
		vec_safe_push(inputs, asm_input("i", integer_zero_node));
	for (tree word : caption.words)
		vec_safe_push(inputs, asm_input("rme", word));
	vec_safe_push(clobbers, build_tree_list(NULL_TREE, text_constant("r11")));
	if (caption.reads_memory)
		vec_safe_push(clobbers, build_tree_list(NULL_TREE, text_constant("memory")));
	return build_volatile_asm(marker_text(what), inputs, clobbers);
}

/* Before lowering: describes and selects each function, and marks its entry. */
unsigned mark_entry(function *current)
{
	gimple_seq body = gimple_body(current->decl);
	source_function *source = source_function_add(current->decl);
	caption_operands caption;

	selection_decide(current->decl, body, source);
	parts_note_handovers(*source, body);
	/* Also where there is no probe, so that a bad caption is an error in every build. */
	if (!source->notes.caption.empty() &&
	    !caption_compile(current->decl, source->notes, &source->caption, &caption))
		return 0;
	if (!source->marked)
		return 0;

	gimple_seq marked = caption.setup;

	gimple_seq_add_stmt(&marked, build_marker({ source, MARKER_ENTERS }, caption));
	/*
	 * Not a "finally": at -O0 its switch makes GCC warn of returns that cannot happen. Not in
	 * C, where such a handler would swallow the exception.
	 */
	if (flag_exceptions && lang_hooks.eh_protect_cleanup_actions)
		gimple_seq_add_stmt(&marked,
				    gimple_build_try(body, build_marker({ source, MARKER_UNWINDS }),
						     GIMPLE_TRY_CATCH));
	else
		gimple_seq_add_seq(&marked, body);
	gimple_set_body(current->decl, gimple_build_bind(NULL_TREE, marked, NULL_TREE));
	return 0;
}

/* Once there is a flow graph, in which destructors have run before each return. */
unsigned mark_returns(function *current)
{
	const source_function *source = source_function_of(current->decl);
	edge to_exit;
	edge_iterator edges;

	if (!source || !source->marked)
		return 0;
	FOR_EACH_EDGE (to_exit, edges, EXIT_BLOCK_PTR_FOR_FN(current)->preds) {
		gimple_stmt_iterator last = gsi_last_bb(to_exit->src);

		if (gsi_end_p(last) || gimple_code(gsi_stmt(last)) != GIMPLE_RETURN)
			continue;

		gasm *leave = build_marker({ source, MARKER_RETURNS });

		gimple_set_location(leave, current->function_end_locus);
		gimple_set_block(leave, DECL_INITIAL(current->decl));
		gsi_insert_before(&last, leave, GSI_SAME_STMT);
	}
	return 0;
}

bool takes_no_time(gimple *statement)
{
	marker what;

	if (marker_in_statement(statement, &what))
		return what.kind == MARKER_RETURNS;
	return is_gimple_debug(statement) || gimple_clobber_p(statement) ||
	       gimple_assign_copy_p(statement) || gimple_assign_cast_p(statement) ||
	       gimple_code(statement) == GIMPLE_LABEL || gimple_code(statement) == GIMPLE_NOP ||
	       gimple_code(statement) == GIMPLE_PREDICT;
}

/* Then the function's own exit ends the inlined call, and a tail call can stay one. */
bool only_return_follows(gimple_stmt_iterator at)
{
	enum {
		MAX_BLOCKS = 64
	};

	for (int blocks = 0; blocks < MAX_BLOCKS; blocks++) {
		for (; !gsi_end_p(at); gsi_next(&at))
			if (!takes_no_time(gsi_stmt(at)))
				return gimple_code(gsi_stmt(at)) == GIMPLE_RETURN;
		if (!single_succ_p(gsi_bb(at)))
			break;
		at = gsi_start_bb(single_succ(gsi_bb(at)));
	}
	return false;
}

/* Leaves `at` on the next statement. */
void settle_marker(gimple_stmt_iterator *at, marker what, const source_function *host)
{
	gasm *statement = as_a<gasm *>(gsi_stmt(*at));

	what.inlined = what.function != host ||
		       gimple_block(statement) != DECL_INITIAL(current_function_decl);
	if (what.kind == MARKER_RETURNS &&
	    (!what.inlined || (host && host->probed && only_return_follows(*at)))) {
		gsi_remove(at, true);
		return;
	}
	if (tree call = inlined_call_around(gimple_block(statement));
	    call && what.kind == MARKER_ENTERS) {
		what.call = LOCATION_LOCUS(BLOCK_SOURCE_LOCATION(call));
		what.continues_caller = parts_inlined_call_continues(call);
	}
	if (what.inlined || what.kind == MARKER_UNWINDS || !what.function->caption.text.empty())
		statement->string = marker_text(what);
	else /* Still volatile, so that callers do not merge or drop its calls. */
		gsi_replace(at, build_volatile_asm("", nullptr, nullptr), false);
	gsi_next(at);
}

unsigned settle_markers(function *current)
{
	basic_block block;
	marker what;

	if (markers.empty())
		return 0;
	FOR_EACH_BB_FN (block, current) {
		for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at);) {
			if (!marker_in_statement(gsi_stmt(at), &what)) {
				gsi_next(&at);
				continue;
			}
			marked_function_uid = DECL_UID(current->decl);
			settle_marker(&at, what, source_function_of(current->decl));
		}
	}
	return 0;
}

bool has_markers(function *current)
{
	basic_block block;
	marker what;

	FOR_EACH_BB_FN (block, current)
		for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
			if (marker_in_statement(gsi_stmt(at), &what))
				return true;
	return false;
}

/* Splitting would part an entry from its exit, and a loop made of recursion would lose calls. */
void hold_back_passes(void *gate, void *)
{
	bool *runs = static_cast<bool *>(gate);

	if (markers.empty() || !cfun || !current_pass->name || !*runs)
		return;

	bool had_markers = marked_function_uid == int(DECL_UID(cfun->decl));

	if (strcmp(current_pass->name, "fnsplit") == 0) {
		*runs = !has_markers(cfun);
	} else if (had_markers && strcmp(current_pass->name, "tailr") == 0) {
		*runs = false;
	} else if (had_markers && strcmp(current_pass->name, "tailc") == 0) {
		*runs = false;
		held_tail_call_pass = current_pass;
	}
}

/* GCC's pass makes such loops too, unless it cannot see whom the calls go to. */
unsigned find_tail_calls_blindly(function *current)
{
	opt_pass *pass = std::exchange(held_tail_call_pass, nullptr);
	std::vector<std::pair<gcall *, tree>> hidden;
	basic_block block;

	if (!pass)
		return 0;
	FOR_EACH_BB_FN (block, current) {
		for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
			gcall *call = dyn_cast<gcall *>(gsi_stmt(at));
			tree callee = call ? gimple_call_fndecl(call) : NULL_TREE;

			if (!callee || !recursive_call_p(current->decl, callee))
				continue;
			hidden.emplace_back(call, gimple_call_fn(call));
			gimple_call_set_fn(call, build_zero_cst(TREE_TYPE(gimple_call_fn(call))));
		}
	}

	unsigned todo = pass->execute(current);

	for (auto [call, address] : hidden)
		gimple_call_set_fn(call, address);
	return todo;
}

} // namespace

void markers_register()
{
	pass_register(GIMPLE_PASS, "ctrace_entry", mark_entry, PASS_POS_INSERT_BEFORE, "lower");
	pass_register(GIMPLE_PASS, "ctrace_returns", mark_returns, PASS_POS_INSERT_AFTER,
		      "*warn_function_return");
	pass_register(GIMPLE_PASS, "ctrace_settle", settle_markers, PASS_POS_INSERT_AFTER,
		      "ehdisp");
	pass_register(GIMPLE_PASS, "ctrace_tail", find_tail_calls_blindly, PASS_POS_INSERT_AFTER,
		      "tailc");
	register_callback(ctrace_plugin_name, PLUGIN_OVERRIDE_GATE, hold_back_passes, nullptr);
}

rtx marker_in_insn(const rtx_insn *insn, marker *found)
{
	rtx operands = NONJUMP_INSN_P(insn) ? extract_asm_operands(PATTERN(insn)) : NULL_RTX;

	return operands && parse_marker(ASM_OPERANDS_TEMPLATE(operands), found) ? operands
										: NULL_RTX;
}
