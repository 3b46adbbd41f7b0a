/*
 * Replaces the calls of ctrace.h's two placeholders:
 *
 *	a = ctrace_shape_of_(0, (T *)0);		a = "the description of T";
 *	b = ctrace_address_of_(0, (T *)0, row->key);	copy = (T)row->key; b = &copy;
 *	c = ctrace_address_of_(0, (T *)0, *row);	c = &*row;
 */
#include "plugin/values/inspect.h"

#include "plugin/base/pass.h"

#include <gimplify-me.h>
#include <stringpool.h>

constexpr char SHAPE_OF[] = "ctrace_shape_of_";
constexpr char ADDRESS_OF[] = "ctrace_address_of_";

enum placeholder_argument {
	ARGUMENT_TYPE = 1,
	ARGUMENT_VALUE,
};

static tree inspected_type(gcall *call)
{
	tree type = TREE_TYPE(TREE_TYPE(gimple_call_arg(call, ARGUMENT_TYPE)));

	/* C gives a bit-field a type of its own, which leaves some bits of its bytes undefined. */
	if (TREE_CODE(type) == INTEGER_TYPE && !type_has_mode_precision_p(type))
		return lang_hooks.types.type_for_mode(TYPE_MODE(type), TYPE_UNSIGNED(type));
	return type;
}

static tree description(tree type)
{
	std::string layout = inspect_layout(type);

	return build_string_literal(layout.size(), layout.data());
}

/* The value has been passed as to printf(): promoted, and an array or function by its address. */
static tree address(gimple_stmt_iterator *at, tree type, tree value)
{
	if (TREE_CODE(type) == ARRAY_TYPE || TREE_CODE(type) == FUNCTION_TYPE)
		return value;
	if (TREE_CODE(value) == WITH_SIZE_EXPR)
		value = TREE_OPERAND(value, 0);

	tree base = get_base_address(value);

	/* A structure is not copied: it may be huge, or behind a bad pointer. */
	if (!AGGREGATE_TYPE_P(type) || !is_gimple_addressable(value) ||
	    (VAR_P(base) && DECL_HARD_REGISTER(base))) {
		tree copy = create_tmp_var(TYPE_MAIN_VARIANT(type), "inspected");

		if (!AGGREGATE_TYPE_P(type))
			value = force_gimple_operand_gsi(at, fold_convert(TREE_TYPE(copy), value),
							 true, NULL_TREE, true, GSI_SAME_STMT);
		gsi_insert_before(at, gimple_build_assign(copy, value), GSI_SAME_STMT);
		value = copy;
	}
	mark_addressable(value);
	return build_fold_addr_expr(value);
}

static tree replace_placeholder(gimple_stmt_iterator *at, bool *, walk_stmt_info *)
{
	gcall *call = dyn_cast<gcall *>(gsi_stmt(*at));
	tree callee = call && gimple_call_lhs(call) ? gimple_call_fndecl(call) : NULL_TREE;
	tree result;

	if (is_named(callee, SHAPE_OF))
		result = description(inspected_type(call));
	else if (is_named(callee, ADDRESS_OF))
		result = address(at, inspected_type(call), gimple_call_arg(call, ARGUMENT_VALUE));
	else
		return NULL_TREE;
	gsi_replace(at, gimple_build_assign(gimple_call_lhs(call), result), false);
	return NULL_TREE;
}

static unsigned replace_placeholders(function *current)
{
	gimple_seq body = gimple_body(current->decl);
	walk_stmt_info walk = {};

	if (!maybe_get_identifier(SHAPE_OF))
		return 0;
	walk_gimple_seq_mod(&body, replace_placeholder, nullptr, &walk);
	gimple_set_body(current->decl, body);
	return 0;
}

/* Makes a placeholder type-generic, like isnan(), so floats cause no -Wdouble-promotion. */
static void make_type_generic(void *gcc_data, void *)
{
	tree function = static_cast<tree>(gcc_data);

	if (is_named(function, ADDRESS_OF) ||
	    (!lang_GNU_CXX() && is_named(function, "ctrace_counter_")))
		TREE_TYPE(function) = build_type_attribute_variant(
			TREE_TYPE(function), tree_cons(get_identifier("type generic"), NULL_TREE,
						       TYPE_ATTRIBUTES(TREE_TYPE(function))));
}

void inspect_register()
{
	callback_register(PLUGIN_FINISH_PARSE_FUNCTION, make_type_generic);
	pass_register(GIMPLE_PASS, "ctrace_inspect", replace_placeholders, PASS_POS_INSERT_BEFORE,
		      "lower");
}
