/*
 * Inserts markers, which carry a function's entry and exit through inlining:
 *
 *	int f(int n)			int f(int n)
 *	{				{
 *					    asm("ENTER f" :: caption's words);
 *	    return g(n);	=>	    try { r = g(n); } on exception { asm("LEAVE f"); }
 *					    asm("LEAVE f");
 *					    return r;
 *	}				}
 *
 * After inlining, markers that are still in their own function are removed: the ordinary entry and
 * exit probes do the same job, and allow tail calls. The markers of inlined calls, and entry
 * markers with a caption, become point probes.
 */
#include "plugin/markers/marker.h"

#include "plugin/base/pass.h"
#include "plugin/functions/continuations.h"
#include "plugin/functions/selection.h"
#include "plugin/functions/thunks.h"
#include "plugin/markers/regions.h"
#include "plugin/markers/results.h"

/* Before lowering: describes and selects each function, and marks its entry. */
static unsigned mark_entry(function *current)
{
	gimple_seq body = gimple_body(current->decl);

	if (thunks_adopt_lambda_entry(current->decl, body))
		return 0;

	source_function *source = source_function_add(current->decl);
	caption_operands caption;

	selection_decide(current->decl, body, source);
	continuations_find(*source, body);
	regions_expand(*source);
	body = gimple_body(current->decl);
	/* Compile the caption even with no probe, so that a bad one is an error in every build. */
	if (!source->notes.caption.empty() && !results_compile_caption(source, &caption))
		return 0;
	if (!source->marked)
		return 0;

	gimple_seq marked = caption.setup;

	gimple_seq_add_stmt(&marked, marker_build({ source, MARKER_ENTERS }, caption));
	/*
	 * A try-finally would make GCC warn at -O0 about returns that cannot happen, so this uses a
	 * handler. C gets none, since there the handler would swallow the exception.
	 */
	if (flag_exceptions && lang_hooks.eh_protect_cleanup_actions)
		gimple_seq_add_stmt(&marked,
				    gimple_build_try(body, marker_build({ source, MARKER_UNWINDS }),
						     GIMPLE_TRY_CATCH));
	else
		gimple_seq_add_seq(&marked, body);
	gimple_set_body(current->decl, gimple_build_bind(NULL_TREE, marked, NULL_TREE));
	return 0;
}

/* Runs once the flow graph is built, where destructors already stand before each return. */
static unsigned mark_returns(function *current)
{
	const source_function *source = source_function_of(current->decl);
	edge to_exit;
	edge_iterator edges;

	regions_mark_exits(current);
	if (!source || !source->marked)
		return 0;
	FOR_EACH_EDGE (to_exit, edges, EXIT_BLOCK_PTR_FOR_FN(current)->preds) {
		gimple_stmt_iterator last = gsi_last_bb(to_exit->src);

		if (gsi_end_p(last) || gimple_code(gsi_stmt(last)) != GIMPLE_RETURN)
			continue;

		gimple_seq leave = results_mark(
			*source, gimple_return_retval(as_a<greturn *>(gsi_stmt(last))));

		gimple_seq_add_stmt(&leave, marker_build({ source, MARKER_RETURNS }));
		for (gimple *statement : statements_of(leave)) {
			gimple_set_location(statement, current->function_end_locus);
			gimple_set_block(statement, DECL_INITIAL(current->decl));
		}
		gsi_insert_seq_before(&last, leave, GSI_SAME_STMT);
	}
	return 0;
}

/* After inlining: removes a marker that is no longer needed, or notes where it was inlined. */
static void finalise_marker(gasm *statement, marker what)
{
	gimple_stmt_iterator at = gsi_for_stmt(statement);

	what.inlined |= what.function != source_function_of(current_function_decl) ||
			gimple_block(statement) != DECL_INITIAL(current_function_decl);

	/* The outer function's exit probe ends this call too. Nothing may follow a musttail. */
	bool is_optional = is_probed(current_function_decl) || HAS_MUSTTAIL_CALL(cfun);

	if (what.kind == MARKER_RETURNS &&
	    (!what.inlined || (is_optional && only_return_follows(at)))) {
		gsi_remove(&at, true);
		return;
	}
	if (tree call = inlined_call_around(gimple_block(statement));
	    call && what.kind == MARKER_ENTERS && !source_function_is_macro(*what.function)) {
		/* A thunk has no source location. */
		if (!thunk_target_source(function_around(BLOCK_SUPERCONTEXT(call))))
			what.call = LOCATION_LOCUS(BLOCK_SOURCE_LOCATION(call));
		what.continues_caller = inlined_call_is_continuation(call);
	}
	if (what.inlined || what.kind == MARKER_UNWINDS || !what.function->caption.text.empty())
		statement->string = marker_text(what);
	else /* An empty volatile asm stops callers from merging or dropping the calls. */
		gsi_replace(&at, marker_build_empty(), false);
}

static bool enters_region(gimple *statement)
{
	const marker *what = marker_in(statement);

	return what && what->kind == MARKER_ENTERS &&
	       what->function->flags & CTRACE_FUNCTION_REGION;
}

static unsigned finalise_markers(function *current)
{
	if (!markers_exist())
		return 0;

	std::vector<gimple *> statements = statements_of(current);
	/* Known only now, since an inlined function may have brought them. */
	bool has_regions = std::any_of(statements.begin(), statements.end(), enters_region);
	bool found_any = false;

	for (gimple *statement : statements) {
		const marker *what = marker_in(statement);

		if (what && what->kind == MARKER_LANDS && !has_regions) {
			gimple_stmt_iterator at = gsi_for_stmt(statement);

			gsi_remove(&at, true);
		} else if (what) {
			finalise_marker(as_a<gasm *>(statement), *what);
			found_any = true;
		}
	}
	return found_any ? tail_calls_keep(current) : 0;
}

/* Function splitting could separate an entry marker from its exit markers. */
static void gate_splitting(void *gate, void *)
{
	if (markers_exist() && cfun && current_pass->name &&
	    strcmp(current_pass->name, "fnsplit") == 0)
		for (gimple *statement : statements_of(cfun))
			if (marker_in(statement))
				*static_cast<bool *>(gate) = false;
}

void marking_register()
{
	pass_register(GIMPLE_PASS, "ctrace_entry", mark_entry, PASS_POS_INSERT_BEFORE, "lower");
	pass_register(GIMPLE_PASS, "ctrace_returns", mark_returns, PASS_POS_INSERT_AFTER,
		      "*warn_function_return");
	pass_register(GIMPLE_PASS, "ctrace_markers", finalise_markers, PASS_POS_INSERT_AFTER,
		      "ehdisp");
	callback_register(PLUGIN_OVERRIDE_GATE, gate_splitting);
	tail_calls_register();
}
