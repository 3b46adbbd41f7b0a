#include "plugin/probes/descriptors.h"

#include "common/format/trace_format.h"
#include "plugin/annotations/source_files.h"

namespace
{

enum {
	PLACE_LINE_BITS = 28
};

std::string number_field(uint32_t value)
{
	return "\t.long " + std::to_string(value) + "\n";
}

std::string offset_field(const std::string &label)
{
	return label.empty() ? number_field(0) : "\t.long " + label + "-.\n";
}

std::string code_fields(const std::vector<code_range> &code, size_t part)
{
	if (part >= code.size())
		return number_field(0) + number_field(0);
	return offset_field(code[part].start) + "\t.long " + code[part].end + "-" +
	       code[part].start + "\n";
}

std::string value_table(const std::vector<ctrace_value> &values)
{
	static_assert(sizeof(ctrace_value) % sizeof(uint32_t) == 0);
	std::vector<uint32_t> words(values.size() * sizeof(ctrace_value) / sizeof(uint32_t));
	std::string text;

	memcpy(words.data(), values.data(), words.size() * sizeof(uint32_t));
	for (uint32_t word : words)
		text += number_field(word);
	return text;
}

/*
 * Descriptors must go when the linker drops their code, and keep no other code alive. So each
 * code section has its own, in the same group ("?").
 */
std::string own_section(const char *name)
{
	static std::map<std::string, size_t> numbers;
	section *code = function_section(current_function_decl);
	std::string code_name = SECTION_STYLE(code) == SECTION_NAMED ? code->named.name : "";
	size_t number = numbers.try_emplace(code_name, numbers.size()).first->second;

	return std::string("\t.pushsection ") + name + ",\"a?\",@progbits,unique," +
	       std::to_string(number + 1) + "\n\t.balign 4\n";
}

} // namespace

std::string new_label()
{
	static unsigned count;

	return ".Lctrace" + std::to_string(count++);
}

std::string assembler_string(const std::string &text)
{
	std::string quoted = "\"";

	for (unsigned char byte : text) {
		char spelling[5] = { char(byte) };

		if (!ISPRINT(byte) || strchr("\"\\%{|}", byte))
			snprintf(spelling, sizeof spelling, "\\%03o", byte);
		quoted += spelling;
	}
	return quoted + "\"";
}

std::string body_descriptors::string_field(const std::string &text)
{
	if (text.empty())
		return number_field(0);

	auto [entry, is_new] = string_labels.try_emplace(text);

	if (is_new) {
		entry->second = new_label();
		strings += entry->second + ":\t.string " +
			   assembler_string(text.substr(0, TRACE_MAX_STRING_BYTES - 1)) + "\n";
	}
	return offset_field(entry->second);
}

std::string body_descriptors::function_field(const source_function *source)
{
	if (!source)
		return number_field(0);

	auto [entry, is_new] = function_labels.try_emplace(source);

	if (!is_new)
		return offset_field(entry->second);
	entry->second = new_label();
	source_functions()[source->index]->has_code = true;

	const caption_layout &caption = source->caption;
	const std::string texts[] = { source->names.name,
				      source->names.bare_name,
				      source->names.symbol,
				      source->notes.alias,
				      source_path_for_trace(source->file.c_str()),
				      source->notes.groups,
				      caption.text };
	const uint32_t numbers[] = {
		uint32_t(caption.values.size()), caption.max_bytes, source->line, source->flags,
		source_function_hash(*source),   source->names.hash
	};
	std::string values = caption.values.empty() ? "" : new_label();

	functions += entry->second + ":\n";
	for (const std::string &text : texts)
		functions += string_field(text);
	functions += offset_field(values);
	for (uint32_t number : numbers)
		functions += number_field(number);
	if (!values.empty())
		functions += values + ":\n" + value_table(caption.values);
	return offset_field(entry->second);
}

std::string body_descriptors::place_fields(const call_place &place)
{
	expanded_location where = expand_location(place.location);
	bool known = where.file && where.line > 0 && where.line < 1 << PLACE_LINE_BITS;

	return string_field(known ? source_path_for_trace(where.file) : "") +
	       number_field((known ? where.line : 0) | place.flags << PLACE_LINE_BITS) +
	       number_field(place.target_hash);
}

std::string body_descriptors::add_point(const source_function *of, const call_place &place)
{
	std::string point = new_label();

	points += point + ":\n" + offset_field(label);
	points += function_field(of);
	points += place_fields(place);
	return point;
}

std::string body_descriptors::add_call(const call_place &place)
{
	std::string return_address = new_label();

	calls += offset_field(return_address) + place_fields(place);
	call_count++;
	return return_address;
}

void body_descriptors::add_alias(uint32_t name_hash)
{
	calls += offset_field("") + place_fields({ UNKNOWN_LOCATION, 0, name_hash });
	call_count++;
}

std::string body_descriptors::finish()
{
	std::string call_table = new_label();
	std::string text = own_section(CTRACE_BODIES_SECTION) + label + ":\n";

	text += number_field(CTRACE_BODY_MAGIC) + number_field(frame_distance);
	text += number_field(frame_slack) + function_field(function);
	text += code_fields(code, 0) + code_fields(code, 1);
	text += offset_field(call_table) + number_field(call_count) + "\t.popsection\n";
	text += own_section(".rodata.ctrace") + functions + points + call_table + ":\n" + calls;
	text += "\t.popsection\n\t.pushsection .rodata.ctrace.str1.1,\"aMS\",@progbits,1\n";
	return text + strings + "\t.popsection";
}
