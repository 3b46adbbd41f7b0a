/* Writes one body's descriptors (common/abi/probe_abi.h) as assembly. */
#ifndef CTRACE_DESCRIPTORS_H
#define CTRACE_DESCRIPTORS_H

#include "plugin/functions/source_function.h"

/* An assembler label that is new in this file. */
std::string new_label();

struct call_place {
	location_t location;
	unsigned flags; /* enum ctrace_place_flag */
	uint32_t target_hash;
};

struct code_range {
	std::string start;
	std::string end;
};

struct body_descriptors {
	std::string label = new_label();
	const source_function *function = nullptr;
	std::vector<code_range> code;
	unsigned frame_distance = 0;
	unsigned frame_slack = 0;

	/* Returns the point's label. */
	std::string add_point(const source_function *of, const call_place &place);
	/* Returns the label to put at its return address, or at a tail call's jump. */
	std::string add_call(const call_place &place);
	/* Another name by which other files may call it. */
	void add_alias(uint32_t name_hash);
	/* For an asm statement in the function's own section. */
	std::string finish();

private:
	std::string calls;
	unsigned call_count = 0;
	std::string points;
	std::string functions;
	std::string strings;
	std::map<const source_function *, std::string> function_labels;
	std::map<std::string, std::string> string_labels;

	std::string string_field(const std::string &text);
	std::string function_field(const source_function *source);
	std::string place_fields(const call_place &place);
};

/* A string as the assembler spells it, with nothing that an asm statement would expand. */
std::string assembler_string(const std::string &text);

#endif
