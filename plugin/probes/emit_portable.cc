/*
 * The portable probe is an ordinary call, added after the last optimisation of GIMPLE:
 *
 *	int f(int n)          int f(int n)
 *	{                     {
 *	                          if (enter) enter(&body, block);
 *	    g();        =>        g();
 *	                          if (returned) returned(&body, 0);
 *	                          if (tail) tail(&point, block);
 *	    return h(n);          r = h(n);
 *	                          if (leave) leave(&body, block);
 *	                          return r;
 *	}                     }
 *
 * GCC has chosen its tail calls by then. When it makes one a jump, it drops the code after it.
 */
#include "plugin/probes/probe.h"

#include <tree-cfg.h>
#include <tree-into-ssa.h>

const bool probes_are_machine_code = false;

enum block_word {
	BLOCK_RETURN_ADDRESS,
	BLOCK_FRAME,
	BLOCK_FIRST_WORD
};

/* The statements after `load`, up to and including `call`, must run only if the hook is set. */
struct hook_call {
	gimple *load;
	gimple *call;
};

/* These belong to the current function. hook_type is NULL if it has no probes. */
static tree hook_type;
static tree hooks;
static tree gate;
static tree block; /* lives as long as the frame, and so shows the runtime that the call is open */

/* Declares a variable that the plugin's own assembly defines, unknown to GCC's symbol table. */
static tree assembled_variable(const std::string &name, tree type)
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

static tree element(tree array, size_t index)
{
	tree reference = build4(ARRAY_REF, TREE_TYPE(TREE_TYPE(array)), array, size_int(index),
				NULL_TREE, NULL_TREE);

	TREE_THIS_VOLATILE(reference) = true;
	return reference;
}

static tree to_word(gimple_seq *statements, tree value)
{
	tree word = make_ssa_name(uint64_type_node);

	gimple_seq_add_stmt(statements, is_gimple_val(value)
						? gimple_build_assign(word, NOP_EXPR, value)
						: gimple_build_assign(word, value));
	return word;
}

/* Declares the builtin itself, since the Fortran front end does not. */
static tree call_builtin(gimple_seq *statements, built_in_function code, const char *name,
			 tree argument)
{
	tree builtin =
		build_fn_decl(name, build_varargs_function_type_list(ptr_type_node, NULL_TREE));

	set_decl_built_in_function(builtin, BUILT_IN_NORMAL, code);

	gcall *call = gimple_build_call(builtin, argument ? 1 : 0, argument);

	gimple_call_set_lhs(call, make_ssa_name(ptr_type_node));
	gimple_seq_add_stmt(statements, call);
	return to_word(statements, gimple_call_lhs(call));
}

/* The call's frame: one word below the CFA, where x86-64 has the return address. */
static tree frame(gimple_seq *statements)
{
	tree stack = call_builtin(statements, BUILT_IN_DWARF_CFA, "__builtin_dwarf_cfa", NULL_TREE);
	tree below = make_ssa_name(uint64_type_node);

	gimple_seq_add_stmt(statements,
			    gimple_build_assign(below, MINUS_EXPR, stack,
						build_int_cst(uint64_type_node, sizeof(uint64_t))));
	return below;
}

/* Returns the address of the block's frame word. */
static tree fill_block(gimple_seq *statements, const std::vector<tree> &values)
{
	std::vector<tree> words = { call_builtin(statements, BUILT_IN_RETURN_ADDRESS,
						 "__builtin_return_address",
						 build_zero_cst(unsigned_type_node)),
				    frame(statements) };

	for (tree value : values)
		words.push_back(to_word(statements, value));
	for (size_t i = 0; i < words.size(); i++)
		gimple_seq_add_stmt(statements, gimple_build_assign(element(block, i), words[i]));
	return to_word(statements, build_fold_addr_expr(element(block, BLOCK_FRAME)));
}

