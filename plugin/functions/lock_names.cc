#include "plugin/functions/lock_names.h"

#include "common/abi/library_abi.h"
#include "plugin/base/pass.h"
#include "plugin/functions/callees.h"
#include "plugin/functions/continuations.h"
#include "plugin/functions/lock_types.h"

enum {
	MAX_STEPS = 32 /* from an argument to the variable that it comes from */
};

/*
 * Of the calls in users' code. A template's instances share their locations, and differ in
 * DECL_UID.
 */
static std::map<location_t, std::map<unsigned, lock_use>> uses;

/* The current function's local variables, each with its one assignment, or NULL if it has more. */
static std::map<tree, gimple *> assignments;

struct lock_call {
	tree callee;
	lock_use use;
};

/* The current function's, by INSN_UID, as they are before GCC merges equal code. */
static std::map<int, lock_call> unmerged_calls;

/* Its calls that stand for several by now. */
static std::map<location_t, lock_use> merged_uses;

struct origin {
	std::string name;
	uint32_t scope = 0;
	bool is_passed_in = false;
};

/* The current function's guards, with the lock that each was last given. */
static std::map<tree, origin> guards;

static origin origin_of(tree expression, int steps);

static void add_choice(std::string *names, const std::string &name)
{
	if (!name.empty() &&
	    (" or " + *names + " or ").find(" or " + name + " or ") == std::string::npos)
		*names += (names->empty() ? "" : " or ") + name;
}

/* "leveldb::DBImpl::", without template arguments, or scopes that have no name. */
static std::string prefix_of(tree scope)
{
	std::string prefix;

	for (; scope && TREE_CODE(scope) != TRANSLATION_UNIT_DECL;
	     scope = get_containing_scope(scope)) {
		std::string name = TYPE_P(scope)   ? type_own_name(scope)
				   : DECL_P(scope) ? name_of(scope)
						   : "";

		if (!name.empty() && name != "::" &&
		    !(TREE_CODE(scope) == NAMESPACE_DECL && name[0] == '_'))
			prefix = name + "::" + prefix;
	}
	return prefix;
}

static std::string qualified(tree scope, tree declaration)
{
	return prefix_of(scope) + name_of(declaration);
}

static origin origin_of_member(tree reference, int steps)
{
	tree object = TREE_OPERAND(reference, 0);
	tree field = TREE_OPERAND(reference, 1);
	origin outer = origin_of(object, steps);

	/* A base class, an anonymous union, or the inside of a standard class. */
	if (!DECL_NAME(field) || DECL_ARTIFICIAL(field) || DECL_IN_SYSTEM_HEADER(field))
		return outer;
	if (outer.scope)
		return { outer.name + "." + name_of(field), outer.scope };
	if (type_is_lock(TREE_TYPE(object)) && !outer.is_passed_in && !outer.name.empty())
		return outer;
	return { qualified(TREE_TYPE(object), field), 0,
		 outer.is_passed_in && type_is_lock(TREE_TYPE(object)) };
}

static origin origin_of_element(tree array, int steps)
{
	origin whole = origin_of(array, steps);

	if (!whole.name.empty())
		whole.name += "[]";
	return whole;
}

static origin origin_of_result(const gimple *statement, int steps)
{
	if (!statement || gimple_nop_p(statement))
		return {};
	if (is_gimple_assign(statement))
		return gimple_assign_rhs_code(statement) == POINTER_PLUS_EXPR &&
				       TREE_CODE(gimple_assign_rhs2(statement)) != INTEGER_CST
			       ? origin_of_element(gimple_assign_rhs1(statement), steps)
			       : origin_of(gimple_assign_rhs1(statement), steps);

	tree callee = function_called_by(statement);

	if (!callee)
		return {};
	if (!DECL_IN_SYSTEM_HEADER(callee) && !fndecl_built_in_p(callee))
		return { qualified(DECL_CONTEXT(callee), callee) + "()" };
	/* A smart pointer's or a container's member function. */
	if (TREE_CODE(TREE_TYPE(callee)) != METHOD_TYPE)
		return {};
	return gimple_call_num_args(statement) > 1
		       ? origin_of_element(gimple_call_arg(statement, 0), steps)
		       : origin_of(gimple_call_arg(statement, 0), steps);
}

