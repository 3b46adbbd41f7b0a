#include "plugin/probes/descriptors.h"

#include "common/abi/names_abi.h"
#include "common/format/trace_format.h"
#include "plugin/base/files.h"
#include "plugin/base/machine.h"
#include "plugin/base/options.h"
#include "plugin/functions/libraries.h"
#include "plugin/probes/name_packing.h"
#include "plugin/probes/probe.h"

extern "C" const char embedded_module_start_s[];

/* Writes a struct of the ABI as it lies in memory, so that its layout is stated only once. */
template <typename Struct>
static std::string assemble(const Struct &value, const field_expressions &fields)
{
	static_assert(sizeof value % sizeof(uint32_t) == 0);
	std::string text;

	for (size_t offset = 0; offset < sizeof value; offset += sizeof(uint32_t)) {
		const char *at = reinterpret_cast<const char *>(&value) + offset;
		uint32_t word;

		memcpy(&word, at, sizeof word);
		text += "\t.long " + (fields.count(at) ? fields.at(at) : std::to_string(word)) +
			"\n";
	}
	return text;
}

static std::string offset_to(const std::string &label)
{
	return label.empty() ? "0" : label + "-.";
}

static std::string cut_for_trace(const std::string &text)
{
	return text.substr(0, TRACE_MAX_STRING_BYTES - 1);
}

/* The labels of the file's strings. Those belong to no group, so all its bodies share them. */
static std::map<std::string, std::string> string_labels;

static std::string string_offset(const std::string &text)
{
	if (text.empty())
		return "0";

	auto [entry, is_new] = string_labels.try_emplace(cut_for_trace(text));

	if (is_new)
		entry->second = new_label();
	return offset_to(entry->second);
}

static std::string assemble_packed(const function_names &whole)
{
	function_names names = { cut_for_trace(whole.symbol), cut_for_trace(whole.name),
				 cut_for_trace(whole.bare_name), whole.hash };
	ctrace_packed_names head = {};

	head.lengths[0] = names.name.size();
	head.lengths[1] = names.bare_name.size();
	head.lengths[2] = names.symbol.size();

	std::string text = assemble(head, {});

	for (const name_step &step : name_steps(names))
		text += step.piece.empty() ? assemble(ctrace_repeat{ 0, uint16_t(step.start),
								     uint16_t(step.length) },
						      {})
					   : "\t.long " + string_offset(step.piece) + "\n";
	return text;
}

/*
 * The linker must drop descriptors together with their code, and they must keep no other code
 * alive. So each code section gets its own descriptor section, in the same group (the "?" flag).
 */
static std::string own_section(const std::string &code_name, const char *name,
			       const char *flags = "a")
{
	static std::map<std::string, size_t> numbers;
	size_t number = numbers.try_emplace(code_name, numbers.size()).first->second;

	return std::string("\t.pushsection ") + name + ",\"" + flags + "?\",@progbits,unique," +
	       std::to_string(number + 1) + "\n\t.balign 4\n";
}

int32_t key_factor_from(uint32_t hash)
{
	uint32_t unlike_sign = hash >> 31 ? 0 : 1U << 30;

	return (hash & ~(1U << 30)) | unlike_sign | 1;
}

static void measure_frame(ctrace_body *body)
{
	poly_int64 bytes = machine_frame_bytes();
	HOST_WIDE_INT distance = MAX(constant_lower_bound(bytes) - UNITS_PER_WORD, 0);
	bool varies = cfun->calls_alloca || !bytes.is_constant();
	HOST_WIDE_INT slack = 0;

	for (rtx_insn *insn = get_insns(); insn; insn = NEXT_INSN(insn))
		if (rtx note =
			    INSN_P(insn) ? find_reg_note(insn, REG_ARGS_SIZE, NULL_RTX) : NULL_RTX)
			slack = MAX(slack, get_args_size(note).to_constant());
	/* GCC's frame layout only estimates the padding, and omits up to two words above it. */
	if (crtl->stack_realign_needed) {
		HOST_WIDE_INT alignment = crtl->stack_alignment_needed / BITS_PER_UNIT;

		distance = MAX(distance - alignment, 0);
		slack += 3 * alignment + 2 * UNITS_PER_WORD;
	}
	body->frame_distance = MIN(distance, INT32_MAX);
	body->frame_slack = varies || distance > INT32_MAX ? UINT32_MAX : MIN(slack, INT32_MAX);
}

