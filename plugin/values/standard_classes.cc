#include "plugin/values/standard_classes.h"

/* A class, and the members that lead to something in it. A class may have several rows. */
struct layout_row {
	const char *name;
	const char *members;
};

static const layout_row wrapped[] = {
	{ "atomic", "_M_i" },
	{ "atomic", "_M_base._M_i" },
	{ "atomic", "_M_b._M_p" },
	{ "atomic", "_M_fp" },
	{ "optional", "_M_payload._M_payload._M_value" },
	{ "path", "_M_pathname" },
	{ "reference_wrapper", "_M_data" },
	{ "time_point", "__d" },
};

static const layout_row elements[] = {
	{ "array", "_M_elems" },
	{ "basic_string", "_M_dataplus._M_p" },
	{ "basic_string_view", "_M_str" },
	{ "initializer_list", "_M_array" },
	{ "span", "_M_ptr" },
	{ "valarray", "_M_data" },
	{ "vector", "_M_impl._M_start" },
};

static const layout_row sizes[] = {
	{ "basic_string", "_M_string_length" },
	{ "basic_string_view", "_M_len" },
	{ "initializer_list", "_M_len" },
	{ "list", "_M_impl._M_node._M_size" },
	{ "map", "_M_t._M_impl._M_node_count" },
	{ "multimap", "_M_t._M_impl._M_node_count" },
	{ "multiset", "_M_t._M_impl._M_node_count" },
	{ "set", "_M_t._M_impl._M_node_count" },
	{ "span", "_M_extent._M_extent_value" },
	{ "unordered_map", "_M_h._M_element_count" },
	{ "unordered_multimap", "_M_h._M_element_count" },
	{ "unordered_multiset", "_M_h._M_element_count" },
	{ "unordered_set", "_M_h._M_element_count" },
	{ "valarray", "_M_size" },
};

static const layout_row adaptors[] = {
	{ "priority_queue", "c" },
	{ "queue", "c" },
	{ "stack", "c" },
};

template <size_t count> static bool enter(object_path *path, const layout_row (&rows)[count])
{
	for (const layout_row &row : rows)
		if (is_standard_class(path->type, row.name) && path_enter_member(path, row.members))
			return true;
	return false;
}

static tree template_argument(tree type, int index)
{
	tree arguments = lang_hooks.get_innermost_generic_args(TYPE_MAIN_VARIANT(type));

	return arguments && index < TREE_VEC_LENGTH(arguments) ? TREE_VEC_ELT(arguments, index)
							       : NULL_TREE;
}

/* Returns -1 unless the argument is a number. */
static HOST_WIDE_INT template_number(tree type, int index)
{
	tree argument = type ? template_argument(type, index) : NULL_TREE;

	return argument && tree_fits_shwi_p(argument) ? tree_to_shwi(argument) : -1;
}

/* The object is there only while the number at `members` is above 0. */
static bool require_positive(object_path *inner, object_path owner, const char *members)
{
	if (!path_enter_member(&owner, members))
		return false;
	path_require(inner, constant(0), number_at(owner));
	return true;
}

/* unique_ptr holds a tuple, in which the pointer and the deleter have the same name. */
static void enter_unique_pointer(object_path *path)
{
	tree tuple = path_enter_member(path, "_M_t._M_t")
			     ? TYPE_BINFO(TYPE_MAIN_VARIANT(path->type))
			     : NULL_TREE;

	while (tuple && BINFO_N_BASE_BINFOS(tuple))
		tuple = BINFO_BASE_BINFO(tuple, BINFO_N_BASE_BINFOS(tuple) - 1);
	if (!tuple)
		return;
	path->type = BINFO_TYPE(tuple);
	path->bit_offsets.back() += tree_to_shwi(BINFO_OFFSET(tuple)) * BITS_PER_UNIT;
	path_enter_member(path, "_M_head_impl");
}

bool standard_enter_pointer(object_path *path)
{
	object_path inner = *path;

	if (is_standard_class(path->type, "shared_ptr"))
		path_enter_member(&inner, "_M_ptr");
	else if (is_standard_class(path->type, "unique_ptr"))
		enter_unique_pointer(&inner);
	else
		return false;
	if (TREE_CODE(inner.type) != POINTER_TYPE)
		return false;
	*path = inner;
	return true;
}

bool standard_points_to_array(tree type)
{
	tree target = template_argument(type, 0);

	return target && TREE_CODE(target) == ARRAY_TYPE;
}

/* A weak_ptr leads to its target while that has an owner. */
static bool enter_weak_pointer(object_path *path)
{
	object_path counts = *path, inner = *path;

	if (!is_standard_class(path->type, "weak_ptr") || !path_enter_member(&inner, "_M_ptr") ||
	    !path_enter_member(&counts, "_M_refcount._M_pi"))
		return false;
	path_follow_pointer(&counts);
	path_follow_pointer(&inner);
	if (!require_positive(&inner, counts, "_M_use_count"))
		return false;
	*path = inner;
	return true;
}

