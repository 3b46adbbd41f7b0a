#include "plugin/values/object_path.h"

void path_follow_pointer(object_path *path)
{
	path->bit_offsets.push_back(0);
	path->type = TREE_TYPE(path->type);
}

static void follow_references(object_path *path)
{
	while (TREE_CODE(path->type) == REFERENCE_TYPE)
		path_follow_pointer(path);
}

static void enter_field(object_path *path, tree field, HOST_WIDE_INT bit_offset)
{
	tree declared_type = DECL_BIT_FIELD_TYPE(field);

	path->bit_offsets.back() += bit_offset;
	path->type = declared_type ? declared_type : TREE_TYPE(field);
	path->bits =
		declared_type
			? std::min<HOST_WIDE_INT>(tree_to_shwi(DECL_SIZE(field)),
						  int_size_in_bytes(declared_type) * BITS_PER_UNIT)
			: 0;
}

tree path_constant_behind(tree variable)
{
	tree value = VAR_P(variable) && TREE_READONLY(variable) && !TREE_THIS_VOLATILE(variable)
			     ? DECL_INITIAL(variable)
			     : NULL_TREE;

	if (!value)
		return NULL_TREE;
	STRIP_NOPS(value);
	if (TREE_CODE(value) == ADDR_EXPR && TREE_CODE(TREE_OPERAND(value, 0)) == STRING_CST)
		return unshare_expr(value);
	return TREE_CODE(value) == INTEGER_CST || TREE_CODE(value) == REAL_CST ? value : NULL_TREE;
}

static void locate_variable(object_path *path, tree variable)
{
	path->type = TREE_TYPE(variable);
	if (tree value = path_constant_behind(variable)) {
		path->root = value;
	} else if (VAR_P(variable) && is_global_var(variable) && !DECL_HARD_REGISTER(variable)) {
		/* Other threads may write it, so only the runtime reads it, while it records. */
		TREE_ADDRESSABLE(variable) = true;
		path->root = build_fold_addr_expr(variable);
		path->bit_offsets.push_back(0);
	} else {
		path->root = variable;
	}
}

static bool locate(object_path *path, tree object)
{
	if (VAR_P(object) && DECL_HAS_VALUE_EXPR_P(object))
		return locate(path, DECL_VALUE_EXPR(object));
	if (DECL_P(object) || CONSTANT_CLASS_P(object) || TREE_CODE(object) == SSA_NAME) {
		locate_variable(path, object);
		return true;
	}
	if (!EXPR_P(object) || !TREE_OPERAND_LENGTH(object) ||
	    !locate(path, TREE_OPERAND(object, 0)))
		return false;

	tree detail = TREE_OPERAND_LENGTH(object) > 1 ? TREE_OPERAND(object, 1) : NULL_TREE;

	switch (TREE_CODE(object)) {
	case COMPONENT_REF:
		if (!tree_fits_shwi_p(DECL_FIELD_OFFSET(detail)))
			return false;
		enter_field(path, detail, int_bit_position(detail));
		return true;
	case ARRAY_REF:
		if (!tree_fits_shwi_p(detail))
			return false;
		path_enter_element(path, constant(tree_to_shwi(detail)));
		return true;
	case MEM_REF:
	case INDIRECT_REF:
		path->bit_offsets.push_back(detail ? int_cst_value(detail) * BITS_PER_UNIT : 0);
		break;
	case NOP_EXPR:
	case CONVERT_EXPR:
	case VIEW_CONVERT_EXPR:
		break;
	default:
		return false;
	}
	path->type = TREE_TYPE(object);
	return true;
}

bool path_start(object_path *path, tree root)
{
	*path = {};
	if (!locate(path, root))
		return false;
	follow_references(path);
	return true;
}

object_path path_of_result(const computation &steps, tree type)
{
	return { type, NULL_TREE, { 0 }, 0, steps };
}

void path_enter(object_path *path, const member &it)
{
	enter_field(path, it.field, it.bit_offset);
	follow_references(path);
}

bool path_enter_member(object_path *path, const std::string &names)
{
	object_path inner = *path;

	for (size_t start = 0, end; start < names.size(); start = end + 1) {
		end = std::min(names.find('.', start), names.size());

		std::vector<member> members = members_of(inner.type);
		const member *found = member_named(members, names.substr(start, end - start));

		if (!found || found->bit_offset < 0)
			return false;
		path_enter(&inner, *found);
	}
	*path = inner;
	return true;
}

void path_enter_element(object_path *path, const computation &index)
{
	tree element = TREE_TYPE(path->type);
	HOST_WIDE_INT bytes = int_size_in_bytes(element), position;

	if (TREE_CODE(path->type) == POINTER_TYPE)
		path_follow_pointer(path);
	if (constant_value(index, &position) && position * bytes <= INT32_MAX) {
		path->bit_offsets.back() += position * bytes * BITS_PER_UNIT;
	} else {
		*path = path_of_result(
			combine(address_of(*path), CTRACE_STEP_ADD,
				combine(index, CTRACE_STEP_MULTIPLY, constant(bytes))),
			element);
		path->bit_offsets.push_back(0);
	}
	path->type = element;
}

void path_require(object_path *path, const computation &index, const computation &count)
{
	HOST_WIDE_INT position, limit;

	if (constant_value(index, &position) && constant_value(count, &limit) && position < limit)
		return;

	computation check = combine(index, CTRACE_STEP_REQUIRE_BELOW, count);

	path->steps.insert(path->steps.begin(), check.begin(), check.end());
}

computation constant(HOST_WIDE_INT value)
{
	return { { CTRACE_STEP_CONSTANT, value } };
}

static computation read(ctrace_value_kind kind, object_path path)
{
	computation steps = std::exchange(path.steps, {});

	steps.push_back({ kind, 0, path });
	return steps;
}

computation number_at(object_path path)
{
	if (!path.root && path.bit_offsets.size() == 1)
		return path.steps;
	return read(TYPE_UNSIGNED(path.type) ? CTRACE_STEP_NUMBER : CTRACE_STEP_SIGNED_NUMBER,
		    path);
}

computation address_of(object_path path)
{
	return read(CTRACE_STEP_ADDRESS, std::move(path));
}

computation combine(computation left, ctrace_value_kind operation, const computation &right)
{
	left.insert(left.end(), right.begin(), right.end());
	left.push_back({ operation });
	return left;
}

bool constant_value(const computation &steps, HOST_WIDE_INT *value)
{
	if (steps.size() != 1 || steps[0].kind != CTRACE_STEP_CONSTANT)
		return false;
	*value = steps[0].constant;
	return true;
}
