#include "plugin/counting/counters_x86_64.h"

#include "common/abi/instructions_abi.h"
#include "plugin/base/assembly.h"

#include <asm/prctl.h>
#include <sys/syscall.h>

#define COUNTERS CTRACE_COUNTERS_SYMBOL
#define ANCHOR "__ctrace_counter_anchor_1"
#define EARLY_SETUP "__ctrace_counter_setup_1"

using std::to_string;

/*
 * A library finds its counters through a GOT entry, which is still 0 if an ifunc resolver runs
 * before relocation. So the entry refers to an anchor this far below the counters. Early additions
 * then hit unused bytes of the thread control block, and not the thread pointer itself.
 */
static const int ANCHOR_DISTANCE = 128;

/* The red zone's lowest word is safe from signals, and GCC keeps nothing there. */
static const std::string FIRST_SPARE = "-128(%%rsp)";
static const std::string SECOND_SPARE = "-120(%%rsp)";

/* GCC's patterns that print several instructions, by how their names begin. */
static const struct {
	const char *name;
	unsigned length;
} long_patterns[] = {
	{ "stack_protect_set", 3 },
	{ "stack_protect_test", 2 },
	{ "tls_global_dynamic_64", 2 },
	{ "tls_local_dynamic_base_64", 2 },
};

/* Counts the instructions in assembly text, but not directives, comments, labels or prefixes. */
static unsigned length_of_text(const char *at)
{
	unsigned length = 0;

	while (*(at += strspn(at, " \t\n;"))) {
		std::string word(at, strcspn(at, " \t\n;:#"));

		if (at[word.size()] == ':' || word == "lock" || word.rfind("rep", 0) == 0) {
			at += word.size() + (at[word.size()] == ':');
			continue;
		}
		length += !word.empty() && word[0] != '.';
		at += strcspn(at, "\n;#");
		if (*at == '#')
			at += strcspn(at, "\n");
	}
	return length;
}

static unsigned length_of_pattern(int code)
{
	const insn_data_d &pattern = insn_data[code];
	const char *name = pattern.name + (pattern.name[0] == '*');

	for (const auto &known : long_patterns)
		if (strncmp(name, known.name, strlen(known.name)) == 0)
			return known.length;
	return pattern.output_format == INSN_OUTPUT_FORMAT_SINGLE
		       ? length_of_text(pattern.output.single)
		       : 1;
}

static std::string name_of(unsigned regno)
{
	return std::string(REX_INT_REGNO_P(regno) ? "%%" : "%%r") + reg_names[regno];
}

static std::string borrowing(unsigned regno, const std::string &spare, const std::string &text)
{
	return "movq " + name_of(regno) + ", " + spare + "\n\t" + text + "\n\tmovq " + spare +
	       ", " + name_of(regno);
}

/* lahf and sahf are far quicker than pushf and popf, and do not move the stack pointer. */
static std::string keeping_flags(const std::string &text)
{
	return borrowing(AX_REG, FIRST_SPARE,
			 "lahf\n\tseto %%al\n\t" + text + "\n\taddb $127, %%al\n\tsahf");
}

static std::string addition_text(unsigned length, unsigned through)
{
	static unsigned turn;
	unsigned offset = turn++ % CTRACE_COUNTERS * sizeof(uint64_t);
	std::string add = "addq $" + to_string(length) + ", %%fs:";

	if (!flag_shlib)
		return add + COUNTERS "@tpoff+" + to_string(offset);
	return "movq " ANCHOR "@gottpoff(%%rip), " + name_of(through) + "\n\t" + add +
	       to_string(ANCHOR_DISTANCE + offset) + "(" + name_of(through) + ")";
}