static origin origin_of_variable(tree variable, int steps)
{
	if (is_global_var(variable))
		return { qualified(DECL_CONTEXT(variable), variable),
			 TREE_PUBLIC(variable) ? 1 : symbol_hash(DECL_SOURCE_FILE(variable)) };
	if (POINTER_TYPE_P(TREE_TYPE(variable)))
		return origin_of_result(assignments[variable], steps);
	if (DECL_ARTIFICIAL(variable) || type_is_guard(TREE_TYPE(variable)))
		return guards[variable];
	return { name_of(variable) };
}

static origin origin_of(tree expression, int steps)
{
	if (++steps > MAX_STEPS)
		return {};
	switch (TREE_CODE(expression)) {
	case ADDR_EXPR:
	case MEM_REF:
	case VIEW_CONVERT_EXPR:
		return origin_of(TREE_OPERAND(expression, 0), steps);
	case COMPONENT_REF:
		return origin_of_member(expression, steps);
	case ARRAY_REF:
		return origin_of_element(TREE_OPERAND(expression, 0), steps);
	case SSA_NAME:
		return origin_of_result(SSA_NAME_DEF_STMT(expression), steps);
	case VAR_DECL:
		return origin_of_variable(expression, steps);
	case PARM_DECL:
		return { "", 0, true };
	default:
		return {};
	}
}

/* The type of the lock that the argument points to, or NULL. */
static tree lock_passed_as(tree argument)
{
	tree type = TREE_TYPE(argument);

	return POINTER_TYPE_P(type) && type_is_lock(TREE_TYPE(type)) ? TREE_TYPE(type) : NULL_TREE;
}

static void note_guard(tree argument, const origin &lock)
{
	tree guard = TREE_CODE(argument) == ADDR_EXPR ? TREE_OPERAND(argument, 0) : argument;

	if (VAR_P(guard) && type_is_guard(TREE_TYPE(guard)))
		guards[guard] = lock;
}

/*
 * A guard is given its mutex, and a condition variable comes before its own. std::lock() has
 * several.
 */
static void note_call(gcall *call)
{
	lock_use use = { "", get_pure_location(gimple_location(call)) };
	tree first = NULL_TREE;
	bool has_lock = false;

	for (unsigned i = 0; i < gimple_call_num_args(call); i++) {
		tree type = lock_passed_as(gimple_call_arg(call, i));

		if (!type)
			continue;
		has_lock = true;

		origin from = origin_of(gimple_call_arg(call, i), 0);

		if (first && type_is_plain_lock(first) && type_is_plain_lock(type))
			add_choice(&use.name, from.name);
		if (first || (from.name.empty() && !from.is_passed_in && type_is_guard(type)))
			continue;
		first = type;
		use.name = from.name;
		use.scope = from.scope;
		note_guard(gimple_call_arg(call, 0), from);
		use.flags = (from.is_passed_in ? CTRACE_LOCK_PASSED_IN : 0) |
			    (type_is_semaphore(type) ? CTRACE_LOCK_IS_SEMAPHORE : 0);
	}
	if (has_lock)
		uses[use.location].emplace(DECL_UID(DECL_ORIGIN(current_function_decl)), use);
}

static unsigned note_calls(function *current)
{
	if (DECL_IN_SYSTEM_HEADER(current->decl))
		return 0;

	std::vector<gimple *> statements = statements_of(gimple_body(current->decl));

	for (gimple *statement : statements) {
		tree variable = gimple_get_lhs(statement);

		if (variable && VAR_P(variable) && !gimple_clobber_p(statement) &&
		    !assignments.emplace(variable, statement).second)
			assignments[variable] = nullptr;
	}
	for (gimple *statement : statements)
		if (is_gimple_call(statement) && gimple_has_location(statement))
			note_call(as_a<gcall *>(statement));
	assignments.clear();
	guards.clear();
	return 0;
}

/*
 * The call's location, then those of the inlined calls around it that have no probes of their own.
 */
static std::vector<std::pair<location_t, tree>> locations_outwards(location_t call)
{
	std::vector<std::pair<location_t, tree>> locations = {
		{ get_pure_location(call), function_around(LOCATION_BLOCK(call)) }
	};

	for (tree block = LOCATION_BLOCK(call); (block = inlined_call_around(block));
	     block = BLOCK_SUPERCONTEXT(block)) {
		tree function = block_ultimate_origin(block);
		const source_function *source = function && TREE_CODE(function) == FUNCTION_DECL
							? source_function_of(function)
							: nullptr;

		if (source && source->marked)
			break;
		locations.emplace_back(get_pure_location(BLOCK_SOURCE_LOCATION(block)),
				       function_around(BLOCK_SUPERCONTEXT(block)));
	}
	return locations;
}