/* Puts labels around the code from `first` to the end of its section. Returns the next section. */
static rtx_insn *label_code(rtx_insn *first, const ctrace_code &code, field_expressions *fields)
{
	std::string start = new_label(), end = new_label();
	rtx_insn *last = first;

	insert_label_after(first, start);
	while (NEXT_INSN(last) && !is_section_switch(NEXT_INSN(last)))
		last = NEXT_INSN(last);

	rtx_insn *next_section = NEXT_INSN(last);

	insert_label_after(last, end);
	fields->insert({ { &code.start, offset_to(start) }, { &code.size, end + "-" + start } });
	return next_section;
}

static bool collect_alias(cgraph_node *node, void *hashes)
{
	if (node->alias)
		static_cast<std::vector<uint32_t> *>(hashes)->push_back(names_of(node->decl).hash);
	return false;
}

static unsigned continuation_flag(bool continues_caller)
{
	return continues_caller ? CTRACE_PLACE_CONTINUES_CALLER : 0;
}

static bool calls_any_of(std::initializer_list<const char *> names)
{
	for (rtx_insn *insn = get_insns(); insn; insn = NEXT_INSN(insn))
		for (const char *name : names)
			if (CALL_P(insn) && !is_hook_call(insn) &&
			    is_named(callee_of(insn).function, name))
				return true;
	return false;
}

/* The other stack may lie inside a caller's frame. Only open calls let the runtime see that. */
static bool switches_stacks()
{
	return calls_any_of({ "clone", "setcontext", "swapcontext" });
}

/* The runtime tells the two returns of setjmp() apart by its result. */
static bool calls_other_twice_returning()
{
	const char *const names[] = { "setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp" };

	for (rtx_insn *insn = get_insns(); insn && cfun->calls_setjmp; insn = NEXT_INSN(insn))
		if (CALL_P(insn) && find_reg_note(insn, REG_SETJMP, NULL_RTX) &&
		    std::none_of(std::begin(names), std::end(names), [&](const char *name) {
			    return is_named(callee_of(insn).function, name);
		    }))
			return true;
	return cfun->calls_setjmp && !probes_are_machine_code;
}

bool body_descriptors::is_countable() const
{
	/* The runtime finds a counted caller's frame by its size. A leaf is no caller. */
	bool has_fixed_frame = (crtl->is_leaf && probes_are_machine_code) ||
			       (!cfun->calls_alloca && !crtl->stack_realign_needed &&
				machine_frame_bytes().is_constant());

	return function && !function->notes.present && !options.instructions && has_fixed_frame &&
	       !calls_other_twice_returning() && !cfun->has_nonlocal_label &&
	       !crtl->calls_eh_return && !switches_stacks();
}

std::string body_descriptors::add_switch(const std::string &value)
{
	std::string own = new_label();

	switches += own + ":\t.byte " + value + "\n";
	switch_count++;
	return own;
}

/* Sets the fields that hold the function's names, and adds to its flags. */
void body_descriptors::describe_names(const function_names &names, ctrace_function *out,
				      field_expressions *fields)
{
	if (out->flags & CTRACE_FUNCTION_EVENT || !name_needs_packing(names.name)) {
		fields->insert({ { &out->name, string_offset(names.name) },
				 { &out->bare_name, string_offset(names.bare_name) },
				 { &out->symbol, string_offset(names.symbol) } });
		return;
	}

	std::string packed = new_label();

	out->flags |= CTRACE_FUNCTION_PACKED;
	functions += packed + ":\n" + assemble_packed(names);
	fields->insert({ { &out->name, string_offset(name_digest(names.name)) },
			 { &out->packed_names, offset_to(packed) } });
}

