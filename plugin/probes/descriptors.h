/* Writes, as assembly, the descriptors (common/abi/probe_abi.h) and their module's constructor. */
#ifndef CTRACE_DESCRIPTORS_H
#define CTRACE_DESCRIPTORS_H

#include "plugin/base/assembly.h"
#include "plugin/functions/callees.h"
#include "plugin/functions/lock_names.h"
#include "plugin/markers/marker.h"

/* The values that only the assembler knows, by the addresses of their 32-bit fields. */
using field_expressions = std::map<const void *, std::string>;

struct stub_labels {
	std::string start, jump, end, own_switch, body;
};

/* Makes a hash odd and large: see counting_abi.h. */
int32_t key_factor_from(uint32_t hash);

/* The descriptors of the current function's code, or of a stub. */
struct body_descriptors {
	const source_function *function = nullptr; /* NULL if only inlined calls have probes */
	std::string label = new_label();
	int32_t key_factor = 0;
	std::string arguments; /* their layout */

	/* Whether its calls may be counted. Needs the final frame. */
	bool is_countable() const;

	/* `value` is an assembler expression. Returns the new switch's label. */
	std::string add_switch(const std::string &value);

	/* These return the new point's label. */
	std::string add_point(const callee &tail_call);
	std::string add_point(const marker &what);

	/* Describes the function's final code, and appends all the descriptors to it. */
	void write();

	/* Returns the descriptors of a stub, for a place inside its section. */
	std::string describe_stub(const stub_labels &labels, bool jumps);

private:
	std::string calls;
	unsigned call_count = 0;
	std::string switches;
	unsigned switch_count = 0;
	bool has_inlined_calls = false;
	std::string points;
	std::string lock_places;
	std::string functions;
	std::map<const source_function *, std::string> function_labels;

	/* These return the assembler's expression for a ctrace_offset. */
	std::string function_offset(const source_function *source);
	std::string locate(ctrace_place *place, location_t location);
	std::string add_lock_place(const std::string &file, const lock_use &use);

	void describe_names(const function_names &names, ctrace_function *out,
			    field_expressions *fields);
	std::string add_point(const source_function *source, location_t location, unsigned flags,
			      uint32_t target_hash);
	void add_call(const std::string &address, location_t location, unsigned flags,
		      uint32_t target_hash);
	void describe_call(rtx_insn *call);
	std::string assemble_all(ctrace_body &out, field_expressions fields,
				 const std::string &code_name);
};

/* Writes the strings that the file's descriptors refer to, once there will be no more of those. */
void descriptors_write_strings();

/* Adds the constructor that loads the runtime (runtime/module/start.c) to a file with probes. */
void module_write_constructor();

#endif
