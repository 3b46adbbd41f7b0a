#include "plugin/probes/stubs.h"

#include <sys/syscall.h>

#include "common/abi/counting_abi.h"
#include "plugin/base/machine.h"
#include "plugin/functions/libraries.h"
#include "plugin/probes/count_x86_64.h"
#include "plugin/probes/descriptors.h"

using std::to_string;

struct stub {
	const source_function *library;
	std::string target; /* the operand of a call or a jump */
	bool jumps;
};

/* By their symbols. */
static std::map<std::string, stub> stubs;

/* By their instructions. */
static std::map<std::string, std::string> choosers;

/* Ends the stubs' symbols in a file whose stubs must not stand in for other files'. */
static std::string own_suffix;

/* A .symver directive makes a symbol mean another function, in this file alone. */
static void look_for_symbol_versions(void *, void *)
{
	for (asm_node *each = symtab->first_asm_symbol(); each;
	     each = static_cast<asm_node *>(each->next)) {
		const char *text = TREE_CODE(each->asm_str) == STRING_CST
					   ? TREE_STRING_POINTER(each->asm_str)
					   : "";

		if (strstr(text, ".symver"))
			own_suffix = "." + to_string(symbol_hash((own_suffix + text).c_str()));
	}
}

void stubs_register()
{
	callback_register(PLUGIN_ALL_IPA_PASSES_START, look_for_symbol_versions);
}

static bool is_plain_symbol(const std::string &symbol)
{
	return std::all_of(symbol.begin(), symbol.end(), [](char each) { return ISIDNUM(each); });
}

/* The call's pattern with another target. */
static rtx pattern_calling(const rtx_insn *call, const std::string &symbol, tree function)
{
	rtx address = gen_rtx_SYMBOL_REF(Pmode, ggc_strdup(symbol.c_str()));
	rtx pattern = PATTERN(call);

	SYMBOL_REF_FLAGS(address) = SYMBOL_FLAG_LOCAL | SYMBOL_FLAG_FUNCTION;
	SET_SYMBOL_REF_DECL(address, function);
	/* This marks a tail call through memory. */
	if (GET_CODE(pattern) == PARALLEL && XVECLEN(pattern, 0) == 2 &&
	    GET_CODE(XVECEXP(pattern, 0, 1)) == UNSPEC &&
	    XINT(XVECEXP(pattern, 0, 1), 1) == UNSPEC_PEEPSIB)
		pattern = XVECEXP(pattern, 0, 0);
	pattern = copy_rtx(pattern);

	rtx inner = GET_CODE(pattern) == PARALLEL ? XVECEXP(pattern, 0, 0) : pattern;

	XEXP(GET_CODE(inner) == SET ? SET_SRC(inner) : inner, 0) = gen_rtx_MEM(QImode, address);
	return pattern;
}

/* The large code model has no direct calls, and GCC takes vzeroupper for a call. */
static bool can_be_direct(rtx_insn *call)
{
	return recog(pattern_calling(call, CTRACE_STUB_PREFIX, NULL_TREE), call, nullptr) >= 0;
}

static void set_target(rtx_insn *call, const std::string &symbol, tree function)
{
	PATTERN(call) = pattern_calling(call, symbol, function);
	INSN_CODE(call) = -1;
}

static std::string symbol_of(tree function)
{
	return targetm.strip_name_encoding(
		assemble_name_resolve(IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(function))));
}

static bool has_only_register_arguments(tree type)
{
	const int most_arguments = 5; /* the sixth register may point to the result */
	int count = 0;
	function_args_iterator each;
	tree argument;

	FOREACH_FUNCTION_ARGS(type, argument, each)
	{
		if (VOID_TYPE_P(argument))
			return count <= most_arguments && ix86_abi == SYSV_ABI &&
			       !lookup_attribute("ms_abi", TYPE_ATTRIBUTES(type));
		if (AGGREGATE_TYPE_P(argument) || int_size_in_bytes(argument) > UNITS_PER_WORD)
			break;
		count++;
	}
	return false;
}

