#include "plugin/markers/marker.h"

/* An index into `markers` follows. GCC merges equal asm statements, so each text is unique. */
static const char PREFIX[] = "# ctrace marker ";

static std::vector<std::unique_ptr<marker>> markers;

static const marker *parse_marker(const char *text)
{
	if (strncmp(text, PREFIX, sizeof PREFIX - 1) != 0)
		return nullptr;
	return markers.at(strtoul(text + sizeof PREFIX - 1, nullptr, 10)).get();
}

const char *marker_text(const marker &what)
{
	markers.push_back(std::make_unique<marker>(what));
	return ggc_strdup((PREFIX + std::to_string(markers.size() - 1)).c_str());
}

static tree text_constant(const char *text)
{
	return build_string(strlen(text) + 1, text);
}

static tree asm_input(const char *constraint, tree value)
{
	return build_tree_list(build_tree_list(NULL_TREE, text_constant(constraint)), value);
}

static gasm *build_volatile_asm(const char *text, vec<tree, va_gc> *inputs,
				vec<tree, va_gc> *clobbers)
{
	gasm *statement = gimple_build_asm_vec(text, inputs, nullptr, clobbers, nullptr);

	gimple_asm_set_volatile(statement, true);
	gimple_asm_set_inline(statement, true);
	gimple_set_location(statement, DECL_SOURCE_LOCATION(current_function_decl));
	return statement;
}

gasm *marker_build(const marker &what, const caption_operands &caption)
{
	vec<tree, va_gc> *inputs = nullptr;
	vec<tree, va_gc> *clobbers = nullptr;

	for (int i = 0; i < MARKER_FIRST_WORD; i++)
		vec_safe_push(inputs, asm_input("i", integer_zero_node));
	for (tree word : caption.words)
		vec_safe_push(inputs, asm_input("rme", word));
	vec_safe_push(clobbers, build_tree_list(NULL_TREE, text_constant("r11")));
	if (caption.reads_memory)
		vec_safe_push(clobbers, build_tree_list(NULL_TREE, text_constant("memory")));
	return build_volatile_asm(marker_text(what), inputs, clobbers);
}

gasm *marker_build_empty()
{
	return build_volatile_asm("", nullptr, nullptr);
}

bool markers_exist()
{
	return !markers.empty();
}

const marker *marker_in(gimple *statement)
{
	gasm *assembly = dyn_cast<gasm *>(statement);

	return assembly ? parse_marker(gimple_asm_string(assembly)) : nullptr;
}

const marker *marker_in(const rtx_insn *insn)
{
	rtx operands = NONJUMP_INSN_P(insn) ? extract_asm_operands(PATTERN(insn)) : NULL_RTX;

	return operands ? parse_marker(ASM_OPERANDS_TEMPLATE(operands)) : nullptr;
}