bool standard_enter_wrapped(object_path *path)
{
	object_path outer = *path;

	if (!enter(path, wrapped))
		return enter_weak_pointer(path);
	if (is_standard_class(outer.type, "optional"))
		require_positive(path, outer, "_M_payload._M_engaged");
	if (is_standard_class(outer.type, "reference_wrapper"))
		path_follow_pointer(path);
	return true;
}

std::string standard_enter_duration(object_path *path)
{
	static const std::map<std::string, const char *> units = {
		{ "1/1000000000", "ns" }, { "1/1000000", "us" }, { "1/1000", "ms" }, { "1", "s" },
		{ "60", "min" },          { "3600", "h" },       { "86400", "d" },
	};
	tree period = is_standard_class(path->type, "duration") ? template_argument(path->type, 1)
								: NULL_TREE;
	HOST_WIDE_INT above = template_number(period, 0), below = template_number(period, 1);

	if (above <= 0 || below <= 0 || !path_enter_member(path, "__r"))
		return "";

	HOST_WIDE_INT common = gcd(above, below);
	std::string seconds = std::to_string(above / common) +
			      (below == common ? "" : "/" + std::to_string(below / common));

	return units.count(seconds) ? units.at(seconds) : "[" + seconds + "]s";
}

bool standard_enter_elements(object_path *path)
{
	object_path inner = *path;

	/* Neither holds for a vector<bool>, or for an empty array. */
	if (!enter(&inner, elements) ||
	    (TREE_CODE(inner.type) != POINTER_TYPE && TREE_CODE(inner.type) != ARRAY_TYPE))
		return false;
	*path = inner;
	return true;
}

/* `last - first` as in C, for two integers or pointers in `owner`. Empty if they are not there. */
static computation distance(const object_path &owner, const char *first, const char *last)
{
	object_path from = owner, to = owner;

	if (!path_enter_member(&from, first) || !path_enter_member(&to, last) ||
	    AGGREGATE_TYPE_P(from.type))
		return {};

	computation difference = combine(number_at(to), CTRACE_STEP_SUBTRACT, number_at(from));
	HOST_WIDE_INT bytes =
		TREE_CODE(from.type) == POINTER_TYPE ? int_size_in_bytes(TREE_TYPE(from.type)) : 1;

	if (bytes <= 0 || bytes > INT32_MAX)
		return {};
	return combine(difference, CTRACE_STEP_DIVIDE, constant(bytes));
}

/* blocks * block_size + rest */
static computation size_in_blocks(const computation &blocks, const computation &block_size,
				  const computation &rest)
{
	if (blocks.empty() || block_size.empty() || rest.empty())
		return {};
	return combine(combine(blocks, CTRACE_STEP_MULTIPLY, block_size), CTRACE_STEP_ADD, rest);
}

static computation size_of_vector(const object_path &vector)
{
	computation size = distance(vector, "_M_start", "_M_finish");

	if (!size.empty())
		return size;
	return size_in_blocks(distance(vector, "_M_start._M_p", "_M_finish._M_p"),
			      constant(LONG_TYPE_SIZE),
			      distance(vector, "_M_start._M_offset", "_M_finish._M_offset"));
}

static computation size_of_deque(const object_path &deque)
{
	computation in_last = distance(deque, "_M_finish._M_first", "_M_finish._M_cur");
	computation before_first = distance(deque, "_M_start._M_first", "_M_start._M_cur");

	if (in_last.empty() || before_first.empty())
		return {};
	return size_in_blocks(distance(deque, "_M_start._M_node", "_M_finish._M_node"),
			      distance(deque, "_M_start._M_first", "_M_start._M_last"),
			      combine(in_last, CTRACE_STEP_SUBTRACT, before_first));
}

/* In the ABI before C++11, a string's length, capacity and reference count precede its text. */
static computation size_of_old_string(object_path text)
{
	path_follow_pointer(&text);
	text.bit_offsets.back() -= 3 * POINTER_SIZE;
	text.type = size_type_node;
	return number_at(text);
}

computation standard_size(const object_path &path)
{
	object_path inner = path;
	tree type = path.type;

	if (enter(&inner, adaptors))
		return standard_size(inner);
	if (is_standard_class(type, "array") || is_standard_class(type, "span"))
		if (HOST_WIDE_INT count = template_number(type, 1); count >= 0)
			return constant(count);
	if (enter(&inner, sizes))
		return number_at(inner);
	if (is_standard_class(type, "basic_string") && standard_enter_elements(&inner))
		return size_of_old_string(inner);
	if (is_standard_class(type, "vector") && path_enter_member(&inner, "_M_impl"))
		return size_of_vector(inner);
	if (is_standard_class(type, "deque") && path_enter_member(&inner, "_M_impl"))
		return size_of_deque(inner);
	return {};
}