static bool is_in_system_header(location_t location)
{
	return location <= BUILTINS_LOCATION ||
	       in_system_header_at(expansion_point_location(location));
}

/* The function is unknown in an OpenMP body, and for an inlined call's own probe. */
static const lock_use *use_in(tree function, location_t location)
{
	auto found = uses.find(location);

	if (found == uses.end())
		return nullptr;

	const std::map<unsigned, lock_use> &all = found->second;
	auto own = function && DECL_P(function) ? all.find(DECL_UID(DECL_ORIGIN(function)))
						: all.end();
	const lock_use &first = all.begin()->second;

	if (own != all.end())
		return &own->second;
	return std::all_of(all.begin(), all.end(),
			   [&](const auto &each) { return each.second.name == first.name; })
		       ? &first
		       : nullptr;
}

bool lock_use_at(location_t call, lock_use *use)
{
	bool is_found = false;

	if (uses.empty())
		return false;
	if (merged_uses.count(call)) {
		*use = merged_uses[call];
		return true;
	}
	for (auto [location, function] : locations_outwards(call)) {
		const lock_use *outer = use_in(function, location);

		if (!outer && is_in_system_header(location))
			continue;
		if (!outer) {
			if (is_found)
				*use = { use->name, location, use->flags & ~CTRACE_LOCK_PASSED_IN,
					 use->scope };
			break;
		}

		const lock_use &named = outer->name.empty() && is_found ? *use : *outer;

		*use = { named.name, location,
			 outer->flags | (use->flags & CTRACE_LOCK_IS_SEMAPHORE), named.scope };
		is_found = true;
		if (!(outer->flags & CTRACE_LOCK_PASSED_IN))
			break;
	}
	return is_found;
}

static unsigned list_unmerged_calls(function *)
{
	for (rtx_insn *insn = get_insns(); insn && !uses.empty(); insn = NEXT_INSN(insn)) {
		lock_use use;

		if (CALL_P(insn) && lock_use_at(INSN_LOCATION(insn), &use))
			unmerged_calls[INSN_UID(insn)] = { callee_of(insn).function, use };
	}
	return 0;
}

/* Whether several paths join between the call before this one and this one. */
static bool follows_join(rtx_insn *call)
{
	rtx_insn *insn = PREV_INSN(call);

	while (insn && !LABEL_P(insn) && !CALL_P(insn))
		insn = PREV_INSN(insn);
	return insn && LABEL_P(insn);
}

/*
 * GCC makes `lock(&a)` and `lock(&b)` one call if equal code follows them. It keeps one location.
 */
static unsigned find_merged_calls(function *)
{
	std::vector<rtx_insn *> joined;

	for (rtx_insn *insn = get_insns(); insn && !unmerged_calls.empty();
	     insn = NEXT_INSN(insn)) {
		unmerged_calls.erase(INSN_UID(insn));
		if (CALL_P(insn) && follows_join(insn))
			joined.push_back(insn);
	}
	for (rtx_insn *call : joined) {
		for (const auto &[uid, gone] : unmerged_calls) {
			lock_use use = gone.use;

			if (gone.callee != callee_of(call).function)
				continue;
			lock_use_at(INSN_LOCATION(call), &use);
			add_choice(&use.name, gone.use.name);
			merged_uses[INSN_LOCATION(call)] = use;
		}
	}
	return 0;
}

static unsigned forget_function(function *)
{
	unmerged_calls.clear();
	merged_uses.clear();
	return 0;
}

void lock_names_register()
{
	pass_register(GIMPLE_PASS, "ctrace_locks", note_calls, PASS_POS_INSERT_BEFORE, "lower");
	pass_register(RTL_PASS, "ctrace_unmerged", list_unmerged_calls, PASS_POS_INSERT_BEFORE,
		      "jump2");
	pass_register(RTL_PASS, "ctrace_merged", find_merged_calls, PASS_POS_INSERT_BEFORE,
		      "shorten");
	pass_register(RTL_PASS, "ctrace_forget", forget_function, PASS_POS_INSERT_AFTER, "shorten");
}
