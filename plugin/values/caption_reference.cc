#include "plugin/values/caption_reference.h"

#include "plugin/values/advice.h"
#include "plugin/values/standard_classes.h"

/* Each element of a container doubles the steps so far, since its size takes them too. */
constexpr size_t MAX_STEPS = 200;

static void enter_wrapped(object_path *path)
{
	while (standard_enter_wrapped(path))
		continue;
}

/* `.` and `->` mean the same here, so that one caption serves a template's every instance. */
static void enter_owner_of(object_path *path, const std::string &name)
{
	for (bool may_follow = true;;) {
		standard_enter_pointer(path);
		if (TREE_CODE(path->type) == POINTER_TYPE && std::exchange(may_follow, false))
			path_follow_pointer(path);
		else if (TREE_CODE(path->type) == ARRAY_TYPE && std::exchange(may_follow, false))
			path->type = TREE_TYPE(path->type);
		if (member_named(members_of(path->type), name) || !standard_enter_wrapped(path))
			return;
	}
}

static std::string resolve_member(object_path *path, const std::string &so_far,
				  const std::string &name)
{
	enter_owner_of(path, name);
	if (!RECORD_OR_UNION_TYPE_P(path->type))
		return quoted(so_far) + " has no members; to end the reference there, write " +
		       quoted("#{" + so_far + "}");
	if (!COMPLETE_TYPE_P(path->type))
		return "the structure behind " + quoted(so_far) + " is not defined in this file";

	std::vector<member> members = members_of(path->type);
	const member *found = member_named(members, name);

	if (!found && name == "size" && !standard_size(*path).empty())
		return "did you mean " + quoted(so_far + ".size()") + "?";
	if (!found) {
		std::vector<std::string> names;

		for (const member &it : members)
			names.push_back(it.name);
		return quoted(so_far) + " has no data member " + quoted(name) +
		       advice_on_name(name, names);
	}
	if (found->bit_offset < 0)
		return quoted(name) +
		       " has no fixed offset: it is in a virtual base, or follows an "
		       "array of variable length";
	if (found->ambiguous)
		return "more than one base class has a member " + quoted(name);
	path_enter(path, *found);
	return "";
}

/* `T items[1]` at a structure's end is the old spelling of `T items[]`, so 1 counts as unknown. */
static computation size_of(const object_path &path)
{
	if (TREE_CODE(path.type) != ARRAY_TYPE)
		return standard_size(path);

	HOST_WIDE_INT element = int_size_in_bytes(TREE_TYPE(path.type));
	HOST_WIDE_INT count = element > 0 ? int_size_in_bytes(path.type) / element : 0;

	return count > 1 ? constant(count) : computation();
}

static std::string resolve_size(object_path *path, const std::string &so_far)
{
	if (TREE_CODE(path->type) != ARRAY_TYPE)
		enter_owner_of(path, "size");

	computation size = size_of(*path);
	std::vector<std::string> numbers;

	if (!size.empty()) {
		*path = path_of_result(size, size_type_node);
		return "";
	}
	for (const member &it : members_of(path->type))
		if (INTEGRAL_TYPE_P(TREE_TYPE(it.field)))
			numbers.push_back(it.name);
	return "the size of " + quoted(so_far) +
	       " is unknown, since a caption calls no function; name a data member" +
	       advice_on_name("size", numbers);
}

bool reference_enter_elements(object_path *path, computation *count)
{
	enter_wrapped(path);
	*count = size_of(*path);
	return standard_enter_elements(path) || standard_enter_pointer(path) ||
	       TREE_CODE(path->type) == POINTER_TYPE || TREE_CODE(path->type) == ARRAY_TYPE;
}

static std::string resolve_element(const caption_scope &scope, const caption_selector &selector,
				   object_path *path)
{
	std::string so_far = text_of(selector.object);
	bool is_plain_array = TREE_CODE(path->type) == ARRAY_TYPE;
	computation index, own_count, given_count;
	std::string problem = reference_resolve_operand(scope, selector.text, &index);
	HOST_WIDE_INT position, limit;

	if (problem.empty() && selector.count.length)
		problem = reference_resolve_operand(scope, selector.count, &given_count);
	if (!problem.empty())
		return problem;
	if (!reference_enter_elements(path, &own_count))
		return quoted(so_far) + " has no elements that lie side by side; if the brackets " +
		       "are meant as text, write " + quoted("#{" + so_far + "}") + " before them";

	HOST_WIDE_INT bytes = int_size_in_bytes(TREE_TYPE(path->type));

	if (bytes <= 0 || bytes > INT32_MAX)
		return "the size of the elements of " + quoted(so_far) + " is not known here";
	if (is_plain_array && constant_value(index, &position) &&
	    constant_value(own_count, &limit) && position >= limit)
		return quoted(so_far) + " has only " + std::to_string(limit) + " elements";
	path_enter_element(path, index);
	for (const computation *count : { &own_count, &given_count })
		if (!count->empty())
			path_require(path, index, *count);
	return "";
}

static std::string resolve_selector(const caption_scope &scope, const caption_selector &selector,
				    object_path *path)
{
	if (path->steps.size() > MAX_STEPS)
		return "it goes through too many containers";
	if (selector.kind == CAPTION_ELEMENT)
		return resolve_element(scope, selector, path);
	if (selector.kind == CAPTION_SIZE)
		return resolve_size(path, text_of(selector.object));
	return resolve_member(path, text_of(selector.object), text_of(selector.text));
}

std::string reference_resolve(const caption_scope &scope, const caption_path &reference,
			      object_path *path)
{
	std::string problem = reference.number ? scope_find_parameter(scope, reference.number, path)
					       : scope_find(scope, text_of(reference.root), path);

	for (size_t i = 0; i < reference.selector_count && problem.empty(); i++) {
		problem = resolve_selector(scope, reference.selectors[i], path);
		if (!problem.empty() && !advice_on_instance(path->type).empty())
			return advice_on_instance(path->type);
	}
	return problem;
}

std::string reference_resolve_operand(const caption_scope &scope, caption_span operand,
				      computation *number)
{
	caption_path reference;
	object_path path;

	caption_read_operand(operand, &reference);
	if (reference.is_constant) {
		*number = constant(reference.number);
		return reference.number <= INT32_MAX ? ""
						     : quoted(text_of(operand)) + " is too large";
	}
	if (std::string problem = reference_resolve(scope, reference, &path); !problem.empty())
		return problem;
	enter_wrapped(&path);
	if (!INTEGRAL_TYPE_P(path.type) || TYPE_PRECISION(path.type) > HOST_BITS_PER_WIDE_INT)
		return quoted(text_of(operand)) + " is not an integer of up to 64 bits";
	*number = number_at(path);
	return "";
}