/* What a probe passes besides the frame: a caption's words, or an indirect tail call's target. */
static std::vector<tree> values_of(const planned_probe &probe)
{
	std::vector<tree> values;

	if (probe.site.kind == AT_MARKER) {
		gasm *statement = as_a<gasm *>(probe.site.statement);

		for (unsigned i = MARKER_FIRST_WORD; i < gimple_asm_ninputs(statement); i++)
			values.push_back(TREE_VALUE(gimple_asm_input_op(statement, i)));
	} else if (probe.hook == CTRACE_HOOK_TAIL_INDIRECT) {
		tree target = gimple_call_fn(probe.site.statement);

		values.push_back(TREE_CODE(target) == OBJ_TYPE_REF ? OBJ_TYPE_REF_EXPR(target)
								   : target);
	}
	return values;
}

/* The hook, or null if the probe is off. One test of it then serves for the gate too. */
static tree load_hook(gimple_seq *statements, const planned_probe &probe)
{
	size_t index = offsetof(ctrace_hooks, hook) / sizeof(uint64_t) + probe.hook;
	auto assign = [&](tree type, tree_code code, tree left, tree right = NULL_TREE) {
		tree result = make_ssa_name(type);

		gimple_seq_add_stmt(statements, gimple_build_assign(result, code, left, right));
		return result;
	};
	tree pointer = build_pointer_type(hook_type);
	tree function = assign(pointer, ARRAY_REF, element(hooks, index));

	if (!probe_tests_gate(probe))
		return function;

	tree is_open =
		to_word(statements, assign(unsigned_char_type_node, ARRAY_REF, element(gate, 0)));
	tree mask = assign(uint64_type_node, NEGATE_EXPR, is_open);

	return assign(pointer, NOP_EXPR,
		      assign(uint64_type_node, BIT_AND_EXPR, to_word(statements, function), mask));
}

static gimple_seq build_probe(const planned_probe &probe, gimple **load)
{
	ctrace_hook hook = probe.hook;
	std::vector<tree> values = values_of(probe);
	gimple_seq statements = nullptr;
	tree function = load_hook(&statements, probe);
	tree argument = build_zero_cst(uint64_type_node);

	*load = gimple_seq_last_stmt(statements);
	if (hook == CTRACE_HOOK_ENTER || hook == CTRACE_HOOK_ENTER_POINT || !values.empty())
		argument = fill_block(&statements, values);
	else if (hook == CTRACE_HOOK_LEAVE || hook == CTRACE_HOOK_TAIL)
		argument = to_word(&statements, build_fold_addr_expr(element(block, BLOCK_FRAME)));
	else if (hook == CTRACE_HOOK_LEAVE_POINT)
		argument = frame(&statements);

	gcall *call = gimple_build_call(
		function, 2,
		build_fold_addr_expr(assembled_variable(probe.descriptor, uint32_type_node)),
		argument);

	gimple_call_set_nothrow(call, true);
	gimple_seq_add_stmt(&statements, call);
	return statements;
}

static void insert_after_site(const probe_site &site, gimple_seq statements)
{
	gimple *statement = site.statement;
	gimple_stmt_iterator at;

	if (site.kind == AT_ENTRY) {
		gsi_insert_seq_on_edge_immediate(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun)),
						 statements);
	} else if (gimple_code(statement) == GIMPLE_LABEL) {
		at = gsi_after_labels(gimple_bb(statement));
		gsi_insert_seq_before(&at, statements, GSI_SAME_STMT);
	} else if (!stmt_ends_bb_p(statement)) {
		at = gsi_for_stmt(statement);
		gsi_insert_seq_after(&at, statements, GSI_SAME_STMT);
	} else {
		gsi_insert_seq_on_edge_immediate(find_fallthru_edge(gimple_bb(statement)->succs),
						 statements);
	}
}

