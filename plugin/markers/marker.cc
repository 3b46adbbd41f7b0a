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