/* Returns the stub's symbol, or "" if the function can have none. */
static std::string add_stub(tree function, const source_function *library, bool uses_plt)
{
	bool jumps = !library_ignores_its_caller(function, *library) ||
		     !has_only_register_arguments(TREE_TYPE(function));
	std::string symbol = symbol_of(function);
	std::string name =
		(jumps ? CTRACE_STUB_PREFIX : CTRACE_WRAPPER_PREFIX) + symbol + own_suffix;

	if (!is_plain_symbol(symbol))
		return "";
	assemble_external(function);
	uses_plt &= flag_plt && !has_attribute(function, "noplt");
	stubs.emplace(name,
		      stub{ library, uses_plt ? symbol + "@PLT" : "*" + symbol + "@GOTPCREL(%rip)",
			    jumps });
	return name;
}

/* This and the next return whether the call may now go through a stub that jumps. */
static bool redirect_direct(const probe_site &call, const source_function *library)
{
	rtx code = XEXP(get_call_rtx_from(call.insn), 0);
	bool is_symbol = SYMBOL_REF_P(XEXP(code, 0));
	tree function = is_symbol ? SYMBOL_REF_DECL(XEXP(code, 0)) : MEM_EXPR(code);
	std::string name = function ? add_stub(function, library, is_symbol) : "";

	if (name.empty())
		return false;
	set_target(call.insn, name, function);
	return stubs.at(name).jumps;
}

/* The pointer cannot be a stub's address instead, since the program may compare it. */
static bool redirect_indirect(probe_site *call)
{
	tree code = MEM_EXPR(XEXP(get_call_rtx_from(call->insn), 0));
	tree type = code && FUNC_OR_METHOD_TYPE_P(TREE_TYPE(code)) ? TREE_TYPE(code) : NULL_TREE;
	std::string text;
	bool may_jump = false;

	/* A chooser's jump would undo what these ask for. */
	if (cfun->machine->indirect_branch_type != indirect_branch_keep ||
	    find_reg_note(call->insn, REG_CALL_NOCF_CHECK, NULL_RTX) ||
	    (type && lookup_attribute("no_caller_saved_registers", TYPE_ATTRIBUTES(type))))
		return false;
	for (tree function : library_functions_like(type)) {
		std::string name = add_stub(function, library_function_of(function), true);

		if (name.empty())
			continue;
		text += "\tcmpq " + symbol_of(function) + "@GOTPCREL(%rip), %r11\n\tje " + name +
			"\n";
		may_jump |= stubs.at(name).jumps;
	}
	if (text.empty())
		return false;
	insert_after(PREV_INSN(call->insn),
		     [&] { emit_asm("{movq %0, %%r11|mov r11, %0}", { call->target.address }); });
	set_target(call->insn,
		   choosers.try_emplace(text, CTRACE_CHOOSER_PREFIX + to_string(choosers.size()))
			   .first->second,
		   NULL_TREE);
	call->target.address = gen_rtx_REG(DImode, R11_REG);
	return may_jump;
}

void stubs_redirect(probe_site *site)
{
	const source_function *library = library_function_of(site->target.function);

	if ((library || site->target.address) && can_be_direct(site->insn))
		site->target.is_stub =
			library ? redirect_direct(*site, library) : redirect_indirect(site);
}

static std::string hooks_field(size_t offset)
{
	return CTRACE_HOOKS_SYMBOL "+" + to_string(offset) + "(%rip)";
}

static std::string hook_address(ctrace_hook hook)
{
	return hooks_field(offsetof(ctrace_hooks, hook) + hook * sizeof(uint64_t));
}

