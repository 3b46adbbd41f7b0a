/*
 * The portable probe is an ordinary call, added when GIMPLE has been optimised for the last time:
 *
 *	int f(int n)          int f(int n)
 *	{                     {
 *	                          if (enter) enter(&body, block);
 *	    g();        =>        g();
 *	                          if (returned) returned(&body, 0);
 *	                          if (tail) tail(&point, frame);
 *	    return h(n);          r = h(n);
 *	                          if (leave) leave(&body, frame);
 *	                          return r;
 *	}                     }
 *
 * GCC has chosen its tail calls by then. Where it makes one a jump, it drops all that follows.
 */
#include "plugin/base/machine.h"
#include "plugin/base/pass.h"
#include "plugin/probes/bodies.h"
#include "plugin/probes/placement.h"

#include <tree-cfg.h>
#include <tree-into-ssa.h>

namespace
{

enum block_word {
	BLOCK_RETURN_ADDRESS,
	BLOCK_FRAME,
	BLOCK_FIRST_WORD
};

/* Statements that are to run only if `load` finds a hook. */
struct probe {
	gimple *load;
	gimple *call;
};

/* GCC takes one function at a time from here to its assembly. */
struct probed_function {
	body_descriptors body;
	tree hook_type = NULL_TREE;
	tree hooks = NULL_TREE;
	tree block = NULL_TREE; /* it outlives the probe, to show that the call has not been left */
	std::vector<probe> probes;
};

probed_function *probed;

/* It is defined by assembly in this file, of which GCC knows nothing. */
tree assembled_variable(const std::string &name, tree type)
{
	tree variable = build_decl(BUILTINS_LOCATION, VAR_DECL, NULL_TREE, type);
	rtx symbol = gen_rtx_SYMBOL_REF(Pmode, ggc_strdup(("*" + name).c_str()));

	DECL_EXTERNAL(variable) = DECL_ARTIFICIAL(variable) = DECL_IGNORED_P(variable) = true;
	TREE_ADDRESSABLE(variable) = true;
	SET_DECL_ASSEMBLER_NAME(variable, get_identifier(XSTR(symbol, 0)));
	SYMBOL_REF_FLAGS(symbol) = SYMBOL_FLAG_LOCAL;
	SET_DECL_RTL(variable, gen_rtx_MEM(DECL_MODE(variable), symbol));
	return variable;
}

tree element(tree array, size_t index)
{
	tree reference = build4(ARRAY_REF, TREE_TYPE(TREE_TYPE(array)), array, size_int(index),
				NULL_TREE, NULL_TREE);

	TREE_THIS_VOLATILE(reference) = true;
	return reference;
}

tree to_word(gimple_seq *statements, tree value)
{
	tree word = make_ssa_name(uint64_type_node);

	gimple_seq_add_stmt(statements, is_gimple_val(value)
						? gimple_build_assign(word, NOP_EXPR, value)
						: gimple_build_assign(word, value));
	return word;
}

/* Declared here, since Fortran's front end does not. */
tree call_builtin(gimple_seq *statements, built_in_function code, const char *name, tree argument)
{
	tree builtin =
		build_fn_decl(name, build_varargs_function_type_list(ptr_type_node, NULL_TREE));

	set_decl_built_in_function(builtin, BUILT_IN_NORMAL, code);

	gcall *call = gimple_build_call(builtin, argument ? 1 : 0, argument);

	gimple_call_set_lhs(call, make_ssa_name(ptr_type_node));
	gimple_seq_add_stmt(statements, call);
	return to_word(statements, gimple_call_lhs(call));
}

/* Where x86-64 would have the return address. */
tree frame(gimple_seq *statements)
{
	tree stack = call_builtin(statements, BUILT_IN_DWARF_CFA, "__builtin_dwarf_cfa", NULL_TREE);
	tree below = make_ssa_name(uint64_type_node);

	gimple_seq_add_stmt(statements,
			    gimple_build_assign(below, MINUS_EXPR, stack,
						build_int_cst(uint64_type_node, sizeof(uint64_t))));
	return below;
}

/* Returns the address of the block's frame word. */
tree fill_block(gimple_seq *statements, const std::vector<tree> &values)
{
	std::vector<tree> words = { call_builtin(statements, BUILT_IN_RETURN_ADDRESS,
						 "__builtin_return_address",
						 build_zero_cst(unsigned_type_node)),
				    frame(statements) };

	for (tree value : values)
		words.push_back(to_word(statements, value));
	for (size_t i = 0; i < words.size(); i++)
		gimple_seq_add_stmt(statements,
				    gimple_build_assign(element(probed->block, i), words[i]));
	return to_word(statements, build_fold_addr_expr(element(probed->block, BLOCK_FRAME)));
}

/* `values` are a caption's words, or an indirect tail call's target. */
gimple_seq build_probe(ctrace_hook hook, const std::string &descriptor,
		       const std::vector<tree> &values = {})
{
	gimple_seq statements = nullptr;
	tree function = make_ssa_name(build_pointer_type(probed->hook_type));
	gimple *load = gimple_build_assign(
		function,
		element(probed->hooks, offsetof(ctrace_hooks, hook) / sizeof(uint64_t) + hook));
	tree argument = build_zero_cst(uint64_type_node);

	gimple_seq_add_stmt(&statements, load);
	if (hook == CTRACE_HOOK_ENTER || hook == CTRACE_HOOK_ENTER_POINT || !values.empty())
		argument = fill_block(&statements, values);
	else if (hook == CTRACE_HOOK_LEAVE || hook == CTRACE_HOOK_TAIL ||
		 hook == CTRACE_HOOK_LEAVE_POINT)
		argument = frame(&statements);

	gcall *call = gimple_build_call(
		function, 2, build_fold_addr_expr(assembled_variable(descriptor, uint32_type_node)),
		argument);

	gimple_call_set_nothrow(call, true);
	gimple_seq_add_stmt(&statements, call);
	probed->probes.push_back({ load, call });
	return statements;
}

void insert_before(gimple *statement, gimple_seq statements)
{
	gimple_stmt_iterator at = gsi_for_stmt(statement);

	gsi_insert_seq_before(&at, statements, GSI_SAME_STMT);
}

void probe_return_of(gcall *call, ctrace_hook hook)
{
	gimple_stmt_iterator at = gsi_for_stmt(call);

	if (!stmt_ends_bb_p(call))
		gsi_insert_seq_after(&at, build_probe(hook, probed->body.label), GSI_SAME_STMT);
	else if (edge onward = find_fallthru_edge(gimple_bb(call)->succs))
		gsi_insert_seq_on_edge_immediate(onward, build_probe(hook, probed->body.label));
}

void probe_tail_call(gcall *call, const callee &target)
{
	std::string point = probed->body.add_point(probed->body.function, place_of(target));
	tree address = gimple_call_fn(call);

	if (TREE_CODE(address) == OBJ_TYPE_REF)
		address = OBJ_TYPE_REF_EXPR(address);
	insert_before(call, target.function
				    ? build_probe(CTRACE_HOOK_TAIL, point)
				    : build_probe(CTRACE_HOOK_TAIL_INDIRECT, point, { address }));
}

void probe_call(gcall *call)
{
	callee target = callee_of(call);

	if (gimple_call_tail_p(call) && probed->body.function)
		probe_tail_call(call, target);
	if (target.lands || gimple_call_builtin_p(call, BUILT_IN_SETJMP_RECEIVER))
		probe_return_of(call, CTRACE_HOOK_LANDED);
	else if (target.names_thread)
		probe_return_of(call, CTRACE_HOOK_NAMED);
	else if (callee_needs_watching(target))
		probe_return_of(call, CTRACE_HOOK_RETURNED);
}

void probe_label(glabel *statement)
{
	tree label = gimple_label_label(statement);
	gimple_stmt_iterator at = gsi_after_labels(gimple_bb(statement));

	if (DECL_NONLOCAL(label) || EH_LANDING_PAD_NR(label))
		gsi_insert_seq_before(
			&at,
			build_probe(DECL_NONLOCAL(label) ? CTRACE_HOOK_LANDED : CTRACE_HOOK_CAUGHT,
				    probed->body.label),
			GSI_SAME_STMT);
}

void probe_marker(gasm *statement, const marker &what)
{
	gimple_stmt_iterator at = gsi_for_stmt(statement);
	std::vector<tree> words;

	for (unsigned i = MARKER_FIRST_WORD; i < gimple_asm_ninputs(statement); i++)
		words.push_back(TREE_VALUE(gimple_asm_input_op(statement, i)));
	insert_before(statement,
		      build_probe(what.kind == MARKER_ENTERS ? CTRACE_HOOK_ENTER_POINT
							     : CTRACE_HOOK_LEAVE_POINT,
				  probed->body.add_point(what.function, place_of(what)), words));
	unlink_stmt_vdef(statement);
	gsi_remove(&at, true);
	release_defs(statement);
}

bool is_return(gimple *statement)
{
	return gimple_code(statement) == GIMPLE_RETURN ||
	       gimple_call_builtin_p(statement, BUILT_IN_RETURN);
}

void probe_statement(gimple *statement)
{
	gcall *call = dyn_cast<gcall *>(statement);
	marker what;

	if (marker_in_statement(statement, &what))
		probe_marker(as_a<gasm *>(statement), what);
	else if (is_return(statement) && probed->body.function)
		insert_before(statement, build_probe(CTRACE_HOOK_LEAVE, probed->body.label));
	else if (call && !gimple_call_internal_p(call))
		probe_call(call);
	else if (glabel *label = dyn_cast<glabel *>(statement))
		probe_label(label);
}

void guard(const probe &unguarded)
{
	edge into = split_block(gimple_bb(unguarded.load), unguarded.load);
	edge out = split_block(into->dest, unguarded.call);
	edge around = make_edge(into->src, out->dest, EDGE_FALSE_VALUE);
	gimple_stmt_iterator last = gsi_last_bb(into->src);
	tree hook = gimple_assign_lhs(unguarded.load);

	gsi_insert_after(&last,
			 gimple_build_cond(NE_EXPR, hook, build_zero_cst(TREE_TYPE(hook)),
					   NULL_TREE, NULL_TREE),
			 GSI_NEW_STMT);
	into->flags = EDGE_TRUE_VALUE;
	into->probability = profile_probability::unlikely();
	around->probability = into->probability.invert();
	into->dest->count = into->count();
}

void declare_variables(size_t block_words)
{
	probed->hook_type = build_distinct_type_copy(build_function_type_list(
		void_type_node, const_ptr_type_node, uint64_type_node, NULL_TREE));
	probed->hooks =
		assembled_variable(CTRACE_HOOKS_SYMBOL,
				   build_array_type_nelts(build_pointer_type(probed->hook_type),
							  sizeof(ctrace_hooks) / sizeof(uint64_t)));
	probed->block = create_tmp_var_raw(build_array_type_nelts(uint64_type_node, block_words));
	DECL_CONTEXT(probed->block) = current_function_decl;
	TREE_ADDRESSABLE(probed->block) = true;
	/* First in the frame, so that a fiber's stack that is a local array ends below the frame.
	 */
	SET_DECL_RTL(probed->block,
		     assign_stack_local(DECL_MODE(probed->block), block_words * UNITS_PER_WORD,
					BITS_PER_WORD));
}

unsigned insert_probes(function *current)
{
	std::vector<gimple *> statements;
	size_t block_words = BLOCK_FIRST_WORD + 1;
	bool has_points = false;
	bool enters_at_point = false;
	basic_block block;
	marker what;

	FOR_EACH_BB_FN (block, current)
		for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
			statements.push_back(gsi_stmt(at));
	for (gimple *statement : statements) {
		if (!marker_in_statement(statement, &what))
			continue;
		has_points = true;
		enters_at_point |= what.kind == MARKER_ENTERS && !what.inlined;
		block_words = MAX(block_words, gimple_asm_ninputs(as_a<gasm *>(statement)) -
						       MARKER_FIRST_WORD + BLOCK_FIRST_WORD);
	}
	delete std::exchange(probed, nullptr);
	if (!probed_source(current) && !has_points)
		return 0;

	probed = new probed_function;
	probed->body.function = probed_source(current);
	declare_variables(block_words);
	free_dominance_info(CDI_DOMINATORS);
	free_dominance_info(CDI_POST_DOMINATORS);
	for (gimple *statement : statements)
		probe_statement(statement);
	if (probed->body.function && !enters_at_point)
		gsi_insert_seq_on_edge_immediate(
			single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(current)),
			build_probe(CTRACE_HOOK_ENTER, probed->body.label));
	/* Backwards, since splitting a block takes a step for each later statement. */
	for (auto each = probed->probes.rbegin(); each != probed->probes.rend(); ++each)
		guard(*each);
	mark_virtual_operands_for_renaming(current);
	return TODO_update_ssa_only_virtuals;
}