/* With -fipa-ra, callers rely on the registers that a function preserves, so list every clobber. */
static rtx clobbering_asm(const std::string &text, const std::vector<rtx> &clobbered)
{
	std::string any_dialect = "{|.att_syntax\n\t}" + text + "{|\n\t.intel_syntax noprefix}";
	rtvec elements = rtvec_alloc(1 + clobbered.size());
	rtx statement = asm_pattern(any_dialect);

	RTVEC_ELT(elements, 0) = statement;
	for (size_t i = 0; i < clobbered.size(); i++)
		RTVEC_ELT(elements, 1 + i) = gen_rtx_CLOBBER(VOIDmode, clobbered[i]);
	return clobbered.empty() ? statement : gen_rtx_PARALLEL(VOIDmode, elements);
}

static void write_hidden(const char *symbol, const char *type)
{
	fprintf(asm_out_file, "\t.globl %s\n\t.hidden %s\n\t.type %s, @%s\n", symbol, symbol,
		symbol, type);
}

static void write_function(const char *symbol, const char *group, const std::string &body)
{
	fprintf(asm_out_file, "\t.section .text.%s,\"axG\",@progbits,%s,comdat\n", symbol, group);
	write_hidden(symbol, "function");
	fprintf(asm_out_file, "%s:\n\tendbr64\n%s\tret\n\t.size %s, .-%s\n", symbol, body.c_str(),
		symbol, symbol);
}

/*
 * A static program runs its ifunc resolvers before it has a thread pointer. This code sets a
 * temporary one, under which the counters exist, until libc sets its own. It recognises a static
 * program by libc's private function __libc_setup_tls.
 */
static void write_early_setup()
{
	auto arch_prctl = [](int request) {
		return "\tmovl $" + to_string(request) + ", %edi\n\tmovl $" +
		       to_string(SYS_arch_prctl) + ", %eax\n\tsyscall\n";
	};

	fprintf(asm_out_file,
		"\t.weak __libc_setup_tls\n\t.hidden __libc_setup_tls\n"
		"\t.section .bss." EARLY_SETUP ",\"awG\",@nobits," EARLY_SETUP ",comdat\n"
		"\t.balign 8\n.Lctrace_early_counters:\n\t.zero %zu\n",
		CTRACE_COUNTERS * sizeof(uint64_t));
	write_function(EARLY_SETUP, EARLY_SETUP,
		       "\tcmpq $0, __libc_setup_tls@GOTPCREL(%rip)\n"
		       "\tje .Lctrace_early_return\n"
		       "\tpushq %rax\n\tpushq %rcx\n\tpushq %rsi\n\tpushq %rdi\n\tpushq %r11\n"
		       "\tpushq $-1\n"
		       "\tmovq %rsp, %rsi\n" +
			       arch_prctl(ARCH_GET_FS) +
			       "\tpopq %rax\n"
			       "\ttestq %rax, %rax\n"
			       "\tjne .Lctrace_early_restore\n"
			       "\tleaq .Lctrace_early_counters(%rip), %rsi\n"
			       "\tmovq " COUNTERS "@gottpoff(%rip), %rax\n"
			       "\tsubq %rax, %rsi\n" +
			       arch_prctl(ARCH_SET_FS) +
			       ".Lctrace_early_restore:\n"
			       "\tpopq %r11\n\tpopq %rdi\n\tpopq %rsi\n\tpopq %rcx\n\tpopq %rax\n"
			       ".Lctrace_early_return:\n");
}

unsigned counter_length_of(rtx_insn *insn)
{
	rtx pattern = PATTERN(insn);

	if (GET_CODE(pattern) == USE || GET_CODE(pattern) == CLOBBER)
		return 0;
	if (GET_CODE(pattern) == PARALLEL && GET_CODE(XVECEXP(pattern, 0, 0)) == ASM_INPUT)
		pattern = XVECEXP(pattern, 0, 0);
	if (GET_CODE(pattern) == ASM_INPUT)
		return length_of_text(XSTR(pattern, 0));
	if (rtx operands = extract_asm_operands(pattern))
		return length_of_text(ASM_OPERANDS_TEMPLATE(operands));
	return recog_memoized(insn) < 0 ? 1 : length_of_pattern(INSN_CODE(insn));
}

