/*
 * A region is marked like an inlined call, from its macro to the end of the block:
 *
 *	{					{
 *	    a();				    a();
 *	    CTRACE_REGION("r");		=>	    asm("ENTER r");
 *	    if (b()) break;			    try { if (b()) break; c(); }
 *	    c();				    finally { token = {CLOBBER}; }
 *	}					}
 *
 * GCC copies a cleanup that is only a clobber to each way out. Any other it would share at -O0, and
 * then warn about returns that cannot happen. So the exit markers replace those copies later.
 */
#include "plugin/markers/regions.h"

#include "plugin/markers/placeholders.h"

#include <tree-cfg.h>

/* ctrace.h declares this in a block around a placeholder, in C++. */
constexpr char OWN_BLOCK[] = "ctrace_block_";

struct region {
	const source_function *source;
	tree is_open; /* a variable; NULL unless a jump may pass the macro */
};

/* By DECL_UID of the token. */
static std::map<unsigned, region> regions;

/* What surrounds a statement. */
struct context {
	const source_function *innermost; /* a region, or else the function */
	std::vector<tree> variables;      /* outermost first */
	bool is_outlined;                 /* OpenMP will move it to a function of its own */
	gimple_seq *prologue;             /* of that function, or of this one */
	const std::vector<gimple *> *whole_body;
	bool has_computed_goto;
};

static void expand_sequence(gimple_seq *statements, context around);

/* A parameter that a nested function uses is copied to a shared frame, and changes only there. */
static void use_copies_in(tree frame, caption_scope *scope)
{
	for (const member &copy : members_of(TREE_TYPE(frame))) {
		for (tree &parameter : scope->parameters) {
			if (!DECL_P(parameter) || copy.name != name_of(parameter) ||
			    DECL_SOURCE_LOCATION(copy.field) != DECL_SOURCE_LOCATION(parameter) ||
			    TREE_TYPE(copy.field) != TREE_TYPE(parameter))
				continue;
			parameter = build3(COMPONENT_REF, TREE_TYPE(parameter), frame, copy.field,
					   NULL_TREE);
			scope->names.push_back({ copy.name, parameter });
		}
	}
}

static caption_scope scope_at(const context &around, location_t place)
{
	caption_scope scope = scope_of_function(current_function_decl);

	scope.has_locals = true;
	scope.is_outlined = around.is_outlined;
	if (around.is_outlined)
		scope.names.clear();
	for (tree variable : around.variables)
		if (DECL_NONLOCAL_FRAME(variable))
			use_copies_in(variable, &scope);
	for (tree variable : around.variables)
		if (linemap_location_before_p(line_table, DECL_SOURCE_LOCATION(variable), place))
			scope.names.push_back({ name_of(variable), variable });
	return scope;
}

static void add_targets(gimple *statement, hash_set<tree> *labels)
{
	for (unsigned i = 0; i < gimple_num_ops(statement); i++) {
		tree operand = gimple_op(statement, i);

		if (operand && TREE_CODE(operand) == CASE_LABEL_EXPR)
			operand = CASE_LABEL(operand);
		else if (operand && TREE_CODE(operand) == TREE_LIST)
			operand = TREE_VALUE(operand);
		if (operand && TREE_CODE(operand) == LABEL_DECL)
			labels->add(operand);
	}
}

static bool is_jumped_into(gimple_seq body, const context &around)
{
	std::vector<gimple *> statements = statements_of(body);
	std::set<gimple *> inside(statements.begin(), statements.end());
	hash_set<tree> targets;

	for (gimple *statement : *around.whole_body)
		if (!inside.count(statement))
			add_targets(statement, &targets);
	return std::any_of(statements.begin(), statements.end(), [&](gimple *statement) {
		tree label = is_a<glabel *>(statement) ? gimple_op(statement, 0) : NULL_TREE;

		return label &&
		       (targets.contains(label) || FORCED_LABEL(label) || DECL_NONLOCAL(label));
	});
}

