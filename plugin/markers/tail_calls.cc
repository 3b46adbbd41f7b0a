/* Keeps tail calls working in functions with markers: each stays a jump, and each is counted. */
#include "plugin/markers/marker.h"

#include "plugin/base/pass.h"

#include <ipa-utils.h>
#include <tree-cfg.h>
#include <tree-eh.h>

constexpr int MAX_BLOCKS = 64;

/* The function that last had markers after inlining. */
static int marked_function_uid = -1;

static opt_pass *gated_tail_call_pass;

static bool takes_no_time(gimple *statement)
{
	if (const marker *what = marker_in(statement))
		return what->kind == MARKER_RETURNS;
	return is_gimple_debug(statement) || gimple_clobber_p(statement) ||
	       gimple_assign_copy_p(statement) || gimple_assign_cast_p(statement) ||
	       gimple_code(statement) == GIMPLE_LABEL || gimple_code(statement) == GIMPLE_NOP ||
	       gimple_code(statement) == GIMPLE_PREDICT;
}

/* Whether an exception that arrives in `block` passes nothing but markers on its way out. */
static bool only_markers_unwind(basic_block block)
{
	for (int blocks = 0; blocks < MAX_BLOCKS; blocks++, block = single_succ(block)) {
		for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
			gimple *statement = gsi_stmt(at);

			if (gimple_code(statement) == GIMPLE_RESX && !lookup_stmt_eh_lp(statement))
				return true;
			if (gimple_code(statement) != GIMPLE_RESX && !takes_no_time(statement) &&
			    !marker_in(statement) &&
			    !gimple_call_builtin_p(statement, BUILT_IN_EH_COPY_VALUES))
				return false;
		}
		if (!single_succ_p(block))
			break;
	}
	return false;
}

/* Whether the call that ends `block` is kept from being a tail call by markers alone. */
static bool is_blocked_by_markers(basic_block block)
{
	edge out;
	edge_iterator edges;

	FOR_EACH_EDGE (out, edges, block->succs)
		if (out->flags & EDGE_EH ? !only_markers_unwind(out->dest)
					 : !only_return_follows(gsi_start_bb(out->dest)))
			return false;
	return EDGE_COUNT(block->succs) == 2;
}

/* Stops GCC's passes from turning tail recursion into a loop, whose calls would not be counted. */
static void gate_tail_passes(void *gate, void *)
{
	bool *runs = static_cast<bool *>(gate);

	if (!*runs || !cfun || !current_pass->name ||
	    marked_function_uid != int(DECL_UID(cfun->decl)))
		return;
	if (strcmp(current_pass->name, "tailc") == 0)
		gated_tail_call_pass = current_pass;
	*runs = current_pass != gated_tail_call_pass && strcmp(current_pass->name, "tailr") != 0;
}

/* Runs the gated tail-call pass with recursive callees hidden, so it makes jumps but no loops. */
static unsigned find_tail_calls(function *current)
{
	opt_pass *pass = std::exchange(gated_tail_call_pass, nullptr);
	std::vector<std::pair<gcall *, tree>> hidden;

	if (!pass)
		return 0;
	for (gimple *statement : statements_of(current)) {
		tree callee = function_called_by(statement);

		if (!callee || !recursive_call_p(current->decl, callee))
			continue;

		gcall *call = as_a<gcall *>(statement);

		hidden.emplace_back(call, gimple_call_fn(call));
		gimple_call_set_fn(call, build_zero_cst(TREE_TYPE(gimple_call_fn(call))));
	}

	unsigned todo = pass->execute(current);

	for (auto [call, address] : hidden)
		gimple_call_set_fn(call, address);
	return todo;
}

void tail_calls_register()
{
	pass_register(GIMPLE_PASS, "ctrace_tail", find_tail_calls, PASS_POS_INSERT_AFTER, "tailc");
	callback_register(PLUGIN_OVERRIDE_GATE, gate_tail_passes);
}

bool only_return_follows(gimple_stmt_iterator at)
{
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

unsigned tail_calls_keep(function *current)
{
	bool may_jump = flag_optimize_sibling_calls && is_probed(current->decl);
	auto_bitmap released;
	basic_block block;

	marked_function_uid = DECL_UID(current->decl);
	FOR_EACH_BB_FN (block, current) {
		gimple_stmt_iterator last = gsi_last_nondebug_bb(block);
		gcall *call = gsi_end_p(last) ? nullptr : dyn_cast<gcall *>(gsi_stmt(last));

		if (!call || lookup_stmt_eh_lp(call) <= 0)
			continue;
		if ((may_jump || gimple_call_must_tail_p(call)) && is_blocked_by_markers(block)) {
			remove_stmt_from_eh_lp(call);
			bitmap_set_bit(released, block->index);
		} else { /* A coroutine's symmetric transfer arrives marked as a tail call. */
			gimple_call_set_tail(call, false);
		}
	}
	return gimple_purge_all_dead_eh_edges(released) ? TODO_cleanup_cfg : 0;
}
