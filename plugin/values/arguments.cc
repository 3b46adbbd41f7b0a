#include "plugin/values/arguments.h"

#include "plugin/values/caption_value.h"

/* An enumeration's names would take too much room in every binary, so it shows as a number. */
static std::string placeholder_of(const shape &form)
{
	static const std::map<char, char> letters = { { 'e', 'i' }, { 'E', 'u' }, { 's', 'q' } };
	std::string placeholder = form.placeholder;

	if (letters.count(placeholder[0]))
		placeholder[0] = letters.at(placeholder[0]);
	return placeholder;
}

/* Reading such an object may have an effect, as with a device's register. */
static bool leads_to_volatile(tree type)
{
	return POINTER_TYPE_P(type) &&
	       (TYPE_VOLATILE(TREE_TYPE(type)) || leads_to_volatile(TREE_TYPE(type)));
}

/* Returns false if the layout has no type for the value. */
static bool set_type(argument *it, tree type)
{
	object_path path = { type };

	if (TREE_CODE(type) == REFERENCE_TYPE)
		path_follow_pointer(&path);
	/* An array of characters need not end in a zero. */
	if (TREE_CODE(path.type) == ARRAY_TYPE || !COMPLETE_TYPE_P(path.type) ||
	    leads_to_volatile(type))
		return false;

	shape form = shape_of(&path, 0);
	const std::vector<HOST_WIDE_INT> &offsets = path.bit_offsets;
	size_t references = offsets.size() - 1 - (form.kind == CTRACE_VALUE_STRING);

	if (form.placeholder.empty() || references > 1 ||
	    size_t(std::count(offsets.begin(), offsets.end(), 0)) != offsets.size())
		return false;
	for (unsigned i = 0; i < CTRACE_ARGUMENT_SHAPES; i++) {
		const ctrace_argument_shape &known = ctrace_argument_shapes[i];

		if (known.kind == form.kind && known.placeholder == placeholder_of(form)) {
			it->type = CTRACE_ARGUMENT_FIRST_VALUE + i;
			it->bytes = offsets.size() > 1 ? WORD_BYTES : form.size;
			it->is_reference = references;
			return true;
		}
	}
	return false;
}

static argument describe(tree declaration, tree type)
{
	argument it = { name_of(declaration), argument_origin(declaration),
			VOID_TYPE_P(type) ? CTRACE_ARGUMENT_VOID : CTRACE_ARGUMENT_OPAQUE };

	/*
	 * A reference to what cannot be shown has its address, unless only the ABI has made it one.
	 */
	if (!set_type(&it, type) && POINTER_TYPE_P(type) && !DECL_BY_REFERENCE(declaration))
		set_type(&it, ptr_type_node);
	return it;
}

signature signature_of(tree function)
{
	signature all = { describe(DECL_RESULT(function), TREE_TYPE(DECL_RESULT(function))), {} };

	all.result.name.clear();
	for (tree each = DECL_ARGUMENTS(function); each; each = DECL_CHAIN(each)) {
		tree type = TREE_TYPE(each);

		/* Without a prototype, a float is passed as a double. */
		if (SCALAR_FLOAT_TYPE_P(type) && DECL_ARG_TYPE(each))
			type = DECL_ARG_TYPE(each);
		if (!DECL_ARTIFICIAL(each) || is_named(each, "this"))
			all.parameters.push_back(describe(each, type));
	}
	if (stdarg_p(TREE_TYPE(function)))
		all.parameters.push_back({ "", 0, CTRACE_ARGUMENT_VARIADIC });
	return all;
}