unsigned counter_added_at_entry()
{
	return (flag_cf_protection & CF_BRANCH) && !flag_manual_endbr &&
	       !lookup_attribute("nocf_check", TYPE_ATTRIBUTES(TREE_TYPE(cfun->decl))) &&
	       !cgraph_node::get(cfun->decl)->only_called_directly_p();
}

unsigned counter_added_before(rtx_insn *insn)
{
	rtx_insn *previous = prev_nonnote_nondebug_insn(insn);

	return (flag_cf_protection & CF_BRANCH) && previous &&
	       (LABEL_P(previous) ? LABEL_PRESERVE_P(previous)
				  : find_reg_note(previous, REG_SETJMP, NULL_RTX) != NULL_RTX);
}

free_registers counter_free_registers(bitmap live)
{
	free_registers free = { !bitmap_bit_p(live, FLAGS_REG), INVALID_REGNUM };

	if (X86_SAVES_EVERY_REGISTER(cfun))
		return free;
	/* Not %rax, which is where the flags are kept. */
	for (unsigned regno : { CX_REG, DX_REG, R8_REG, R9_REG, R10_REG, R11_REG }) {
		if (bitmap_bit_p(live, regno) || fixed_regs[regno] ||
		    !crtl->abi->clobbers_full_reg_p(regno))
			continue;
		free.scratch = regno;
		/* A register that the function uses anyway costs its callers nothing. */
		if (df_regs_ever_live_p(regno))
			break;
	}
	return free;
}

unsigned counter_addition_cost(free_registers free)
{
	return (free.flags ? 0 : 2) + (flag_shlib && free.scratch == INVALID_REGNUM);
}

rtx counter_addition(unsigned length, free_registers free)
{
	bool borrows = flag_shlib && free.scratch == INVALID_REGNUM;
	std::string text = addition_text(length, borrows ? R11_REG : free.scratch);
	std::vector<rtx> clobbered;

	if (borrows)
		text = borrowing(R11_REG, free.flags ? FIRST_SPARE : SECOND_SPARE, text);
	else if (flag_shlib)
		clobbered.push_back(gen_rtx_REG(DImode, free.scratch));
	if (free.flags)
		clobbered.push_back(gen_rtx_REG(CCmode, FLAGS_REG));
	else
		text = keeping_flags(text);
	if (borrows && !free.flags &&
	    cfun->machine->frame.red_zone_size > RED_ZONE_SIZE - 2 * UNITS_PER_WORD)
		text = "leaq -8(%%rsp), %%rsp\n\t" + text + "\n\tleaq 8(%%rsp), %%rsp";
	return clobbering_asm(text, clobbered);
}

rtx counter_early_setup()
{
	return clobbering_asm("call " EARLY_SETUP, { gen_rtx_REG(CCmode, FLAGS_REG) });
}

void counter_write_definitions(bool with_early_setup)
{
	size_t bytes = CTRACE_COUNTERS * sizeof(uint64_t);

	fputs("\t.att_syntax\n\t.pushsection .tbss." COUNTERS ",\"awTG\",@nobits," COUNTERS
	      ",comdat\n",
	      asm_out_file);
	write_hidden(COUNTERS, "object");
	write_hidden(ANCHOR, "object");
	fprintf(asm_out_file,
		"\t.balign 8\n" COUNTERS ":\n\t.zero %zu\n\t.size " COUNTERS ", %zu\n"
		"\t.set " ANCHOR ", " COUNTERS " - %d\n",
		bytes, bytes, ANCHOR_DISTANCE);
	write_function(CTRACE_COUNTER_OFFSET_SYMBOL, COUNTERS,
		       "\tmovq " COUNTERS "@gottpoff(%rip), %rax\n");
	if (with_early_setup)
		write_early_setup();
	fprintf(asm_out_file, "\t.popsection\n%s",
		ix86_asm_dialect == ASM_INTEL ? "\t.intel_syntax noprefix\n" : "");
}