/* Goes on to `contended` unless the call can neither wait nor end a wait. */
static std::string test_lock(ctrace_lock_operation operation, const std::string &contended)
{
	auto test_word = [](int mask) { return "\ttestl $" + to_string(mask) + ", (%rdi)\n"; };
	std::string if_set = "\tjne " + contended + "\n";

	switch (operation) {
	case CTRACE_LOCK_NONE:
		return "";
	case CTRACE_LOCK_MUTEX:
		return test_word(-1) + if_set;
	case CTRACE_LOCK_TO_READ:
		return test_word(CTRACE_RWLOCK_WRITTEN) + if_set;
	case CTRACE_LOCK_TO_WRITE:
		return test_word(CTRACE_RWLOCK_WRITTEN_OR_READ) + if_set;
	case CTRACE_LOCK_SEMAPHORE:
		return test_word(-1) + "\tje " + contended + "\n";
	case CTRACE_LOCK_SYSTEM_CALL:
		return "\tcmpl $" + to_string(SYS_futex) + ", %edi\n\tje " + contended + "\n";
	case CTRACE_LOCK_UNLOCK_MUTEX:
	case CTRACE_LOCK_UNLOCK_RWLOCK:
	case CTRACE_LOCK_RELEASE:
	case CTRACE_LOCK_BROADCAST:
		return "\timull $" + to_string(CTRACE_WAITERS_FACTOR) + ", %edi, %r11d\n" +
		       "\tshrl $" + to_string(32 - CTRACE_WAITERS_BITS) + ", %r11d\n" + "\tshll $" +
		       to_string(exact_log2(sizeof(ctrace_waiters))) + ", %r11d\n" + "\taddq " +
		       hooks_field(offsetof(ctrace_hooks, waiters)) + ", %r11\n" +
		       "\tcmpl $0, (%r11)\n" + if_set;
	default:
		return "\tjmp " + contended + "\n";
	}
}

/* A thread that counts calls can tell at once that a recursive mutex is its own. */
static std::string test_owner(const counting_code &code, const std::string &own)
{
	std::string other = new_label();

	return "\tmovl " + to_string(CTRACE_MUTEX_KIND_AT) + "(%rdi), %r11d\n\tandl $" +
	       to_string(CTRACE_MUTEX_KIND_MASK) + ", %r11d\n\tcmpl $" +
	       to_string(CTRACE_MUTEX_RECURSIVE) + ", %r11d\n\tjne " + other + "\n\t" +
	       code.find_thread + "\n\tje " + other + "\n\tmovq (%r10), %r10\n\tmovl " +
	       to_string(CTRACE_TID_AT) + "(%r10), %r10d\n\tcmpl %r10d, " +
	       to_string(CTRACE_MUTEX_OWNER_AT) + "(%rdi)\n\tje " + own + "\n" + other + ":\n";
}

static std::string hook_call(ctrace_hook hook, const stub_labels &labels)
{
	return "\tcall *" + hook_address(hook) + "\n\tnopl " + labels.body + "(%rip)\n";
}

static std::string trail_field(int offset)
{
	return to_string(offset) + "(%r11)";
}

/* Its exit begins as the routine of return_routine.h does, with no jump and nothing to save. */
static std::string wrapped_call(const stub &it, const stub_labels &labels)
{
	std::string other = new_label(), off = new_label();

	return "\tsubq $8, %rsp\n\t.cfi_adjust_cfa_offset 8\n\tcall " + it.target +
	       "\n\taddq $8, %rsp\n\t.cfi_adjust_cfa_offset -8\n" + "\tmovq " +
	       hooks_field(offsetof(ctrace_hooks, thread_offset)) + ", %r11\n" +
	       "\tmovq %fs:(%r11), %r11\n\ttestq %r11, %r11\n\tje " + other + "\n" +
	       "\tmovq (%r11), %r10\n\tcmpq $0, (%r10)\n\tje " + other + "\n" +
	       "\tmovq (%rsp), %r10\n\tmovq %rsp, " + trail_field(CTRACE_TRAIL_FIELD(frame)) +
	       "\n" + "\tmovq %r10, " + trail_field(CTRACE_TRAIL_FIELD(place)) + "\n" + "\tcmpq " +
	       trail_field(CTRACE_TRAIL_FIELD(highest_frame)) + ", %rsp\n\tja " + other +
	       "\n\tret\n" + other + ":\tcmpb $" + to_string(CTRACE_MODE_TIMING) +
	       ", " CTRACE_HOOKS_SYMBOL "(%rip)\n" + "\tja " CTRACE_RETURN_SYMBOL "\n\tjb " + off +
	       "\n" + hook_call(CTRACE_HOOK_LEAVE, labels) + off + ":\tret\n";
}