/* Whether a probe after `site` could run. A call that ends a block may have no normal successor. */
static bool falls_through(const probe_site &site)
{
	return !site.statement || !stmt_ends_bb_p(site.statement) ||
	       find_fallthru_edge(gimple_bb(site.statement)->succs);
}

static hook_call insert_probe(const planned_probe &probe)
{
	gimple *load;
	gimple_seq statements = build_probe(probe, &load);
	hook_call inserted = { load, gimple_seq_last_stmt(statements) };

	if (probe.position == PROBE_AFTER) {
		insert_after_site(probe.site, statements);
		return inserted;
	}

	gimple_stmt_iterator at = gsi_for_stmt(probe.site.statement);

	gsi_insert_seq_before(&at, statements, GSI_SAME_STMT);
	if (probe.position == PROBE_INSTEAD) {
		unlink_stmt_vdef(probe.site.statement);
		gsi_remove(&at, true);
		release_defs(probe.site.statement);
	}
	return inserted;
}

static void guard(const hook_call &unguarded)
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

static void declare_variables(const std::vector<planned_probe> &probes)
{
	size_t block_words = BLOCK_FIRST_WORD + 1;

	for (const planned_probe &probe : probes)
		block_words = std::max(block_words, BLOCK_FIRST_WORD + values_of(probe).size());
	hook_type = build_distinct_type_copy(build_function_type_list(
		void_type_node, const_ptr_type_node, uint64_type_node, NULL_TREE));
	hooks = assembled_variable(CTRACE_HOOKS_SYMBOL,
				   build_array_type_nelts(build_pointer_type(hook_type),
							  sizeof(ctrace_hooks) / sizeof(uint64_t)));
	gate = assembled_variable(CTRACE_GATE_SYMBOL,
				  build_array_type_nelts(unsigned_char_type_node, 1));
	block = create_tmp_var_raw(build_array_type_nelts(uint64_type_node, block_words));
	DECL_CONTEXT(block) = current_function_decl;
	TREE_ADDRESSABLE(block) = true;
	/* Allocated first, so that a local array that serves as a fiber's stack lies below it. */
	SET_DECL_RTL(block, assign_stack_local(DECL_MODE(block), block_words * UNITS_PER_WORD,
					       BITS_PER_WORD));
}

/* When GCC realigns the stack and copies the return address, its CFA refers to the copy. */
static unsigned find_true_frame(function *)
{
	if (!hook_type || !crtl->drap_reg)
		return 0;
	for (rtx_insn *insn = get_insns(); insn; insn = NEXT_INSN(insn))
		if (INSN_P(insn))
			replace_rtx(PATTERN(insn), virtual_cfa_rtx, virtual_incoming_args_rtx);
	return 0;
}

void emit_register(pass_body place_probes)
{
	pass_register(GIMPLE_PASS, "ctrace_probes", place_probes, PASS_POS_INSERT_AFTER,
		      "optimized");
	pass_register(RTL_PASS, "ctrace_frame", find_true_frame, PASS_POS_INSERT_BEFORE, "vregs");
}

unsigned emit_probes(function *current, const std::vector<planned_probe> &probes)
{
	std::vector<hook_call> calls;

	hook_type = NULL_TREE;
	if (probes.empty())
		return 0;
	declare_variables(probes);
	free_dominance_info(CDI_DOMINATORS);
	free_dominance_info(CDI_POST_DOMINATORS);
	for (const planned_probe &probe : probes)
		if (probe.position != PROBE_AFTER || falls_through(probe.site))
			calls.push_back(insert_probe(probe));
	/* Backwards, since splitting a block takes time for each statement after the split. */
	for (auto each = calls.rbegin(); each != calls.rend(); ++each)
		guard(*each);
	mark_virtual_operands_for_renaming(current);
	return TODO_update_ssa_only_virtuals;
}

bool is_hook_call(const rtx_insn *call)
{
	tree code = MEM_EXPR(XEXP(get_call_rtx_from(call), 0));

	return code && TREE_TYPE(code) == hook_type;
}