static gimple *build_setting(tree flag, bool value)
{
	return gimple_build_assign(flag, build_int_cst(TREE_TYPE(flag), value));
}

/* Makes the statements after `last` the region's body. */
static void enclose_rest(gimple_stmt_iterator *last, const source_function *source, context around)
{
	gimple_seq body = gsi_one_before_end_p(*last) ? nullptr : gsi_split_seq_after(*last);
	tree token = create_tmp_var(build_array_type_nelts(char_type_node, 1), "region");
	tree is_open = NULL_TREE;

	if (is_jumped_into(body, around)) {
		is_open = create_tmp_reg(boolean_type_node, "is_open");
		gimple_seq_add_stmt(around.prologue, build_setting(is_open, false));
		gsi_insert_after(last, build_setting(is_open, true), GSI_NEW_STMT);
	}
	regions[DECL_UID(token)] = { source, is_open };
	around.innermost = source;
	expand_sequence(&body, around);

	gimple *cleanup = gimple_build_assign(token, build_clobber(TREE_TYPE(token)));

	gsi_insert_after(last, gimple_build_try(body, cleanup, GIMPLE_TRY_FINALLY), GSI_NEW_STMT);
}

/* Returns the placeholder that `statement` is or holds, if it is all that a macro has left. */
static gcall *placeholder_in(gimple *statement)
{
	gbind *block = dyn_cast<gbind *>(statement);

	if (!block || !is_named(gimple_bind_vars(block), OWN_BLOCK))
		return placeholder_kind(statement) ? as_a<gcall *>(statement) : nullptr;
	for (gimple *inner : statements_of(gimple_bind_body(block)))
		if (placeholder_kind(inner))
			return as_a<gcall *>(inner);
	return nullptr;
}

/* Whether control can arrive after `statement` by a jump that runs no cleanup. */
static bool is_landing(gimple *statement, const context &around)
{
	if (glabel *label = dyn_cast<glabel *>(statement))
		return DECL_NONLOCAL(gimple_label_label(label)) ||
		       (around.has_computed_goto && FORCED_LABEL(gimple_label_label(label)));
	return is_gimple_call(statement) && (gimple_call_flags(statement) & ECF_RETURNS_TWICE ||
					     gimple_call_builtin_p(statement, BUILT_IN_SETJMP));
}

static void expand_function(gimple_seq *statements, context around)
{
	gimple_seq prologue = nullptr;

	around.prologue = &prologue;
	expand_sequence(statements, around);
	if (!prologue)
		return;
	gimple_seq_add_seq(&prologue, *statements);
	*statements = gimple_build_bind(NULL_TREE, prologue, NULL_TREE);
}

static void expand_block(gbind *block, context around)
{
	for (tree each = gimple_bind_vars(block); each; each = DECL_CHAIN(each))
		if (VAR_P(each) && DECL_NAME(each))
			around.variables.push_back(each);
	expand_sequence(gimple_bind_body_ptr(block), around);
}

/* OpenMP has given `child` copies of the variables that the block uses. */
static void expand_outlined(gimple *block, tree child, context around)
{
	unsigned index;
	tree each;

	if (!child)
		return expand_sequence(gimple_omp_body_ptr(block), around);
	around.variables.clear();
	around.is_outlined = true;
	FOR_EACH_LOCAL_DECL(DECL_STRUCT_FUNCTION(child), index, each)
	if (DECL_NAME(each))
		around.variables.push_back(each);
	std::stable_sort(around.variables.begin(), around.variables.end(), [](tree a, tree b) {
		return linemap_compare_locations(line_table, DECL_SOURCE_LOCATION(a),
						 DECL_SOURCE_LOCATION(b)) > 0;
	});
	expand_function(gimple_omp_body_ptr(block), around);
}