std::string body_descriptors::function_offset(const source_function *source)
{
	std::string &own = function_labels[source];

	if (!source || !own.empty())
		return offset_to(own);
	own = new_label();
	source->has_code = true;

	const caption_layout &caption = source->caption;
	std::string values = caption.values.empty() ? "" : new_label();
	bool is_library = source->flags & CTRACE_FUNCTION_LIBRARY;
	ctrace_function out = {};
	field_expressions fields = {
		{ &out.alias, string_offset(source->notes.alias) },
		{ &out.file,
		  string_offset(is_library ? "" : source_path_for_trace(source->file.c_str())) },
		{ &out.groups, string_offset(source->notes.groups) },
		{ &out.caption, string_offset(caption.text) },
		{ &out.values, source == function && !arguments.empty() ? string_offset(arguments)
									: offset_to(values) },
	};

	out.value_count = caption.values.size();
	out.caption_bytes = caption.max_bytes;
	out.line = source->line;
	out.flags = source->flags;
	out.source_hash = is_library ? 0 : source_function_hash(*source);
	out.name_hash = source->names.hash;
	describe_names(source->names, &out, &fields);
	functions += own + ":\n" + assemble(out, fields) + (values.empty() ? "" : values + ":\n");
	for (const ctrace_value &value : caption.values)
		functions += assemble(value, {});
	return offset_to(own);
}

std::string body_descriptors::add_lock_place(const std::string &file, const lock_use &use)
{
	std::string own = new_label();
	expanded_location where = expand_location(use.location);
	ctrace_lock_place out = { 0, 0, 0, uint32_t(where.line), use.scope, use.flags };

	lock_places +=
		own + ":\n" +
		assemble(out, { { &out.file, file },
				{ &out.name, string_offset(use.name) },
				{ &out.user_file,
				  string_offset(where.file ? source_path_for_trace(where.file)
							   : "") } });
	return offset_to(own);
}

/*
 * Sets the place's line, adds to its flags, and returns its file. A line that overflows the
 * bit-field is unknown.
 */
std::string body_descriptors::locate(ctrace_place *place, location_t location)
{
	expanded_location where = expand_location(location);
	lock_use use;

	place->line = where.line;
	if (!where.file || int(place->line) != where.line)
		place->line = 0;

	std::string file = string_offset(place->line ? source_path_for_trace(where.file) : "");

	if (!lock_use_at(location, &use))
		return file;
	place->flags |= CTRACE_PLACE_LOCK;
	return add_lock_place(file, use);
}

std::string body_descriptors::add_point(const source_function *source, location_t location,
					unsigned flags, uint32_t target_hash)
{
	std::string point = new_label();
	ctrace_point out = {};
	field_expressions fields = { { &out.body, offset_to(label) },
				     { &out.function, function_offset(source) },
				     { &out.place.file, locate(&out.place, location) } };

	out.place.flags |= flags;
	out.place.target_hash = target_hash;
	points += point + ":\n" + assemble(out, fields);
	return point;
}

std::string body_descriptors::add_point(const callee &tail_call)
{
	return add_point(function, tail_call.location,
			 continuation_flag(tail_call.continues_caller) |
				 (tail_call.is_stub ? CTRACE_PLACE_LIBRARY : 0),
			 tail_call.name_hash);
}

std::string body_descriptors::add_point(const marker &what)
{
	unsigned flags = continuation_flag(what.continues_caller) |
			 (what.inlined ? CTRACE_PLACE_INLINED : 0) |
			 (what.kind == MARKER_LANDS ? CTRACE_PLACE_LANDS : 0);

	has_inlined_calls |= what.inlined;
	return add_point(what.function, what.call, flags, 0);
}

void body_descriptors::add_call(const std::string &address, location_t location, unsigned flags,
				uint32_t target_hash)
{
	ctrace_call out = {};
	field_expressions fields = { { &out.return_address, offset_to(address) },
				     { &out.place.file, locate(&out.place, location) } };

	out.place.flags |= flags;
	out.place.target_hash = target_hash;
	calls += assemble(out, fields);
	call_count++;
}

/*
 * A tail call already has a point. But a target that is defined elsewhere may be an alias of the
 * function that runs, and the runtime finds that out by decoding the jump.
 */
void body_descriptors::describe_call(rtx_insn *call)
{
	callee target = callee_of(call);
	std::string address = new_label();
	unsigned flags = continuation_flag(target.continues_caller);

	if (!SIBLING_CALL_P(call)) {
		flags |= callee_may_return_unseen(target) ? CTRACE_PLACE_WATCHED : 0;
		insert_label_after(call, address);
		add_call(address, target.location, flags, target.name_hash);
	} else if (machine_decodes_branches && function && target.name_hash &&
		   !(target.function && source_function_of(target.function))) {
		insert_label_after(PREV_INSN(call), address);
		add_call(address, UNKNOWN_LOCATION, CTRACE_PLACE_JUMP, target.name_hash);
	}
}

