#include "plugin/values/caption_value.h"

#include "plugin/values/standard_classes.h"

constexpr int WORD_BITS = WORD_BYTES * BITS_PER_UNIT;

bool is_character(tree type)
{
	tree name = TYPE_IDENTIFIER(TYPE_MAIN_VARIANT(type));

	return TYPE_MAIN_VARIANT(type) == char_type_node ||
	       (TREE_CODE(type) == INTEGER_TYPE && name && id_equal(name, "char8_t"));
}

static shape scalar_shape(char letter, unsigned size)
{
	return { CTRACE_VALUE_BYTES, size, letter + std::to_string(size) };
}

static shape enumeration_shape(tree type, size_t room)
{
	shape result = scalar_shape(TYPE_UNSIGNED(type) ? 'E' : 'e', int_size_in_bytes(type));
	char separator = ':';

	for (tree entry = TYPE_VALUES(TYPE_MAIN_VARIANT(type)); entry; entry = TREE_CHAIN(entry)) {
		tree value = TREE_VALUE(entry);

		if (TREE_CODE(value) == CONST_DECL)
			value = DECL_INITIAL(value);
		if (!value || (!tree_fits_shwi_p(value) && !tree_fits_uhwi_p(value)))
			continue;

		std::string pair = tree_fits_shwi_p(value) ? std::to_string(tree_to_shwi(value))
							   : std::to_string(tree_to_uhwi(value));

		pair += std::string("=") + IDENTIFIER_POINTER(TREE_PURPOSE(entry));
		if (result.placeholder.size() + pair.size() >= room)
			break;
		result.placeholder += separator + pair;
		separator = ',';
	}
	return result;
}

static shape float_shape(tree type)
{
	static const std::map<int, unsigned> bytes_by_precision = {
		{ 11, 2 }, { 24, 4 }, { 53, 8 }, { 64, 10 }, { 113, 16 }
	};
	const real_format *format = REAL_MODE_FORMAT(TYPE_MODE(type));
	auto found = bytes_by_precision.find(format->p);

	return format->b == 2 && found != bytes_by_precision.end()
		       ? scalar_shape('f', found->second)
		       : shape{};
}

shape string_shape(HOST_WIDE_INT size)
{
	return { CTRACE_VALUE_STRING,
		 size <= CAPTION_MAX_STRING_BYTES ? static_cast<unsigned>(size) : 0, "s" };
}

static shape array_shape(tree type)
{
	HOST_WIDE_INT size = int_size_in_bytes(type);

	if (!is_character(TREE_TYPE(type)))
		return {};
	/* `char name[1]` at a structure's end is the old spelling of `char name[]`. */
	return string_shape(size > 1 ? size : 0);
}

/* libstdc++'s std::string and std::string_view. */
static shape string_class_shape(object_path *path)
{
	object_path pointer = *path, length = *path;

	if ((!is_standard_class(path->type, "basic_string") &&
	     !is_standard_class(path->type, "basic_string_view")) ||
	    !standard_enter_elements(&pointer) || !is_character(TREE_TYPE(pointer.type)))
		return {};
	/* In the ABI before C++11, a std::string is only a pointer. */
	if (!path_enter_member(&length, "_M_string_length") &&
	    !path_enter_member(&length, "_M_len")) {
		*path = pointer;
		path_follow_pointer(path);
		return string_shape(0);
	}

	HOST_WIDE_INT distance = length.bit_offsets.back() - pointer.bit_offsets.back();

	if (distance != WORD_BITS && distance != -WORD_BITS)
		return {};
	*path = distance > 0 ? pointer : length;
	return { distance > 0 ? CTRACE_VALUE_POINTER_LENGTH : CTRACE_VALUE_LENGTH_POINTER,
		 2 * WORD_BYTES, "s" };
}

shape shape_of(object_path *path, size_t template_room)
{
	standard_enter_pointer(path);

	tree type = path->type;
	HOST_WIDE_INT size = int_size_in_bytes(type);

	if (INTEGRAL_TYPE_P(type) &&
	    (size < 1 || size > 2 * WORD_BYTES || (path->bits && size > WORD_BYTES)))
		return {};
	switch (TREE_CODE(type)) {
	case BOOLEAN_TYPE:
		return scalar_shape('b', size);
	case INTEGER_TYPE:
		return scalar_shape(TYPE_UNSIGNED(type) ? 'u' : 'i', size);
	case ENUMERAL_TYPE:
		return enumeration_shape(type, template_room);
	case REAL_TYPE:
		return float_shape(type);
	case POINTER_TYPE:
		if (!is_character(TREE_TYPE(type)))
			return scalar_shape('p', size);
		path_follow_pointer(path);
		return string_shape(0);
	case ARRAY_TYPE:
		return array_shape(type);
	case RECORD_TYPE:
		return string_class_shape(path);
	default:
		return {};
	}
}

ctrace_value value_of(const object_path &path, const shape &form)
{
	ctrace_value value = {};

	value.kind = !path.bits                 ? form.kind
		     : TYPE_UNSIGNED(path.type) ? CTRACE_VALUE_BITS
						: CTRACE_VALUE_SIGNED_BITS;
	value.size = form.size;
	value.bits = path.bits;
	value.first_bit = path.bit_offsets.back() % BITS_PER_UNIT;
	return value;
}

std::string value_set_hops(ctrace_value *value, const std::vector<HOST_WIDE_INT> &bit_offsets)
{
	if (bit_offsets.size() > CTRACE_MAX_VALUE_HOPS)
		return "it follows more than " + std::to_string(CTRACE_MAX_VALUE_HOPS) +
		       " pointers";
	for (HOST_WIDE_INT offset : bit_offsets) {
		if (offset / BITS_PER_UNIT > INT32_MAX)
			return "a member lies more than 2 GiB into its structure";
		value->offsets[value->hops++] = offset / BITS_PER_UNIT;
	}
	return "";
}