static void expand_within(gimple *statement, const context &around)
{
	switch (gimple_code(statement)) {
	case GIMPLE_BIND:
		return expand_block(as_a<gbind *>(statement), around);
	case GIMPLE_TRY:
		expand_sequence(gimple_try_eval_ptr(statement), around);
		return expand_sequence(gimple_try_cleanup_ptr(statement), around);
	case GIMPLE_CATCH:
		return expand_sequence(gimple_catch_handler_ptr(as_a<gcatch *>(statement)), around);
	case GIMPLE_OMP_PARALLEL:
	case GIMPLE_OMP_TASK:
	case GIMPLE_OMP_TEAMS:
		return expand_outlined(statement, gimple_omp_taskreg_child_fn(statement), around);
	case GIMPLE_OMP_TARGET:
		return expand_outlined(statement,
				       gimple_omp_target_child_fn(as_a<gomp_target *>(statement)),
				       around);
	default:
		if (is_gimple_omp(statement) && gimple_has_substatements(statement))
			expand_sequence(gimple_omp_body_ptr(statement), around);
	}
}

static void expand_sequence(gimple_seq *statements, context around)
{
	for (gimple_stmt_iterator at = gsi_start(*statements); !gsi_end_p(at); gsi_next(&at)) {
		gimple *statement = gsi_stmt(at);
		gcall *call = placeholder_in(statement);
		gimple_seq entry = nullptr;

		if (is_landing(statement, around))
			gsi_insert_after(&at,
					 marker_build({ around.innermost, MARKER_LANDS, true }),
					 GSI_NEW_STMT);
		if (!call) {
			expand_within(statement, around);
			continue;
		}

		const source_function *source =
			placeholder_expand(call, scope_at(around, gimple_location(call)), &entry);

		/* The macro's own block stays, emptied, since GCC has a tree of the blocks. */
		if (statement == call)
			gsi_replace(&at, gimple_build_nop(), false);
		else
			gimple_bind_set_body(as_a<gbind *>(statement), nullptr);
		gsi_insert_seq_after(&at, entry, GSI_CONTINUE_LINKING);
		if (source && source->flags & CTRACE_FUNCTION_REGION)
			return enclose_rest(&at, source, around);
	}
}

void regions_expand(const source_function &host)
{
	if (!placeholders_may_exist())
		return;

	gimple_seq body = gimple_body(current_function_decl);
	std::vector<gimple *> statements = statements_of(body);
	auto any = [&](bool (*test)(gimple *)) {
		return std::any_of(statements.begin(), statements.end(), test);
	};
	/* A function with a computed goto is never inlined, and leaves no inlined region by it. */
	bool has_computed_goto =
		any(computed_goto_p) && any([](gimple *statement) {
			return placeholder_kind(statement) == CTRACE_FUNCTION_REGION;
		});

	expand_function(&body, { &host, {}, false, nullptr, &statements, has_computed_goto });
	gimple_set_body(current_function_decl, body);
}

static void mark_exit(gimple *clobber, const region &left)
{
	gimple_stmt_iterator at = gsi_for_stmt(clobber);
	gasm *leave = marker_build({ left.source, MARKER_RETURNS, true });

	gimple_set_location(leave, gimple_location(clobber));
	if (!left.is_open) {
		gsi_replace(&at, leave, false);
		return;
	}

	gcond *test =
		gimple_build_cond(NE_EXPR, left.is_open, boolean_false_node, NULL_TREE, NULL_TREE);
	gimple *nothing = gimple_build_nop();

	gsi_replace(&at, nothing, false);
	at = gsi_start_bb(
		insert_cond_bb(gimple_bb(nothing), nothing, test, profile_probability::even()));
	gsi_insert_after(&at, leave, GSI_NEW_STMT);
	gsi_insert_after(&at, build_setting(left.is_open, false), GSI_NEW_STMT);
}

void regions_mark_exits(function *current)
{
	if (regions.empty())
		return;
	for (gimple *statement : statements_of(current)) {
		tree token = gimple_clobber_p(statement) ? gimple_assign_lhs(statement) : NULL_TREE;

		if (token && VAR_P(token) && regions.count(DECL_UID(token)))
			mark_exit(statement, regions[DECL_UID(token)]);
	}
}