/* Completes `out`, whose code lies in the section `code_name`. */
std::string body_descriptors::assemble_all(ctrace_body &out, field_expressions fields,
					   const std::string &code_name)
{
	std::string call_table = new_label();
	std::string switch_table = switch_count ? new_label() : "";
	std::string text = own_section(code_name, CTRACE_BODIES_SECTION) + label + ":\n";

	fields.insert({ { &out.function, function_offset(function) },
			{ &out.calls, offset_to(call_table) },
			{ &out.switches, offset_to(switch_table) } });
	out.magic = CTRACE_BODY_MAGIC;
	out.call_count = call_count;
	out.switch_count = switch_count;
	out.key_factor = key_factor;
	text += assemble(out, fields) + "\t.popsection\n";
	/* Not in .bss, where gigabytes of the program's arrays may lie between it and the code. */
	if (switch_count)
		text += own_section(code_name, ".data.ctrace", "aw") + switch_table + ":\n" +
			switches + "\t.popsection\n";
	return text + own_section(code_name, ".rodata.ctrace") + functions + points + lock_places +
	       call_table + ":\n" + calls + "\t.popsection";
}

void body_descriptors::write()
{
	cgraph_node *node = cgraph_node::get(current_function_decl);
	std::vector<uint32_t> aliases;

	for (rtx_insn *insn = get_insns(); insn; insn = NEXT_INSN(insn))
		if (CALL_P(insn) && !is_hook_call(insn))
			describe_call(insn);
	if (!machine_decodes_branches)
		node->call_for_symbol_and_aliases(collect_alias, &aliases, true);
	for (uint32_t hash : aliases)
		add_call("", UNKNOWN_LOCATION, 0, hash);

	section *code = function_section(current_function_decl);
	ctrace_body out = {};
	field_expressions fields;

	out.flags = (is_countable() ? CTRACE_BODY_COUNTABLE : 0) |
		    (callees_current_only_forwards() ? CTRACE_BODY_FORWARDS : 0) |
		    (calls_any_of({ "mprotect", "pkey_mprotect" }) ? CTRACE_BODY_PROTECTS : 0) |
		    (has_inlined_calls ? CTRACE_BODY_HAS_INLINED_CALLS : 0);
	measure_frame(&out);
	if (rtx_insn *cold = label_code(get_insns(), out.hot, &fields))
		label_code(cold, out.cold, &fields);

	std::string text = assemble_all(
		out, fields, SECTION_STYLE(code) == SECTION_NAMED ? code->named.name : "");

	insert_after(get_last_insn(), [&] { emit_asm(text); });
}

std::string body_descriptors::describe_stub(const stub_labels &labels, bool jumps)
{
	ctrace_body out = {};

	add_call(labels.jump, UNKNOWN_LOCATION, CTRACE_PLACE_JUMP, function->names.hash);
	out.frame_distance = jumps ? 0 : UNITS_PER_WORD;
	out.flags = CTRACE_BODY_STUB | (jumps ? CTRACE_BODY_JUMPS : 0) |
		    (key_factor ? CTRACE_BODY_COUNTABLE : 0) |
		    library_lock_operation(*function) << CTRACE_BODY_LOCK_SHIFT;
	return assemble_all(out,
			    { { &out.hot.start, offset_to(labels.start) },
			      { &out.hot.size, labels.end + "-" + labels.start } },
			    labels.start) +
	       "\n";
}

void descriptors_write_strings()
{
	std::string lines;

	for (const auto &[text, label] : string_labels)
		lines += label + ":\t.string " + assembler_string(text) + "\n";
	if (!lines.empty())
		machine_write_assembly(
			"\t.pushsection .rodata.ctrace.str1.1,\"aMS\",@progbits,1\n" + lines +
			"\t.popsection\n");
}

void module_write_constructor()
{
	std::string text = embedded_module_start_s;
	const std::string placeholder = "\"@RUNTIME_PATH@\"";

	text.replace(
		text.find(placeholder), placeholder.size(),
		assembler_string(path_beside_plugin(CTRACE_RUNTIME_FOLDER CTRACE_RUNTIME_FILE)));
	machine_write_assembly("\t.pushsection .text\n" + text + "\t.popsection\n");
}
