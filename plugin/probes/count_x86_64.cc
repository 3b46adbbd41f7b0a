#include "plugin/probes/count_x86_64.h"

#include "common/abi/counting_abi.h"
#include "common/abi/probe_abi.h"
#include "plugin/functions/callees.h"

using std::to_string;

struct scratch {
	unsigned number;
	int argument; /* which integer argument it holds, from 0; or -1 */
	const char *quad, *word, *low_word;
};

static const scratch candidates[] = {
	{ AX_REG, -1, "%rax", "%eax", "%ax" },     { CX_REG, 3, "%rcx", "%ecx", "%cx" },
	{ DX_REG, 2, "%rdx", "%edx", "%dx" },      { SI_REG, 1, "%rsi", "%esi", "%si" },
	{ R8_REG, 4, "%r8", "%r8d", "%r8w" },      { R9_REG, 5, "%r9", "%r9d", "%r9w" },
	{ R10_REG, -1, "%r10", "%r10d", "%r10w" }, { R11_REG, -1, "%r11", "%r11d", "%r11w" },
};

/* With -fipa-ra, callers keep values in all the other registers. */
static HARD_REG_SET registers_changed()
{
	HARD_REG_SET changed = {};

	for (rtx_insn *insn = get_insns(); insn; insn = NEXT_INSN(insn)) {
		HARD_REG_SET set;

		if (!NONDEBUG_INSN_P(insn))
			continue;
		if (CALL_P(insn) && callee_of(insn).function == current_function_decl)
			continue;
		if (CALL_P(insn))
			changed |= insn_callee_abi(insn).full_reg_clobbers();
		find_all_hard_reg_sets(insn, &set, false);
		changed |= set;
	}
	return changed & crtl->abi->full_reg_clobbers();
}

static bool may_change(unsigned number, const HARD_REG_SET &changed)
{
	return TEST_HARD_REG_BIT(changed, number) && !fixed_regs[number] &&
	       !lookup_attribute("no_caller_saved_registers",
				 TYPE_ATTRIBUTES(TREE_TYPE(current_function_decl)));
}

static bool is_free_at_entry(const scratch &each, const HARD_REG_SET &changed)
{
	return may_change(each.number, changed) && !stdarg_p(TREE_TYPE(current_function_decl)) &&
	       cfun->machine->call_abi == SYSV_ABI &&
	       !(each.number == R10_REG && DECL_STATIC_CHAIN(current_function_decl)) &&
	       (each.argument < 0 || each.argument >= crtl->args.info.regno);
}

/* An asm template in AT&T syntax, whatever -masm says. */
static std::string as_template(const std::string &text)
{
	std::string escaped;

	for (char each : text)
		escaped.append(each == '%' ? 2 : 1, each);
	return text.empty() ? text
			    : "{|\n\t.att_syntax\n\t}" + escaped + "{|\n\t.intel_syntax noprefix}";
}

static std::string joined(std::initializer_list<std::string> lines)
{
	std::string text;

	for (const std::string &line : lines)
		text += (text.empty() ? "" : "\n\t") + line;
	return text;
}

/* It uses the first three registers, and saves those from `free_count` on. */
static counting_code code_with(const std::vector<scratch> &chosen, int free_count,
			       int32_t key_factor, bool notes_return_address)
{
	std::string save, restore;

	/* Nothing lives in the red zone yet. */
	for (int i = free_count; i < 3; i++) {
		std::string home = to_string(-UNITS_PER_WORD * (i + 1)) + "(%rsp)";

		save += std::string("movq ") + chosen[i].quad + ", " + home + "\n\t";
		restore += "\n\tmovq " + home + ", " + chosen[i].quad;
	}

	const std::string thread = chosen[0].quad, key = chosen[1].quad, slot = chosen[2].quad;
	const std::string &limit = slot;
	auto field = [&](int offset) { return to_string(offset) + "(" + thread + ")"; };
	auto element = [](int offset, const std::string &base, const std::string &index) {
		return to_string(offset) + "(" + base + ", " + index + ", 8)";
	};
	std::string find_thread = joined({
		"movq " CTRACE_HOOKS_SYMBOL "+" + to_string(offsetof(ctrace_hooks, thread_offset)) +
			"(%rip), " + thread,
		"movq %fs:(" + thread + "), " + thread,
		"testq " + thread + ", " CTRACE_GATE_SYMBOL "+" +
			to_string(offsetof(ctrace_gate, thread_mask)) + "(%rip)",
	});
	std::string look_up = joined({
		"imulq $" + to_string(key_factor) + ", (%rsp), " + key,
		std::string("movzwl ") + chosen[1].low_word + ", " + chosen[2].word,
		"addq " + field(CTRACE_TRAIL_FIELD(tail)) + ", " + key,
		"xorq " + element(CTRACE_SLOTS_AT, thread, slot) + ", " + key,
		"movq (" + thread + "), " + limit,
		"cmpq (" + limit + "), " + key,
	});
	std::string tail = field(CTRACE_TRAIL_FIELD(tail));
	std::string note = joined({
		"incq " + field(CTRACE_TRAIL_FIELD(work)),
		"movq %rsp, " + field(CTRACE_TRAIL_FIELD(frame)),
		"movq " + key + ", " + field(CTRACE_TRAIL_FIELD(place)),
	});
	std::string counter = element(CTRACE_COUNTERS_AT, limit, key);
	/*
	 * The counter is last: its address comes late, and the processor holds later loads back for
	 * it.
	 */
	std::string count =
		notes_return_address
			? joined({ note, "leaq " + counter + ", " + key, "movq (%rsp), " + limit,
				   "movq " + limit + ", " + tail, "incq (" + key + ")" })
			: joined({ note, "movq $0, " + tail, "incq " + counter });

	return { save + find_thread, look_up, count, restore };
}

counting_code counting_code_for(int32_t key_factor)
{
	HARD_REG_SET changed = registers_changed();
	std::vector<scratch> chosen(std::begin(candidates), std::end(candidates));
	auto first_kept =
		std::stable_partition(chosen.begin(), chosen.end(), [&](const scratch &each) {
			return is_free_at_entry(each, changed);
		});
	counting_code code = code_with(chosen, first_kept - chosen.begin(), key_factor, false);

	return { as_template(code.find_thread), as_template(code.look_up), as_template(code.count),
		 as_template(code.restore) };
}

std::string counting_return_target()
{
	HARD_REG_SET changed = registers_changed();

	return may_change(R10_REG, changed) && may_change(R11_REG, changed)
		       ? CTRACE_RETURN_SYMBOL
		       : CTRACE_RETURN_SYMBOL "+" + to_string(CTRACE_SAVING_RETURN_AT);
}

/* %rax may hold the number of a variadic function's vector arguments. */
counting_code counting_code_for_stub(int32_t key_factor, bool jumps)
{
	auto numbered = [](unsigned number) {
		return *std::find_if(std::begin(candidates), std::end(candidates),
				     [&](const scratch &each) { return each.number == number; });
	};

	return code_with({ numbered(R10_REG), numbered(R11_REG), numbered(AX_REG) }, jumps ? 2 : 3,
			 key_factor, jumps);
}
