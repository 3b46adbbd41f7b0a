#include "plugin/values/inspect.h"

#include "common/abi/inspect_abi.h"
#include "plugin/values/caption_value.h"
#include "plugin/values/standard_classes.h"

struct layout {
	std::string bytes;
	std::map<std::string, uint32_t> texts;
};

static void describe(layout *out, uint32_t offset, const std::string &name, tree declared_type,
		     object_path path, int depth);

static uint32_t add_text(layout *out, const std::string &text)
{
	auto known = out->texts.emplace(text, out->bytes.size());

	if (known.second)
		out->bytes.append(text.c_str(), text.size() + 1);
	return known.first->second;
}

static uint32_t add_nodes(layout *out, size_t count)
{
	uint32_t first = out->bytes.size();

	out->bytes.append(count * sizeof(ctrace_inspect_node), '\0');
	return first;
}

/* Returns the template that shows the object as one value; "" if there is none. */
static std::string describe_value(ctrace_inspect_node *node, object_path path)
{
	shape form = shape_of(&path, MAX_TEMPLATE_BYTES);
	ctrace_value value = value_of(path, form);

	if (form.placeholder.empty() || !value_set_hops(&value, path.bit_offsets).empty())
		return "";
	node->value = value;
	return "#{" + form.placeholder + "}";
}

static bool has_value(object_path path)
{
	return !shape_of(&path, 0).placeholder.empty();
}

static void describe_members(layout *out, ctrace_inspect_node *node, tree type, int depth)
{
	std::vector<member> members;

	/* Leave out the pointer to the virtual table. */
	for (const member &it : members_of(type))
		if (!DECL_VIRTUAL_P(it.field))
			members.push_back(it);
	node->parts_kind = CTRACE_PARTS_MEMBERS;
	node->count = members.size();
	members.resize(std::min<size_t>(members.size(), CTRACE_INSPECT_MAX_MEMBERS));
	node->parts = add_nodes(out, members.size());
	for (size_t i = 0; i < members.size(); i++) {
		const member &it = members[i];
		object_path path = { void_type_node };
		tree declared_type = DECL_BIT_FIELD_TYPE(it.field);

		if (it.bit_offset >= 0 && !it.ambiguous)
			path_enter(&path, it);
		describe(out, node->parts + i * sizeof *node, it.name,
			 declared_type ? declared_type : TREE_TYPE(it.field), path, depth + 1);
	}
}

static void describe_elements(layout *out, ctrace_inspect_node *node, ctrace_parts_kind kind,
			      tree element, int depth)
{
	if (int_size_in_bytes(element) <= 0)
		return;
	node->parts_kind = kind;
	node->element_bytes = int_size_in_bytes(element);
	node->parts = add_nodes(out, 1);
	describe(out, node->parts, "", element, { element }, depth + 1);
}

/* A single value behind a pointer is that pointer's one member. */
static void describe_target(layout *out, ctrace_inspect_node *node, tree type, int depth)
{
	node->parts_kind = CTRACE_PARTS_MEMBERS;
	node->count = 1;
	node->parts = add_nodes(out, 1);
	describe(out, node->parts, "*", type, { type }, depth + 1);
}

/* libstdc++'s std::vector, except for std::vector<bool>. */
static bool enter_vector(object_path *path)
{
	return is_standard_class(path->type, "vector") && standard_enter_elements(path);
}

static void describe_children(layout *out, ctrace_inspect_node *node, object_path path, int depth)
{
	standard_enter_pointer(&path);

	bool is_pointer = TREE_CODE(path.type) == POINTER_TYPE;

	if (is_pointer)
		path_follow_pointer(&path);

	bool is_one_value = is_pointer && has_value(path);
	bool is_vector = enter_vector(&path);
	tree type = path.type;
	HOST_WIDE_INT size = int_size_in_bytes(type);

	if (!value_set_hops(&node->parts_place, path.bit_offsets).empty())
		return;
	if (is_one_value) {
		describe_target(out, node, type, depth);
	} else if (is_vector) {
		describe_elements(out, node, CTRACE_PARTS_VECTOR, TREE_TYPE(type), depth);
	} else if (RECORD_OR_UNION_TYPE_P(type) && COMPLETE_TYPE_P(type)) {
		describe_members(out, node, type, depth);
	} else if (TREE_CODE(type) == ARRAY_TYPE && size > 0) {
		describe_elements(out, node, CTRACE_PARTS_ARRAY, TREE_TYPE(type), depth);
		node->count = size / std::max<uint64_t>(node->element_bytes, 1);
	}
}

static void describe(layout *out, uint32_t offset, const std::string &name, tree declared_type,
		     object_path path, int depth)
{
	ctrace_inspect_node node = {};

	if (is_standard_class(path.type, "array"))
		path_enter_member(&path, "_M_elems");

	std::string pattern = describe_value(&node, path);

	if (depth < CTRACE_INSPECT_DEPTH && pattern != "#{s}")
		describe_children(out, &node, path, depth);
	if (pattern.empty() && node.parts_kind == CTRACE_PARTS_NONE)
		pattern = "{…}";
	node.name = name.empty() ? 0 : add_text(out, name);
	node.type = add_text(out, type_name(declared_type));
	node.pattern = pattern.empty() ? 0 : add_text(out, pattern);
	memcpy(&out->bytes[offset], &node, sizeof node);
}

std::string inspect_layout(tree type)
{
	layout out;

	describe(&out, add_nodes(&out, 1), "", type, { type }, 0);
	return out.bytes;
}
