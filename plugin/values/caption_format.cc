#include "plugin/values/caption_format.h"

#include "plugin/values/advice.h"
#include "plugin/values/standard_classes.h"

static shape natural_shape(object_path *path, size_t template_room)
{
	while (standard_enter_wrapped(path))
		continue;

	object_path target = *path;
	std::string unit = standard_enter_duration(path);

	/*
	 * A smart pointer to what cannot be shown has only its address, and one to `char` is text.
	 */
	if (standard_enter_pointer(&target) && !standard_points_to_array(path->type) &&
	    !is_character(TREE_TYPE(target.type))) {
		path_follow_pointer(&target);
		if (shape form = natural_shape(&target, template_room); !form.placeholder.empty()) {
			*path = target;
			return form;
		}
	}

	shape form = shape_of(path, template_room);

	if (!form.placeholder.empty() && !unit.empty())
		form.placeholder += " " + unit;
	return form;
}

static shape hexadecimal_shape(object_path *path)
{
	while (standard_enter_wrapped(path))
		continue;
	standard_enter_pointer(path);
	if (!POINTER_TYPE_P(path->type) &&
	    (!INTEGRAL_TYPE_P(path->type) || shape_of(path, 0).placeholder.empty()))
		return {};

	unsigned size = int_size_in_bytes(path->type);

	return { CTRACE_VALUE_BYTES, size, "x" + std::to_string(size) };
}

/* `length` is empty if the caption gives none. */
static shape text_shape(object_path *path, computation length)
{
	computation count;

	if (!reference_enter_elements(path, &count))
		return {};

	bool is_array = TREE_CODE(path->type) == ARRAY_TYPE;
	HOST_WIDE_INT bytes = int_size_in_bytes(path->type);

	/* Any pointer may lead to text, but a count of wider elements is no length. */
	if (!count.empty() && int_size_in_bytes(TREE_TYPE(path->type)) != 1)
		return {};
	if (length.empty() && (is_array || count.empty())) {
		if (!is_array)
			path_follow_pointer(path);
		return string_shape(is_array && !count.empty() ? bytes : 0);
	}
	if (length.empty())
		length = count;
	else
		length = combine(length, CTRACE_STEP_CLAMP,
				 count.empty() ? constant(INT32_MAX) : count);

	computation both = is_array ? address_of(*path) : number_at(*path);

	both.insert(both.end(), length.begin(), length.end());
	*path = path_of_result(both, path->type);
	return { CTRACE_VALUE_POINTER_LENGTH, 2 * WORD_BYTES, "s" };
}

std::string format_apply(const caption_scope &scope, const caption_piece &reference,
			 size_t template_room, object_path *path, shape *form)
{
	std::string format = text_of(reference.format), problem;
	computation length;

	if (!format.empty() && format != "text" && format != "hex")
		return "there is no format " + quoted(format) +
		       advice_on_name(format, { "text", "hex" });
	if (reference.length.length)
		problem = format == "text"
				  ? reference_resolve_operand(scope, reference.length, &length)
				  : "only " + quoted("text") + " takes a length";
	if (!problem.empty())
		return problem;
	*form = format == "text"  ? text_shape(path, length)
		: format == "hex" ? hexadecimal_shape(path)
				  : natural_shape(path, template_room);
	return "";
}

std::string format_advice(const caption_piece &reference, tree type)
{
	std::string format = text_of(reference.format);

	if (format == "text" && advice_on_instance(type).empty())
		return quoted(format) + " is for a pointer, or an array or container of bytes";
	if (format == "hex")
		return quoted(format) + " is for an integer or a pointer";
	return advice_on_type(type);
}