/* A lock is looked at last, since another thread may take it while the entry's hook runs. */
static std::string code_of(const stub &it, const stub_labels &labels, int32_t key_factor)
{
	ctrace_lock_operation operation = library_lock_operation(*it.library);
	counting_code code = counting_code_for_stub(key_factor, it.jumps);
	std::string go_on = new_label(), missed = new_label(), enter = new_label(),
		    contended = new_label();
	std::string own_switch = labels.own_switch + "(%rip)\n";
	/* A conditional jump cannot go through the GOT. */
	std::string off = (it.target[0] == '*' ? labels.jump : it.target) + "\n";
	std::string text = "\tcmpb $0, " CTRACE_GATE_SYMBOL "(%rip)\n\tje " + off + "\ttestb $" +
			   to_string(CTRACE_STUB_OFF) + ", " + own_switch + "\tjne " + off;

	if (key_factor)
		text += "\t" + code.find_thread + "\n\tje " + missed + "\n\t" + code.look_up +
			"\n\tjae " + missed + "\n\t" + code.count + code.restore + "\n";
	else
		text += "\tjmp " + enter + "\n";
	text += go_on + ":\n" +
		(it.jumps ? test_lock(operation, contended) : wrapped_call(it, labels));
	text += labels.jump + ":\tjmp " + it.target + "\n";
	text += missed + ":" + code.restore + "\n" + enter + ":" +
		hook_call(CTRACE_HOOK_ENTER, labels);
	/* The hook opens no call until it has checked the target. */
	text += "\tcmpb $" + to_string(CTRACE_STUB_CHECKED) + ", " + own_switch + "\tje " + go_on +
		"\n\tjmp " + labels.jump + "\n";
	if (operation)
		text += contended + ":\n" +
			(operation == CTRACE_LOCK_MUTEX ? test_owner(code, labels.jump) : "") +
			hook_call(CTRACE_HOOK_LOCK, labels) + "\tjmp " + labels.jump + "\n";
	return text;
}

static std::string function_text(const std::string &name, const std::string &code)
{
	return "\t.balign 16\n\t.type " + name + ", @function\n" + name + ":\n\t.cfi_startproc\n" +
	       code + "\t.cfi_endproc\n\t.size " + name + ", .-" + name + "\n";
}

void stubs_write()
{
	std::string text;

	for (const auto &[name, it] : stubs) {
		body_descriptors body;
		stub_labels labels = { name, new_label(), new_label(), body.add_switch("0"),
				       body.label };

		body.function = it.library;
		if (!library_must_be_timed(*it.library))
			body.key_factor = key_factor_from(symbol_hash(name.c_str()));
		text += "\t.pushsection .text." + name + ",\"axG\",@progbits," + name +
			",comdat\n\t.weak " + name + "\n\t.hidden " + name + "\n" +
			function_text(name,
				      code_of(it, labels, body.key_factor) + labels.end + ":\n") +
			body.describe_stub(labels, it.jumps) + "\t.popsection\n";
	}
	for (const auto &[tests, name] : choosers)
		text += "\t.pushsection .text." + name + ",\"ax\",@progbits\n" +
			function_text(name, tests + "\tjmp *%r11\n") + "\t.popsection\n";
	if (!text.empty())
		machine_write_assembly(text);
}