/* Where GCC realigns the stack by copying the return address, its CFA is that of the copy. */
unsigned find_true_frame(function *)
{
	if (!probed || !crtl->drap_reg)
		return 0;
	for (rtx_insn *insn = get_insns(); insn; insn = NEXT_INSN(insn))
		if (INSN_P(insn))
			replace_rtx(PATTERN(insn), virtual_cfa_rtx, virtual_incoming_args_rtx);
	return 0;
}

bool calls_hook(const rtx_insn *call)
{
	tree code = MEM_EXPR(XEXP(get_call_rtx_from(call), 0));

	return code && TREE_TYPE(code) == probed->hook_type;
}

bool add_alias(cgraph_node *node, void *)
{
	if (node->alias)
		probed->body.add_alias(names_of(node->decl).hash);
	return false;
}

unsigned describe_body(function *current)
{
	calls_summarise(probed && probed->body.function);
	if (!probed)
		return 0;
	for (rtx_insn *insn = get_insns(); insn; insn = NEXT_INSN(insn))
		if (CALL_P(insn) && !SIBLING_CALL_P(insn) && !calls_hook(insn))
			body_add_call(&probed->body, insn, callee_of(insn));
	cgraph_node::get(current->decl)->call_for_symbol_and_aliases(add_alias, nullptr, true);
	body_write(&probed->body);
	return 0;
}

} // namespace

void machine_register_probes()
{
	pass_register(GIMPLE_PASS, "ctrace_probes", insert_probes, PASS_POS_INSERT_AFTER,
		      "optimized");
	pass_register(RTL_PASS, "ctrace_frame", find_true_frame, PASS_POS_INSERT_BEFORE, "vregs");
	pass_register(RTL_PASS, "ctrace_body", describe_body, PASS_POS_INSERT_BEFORE, "shorten");
}
