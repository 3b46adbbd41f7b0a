#include "runtime/summary_hooks.h"

#include <sys/rseq.h>

#define AT(name, type, field) [name] "i"(offsetof(struct type, field))

/* One statement may have 30 operands, so the offsets become the assembler's own constants. */
__attribute__((used)) static void define_offsets(void)
{
	__asm__(".set .Lposition, %c[position]\n"
		".set .Lbyte_limit, %c[byte_limit]\n"
		".set .Ldepth_limit, %c[depth_limit]\n"
		".set .Lcalls, %c[calls]\n"
		".set .Lgeneration, %c[generation]\n"
		".set .Lpaths, %c[paths]\n"
		".set .Lmemos, %c[memos]\n"
		".set .Lcounters, %c[counters]\n"
		".set .Lcounted, %c[counted]\n"
		".set .Lrunning_path, %c[running_path]\n"
		".set .Linstructions, %c[instructions]\n"
		".set .Lrseq_offset, %c[rseq_offset]\n"
		".set .Lrseq_cs, %c[rseq_cs]\n"
		".set .Lsignature, %c[signature]\n"
		".set .Lhash_factor, %c[hash_factor]\n"
		".set .Lmemo_bits, %c[memo_bits]\n"
		:
		: AT(position, recorder, position), AT(byte_limit, recorder, byte_limit),
		  AT(depth_limit, recorder, depth_limit), AT(calls, recorder, calls),
		  AT(generation, recorder, generation), AT(paths, recorder, summary.paths),
		  AT(memos, recorder, summary.memos),
		  AT(counters, recorder, instructions.of[0].offset),
		  AT(counted, recorder, instructions.of[0].sum),
		  AT(running_path, summary_header, running_path),
		  AT(instructions, summary_path, instructions),
		  AT(rseq_offset, process, rseq_offset),
		  AT(rseq_cs, rseq, rseq_cs), [signature] "i"(RSEQ_SIG),
		  [hash_factor] "i"(MEMO_HASH_FACTOR), [memo_bits] "i"(SUMMARY_MEMO_BITS));
}

_Static_assert(POSITION_DEPTH_SHIFT == 40 && CALL_PATH_SHIFT == 40,
	       "the assembly spells these out");
_Static_assert(sizeof(struct open_call) == 40 && sizeof(struct summary_memo) == 64 &&
		       sizeof(struct summary_path) == 64 && !offsetof(struct unforked, generation),
	       "the assembly spells these out");

// clang-format off
__asm__(".pushsection .text\n"
	/* struct open_call and struct summary_memo */
	".set .Lframe, 0; .set .Lsite, 8; .set .Lreturn, 16; .set .Ltail, 24; .set .Lflags, 32\n"
	".set .Lcall, 40\n"
	".set .Lm_probe, 0; .set .Lm_return, 8; .set .Lm_tail, 16; .set .Lm_distance, 24\n"
	".set .Lm_key, 32; .set .Lm_path, 36; .set .Lm_site, 40; .set .Lm_flags, 48\n"
	".set .Lm_counter, 56\n"

	".macro each instruction, adjustment, registers:vararg\n"
	".irp register, \\registers\n"
	"	\\instruction %\\register\n"
	"	.cfi_adjust_cfa_offset \\adjustment\n"
	".endr\n"
	".endm\n"

	/* Leaves the recorder in %rdi. Local label 8 is the way out, with nothing done. */
	".macro begin name, registers:vararg\n"
	"	.globl \\name; .hidden \\name; .type \\name, @function; .balign 32\n"
	"\\name:	.cfi_startproc\n"
	"	each push, 8, \\registers\n"
	"	mov current_recorder@gottpoff(%rip), %rdi\n"
	"	mov %fs:(%rdi), %rdi\n"
	"	test %rdi, %rdi\n"
	"	jz 8f\n"
	".endm\n"

	".macro finish name, otherwise, registers:vararg\n"
	"	.cfi_remember_state\n"
	"	each pop, -8, \\registers\n"
	"	ret\n"
	"	.cfi_restore_state\n"
	"	.long .Lsignature\n"
	"8:	each pop, -8, \\registers\n"
	"	jmp \\otherwise\n"
	"	.cfi_endproc; .size \\name, . - \\name\n"
	".endm\n"

	".macro check_ready\n"
	"	mov unforked(%rip), %rax\n"
	"	cmp %rax, .Lgeneration(%rdi)\n"
	"	jne 8f\n"
	"	cmpl $0, .Lbyte_limit(%rdi)\n"
	"	je 8f\n"
	".endm\n"

	/* From here to label 2, a signal goes to label 8 first. */
	".macro restartable\n"
	"	.pushsection .data.rel.ro, \"aw\"; .balign 32\n"
	"3:	.quad 0, 1f, 2f - 1f, 8f\n"
	"	.popsection\n"
	"	mov process + .Lrseq_offset(%rip), %rdx\n"
	"	lea 3b(%rip), %rax\n"
	"	mov %rax, %fs:.Lrseq_cs(%rdx)\n"
	"1:	check_ready\n"
	".endm\n"

	/* The depth goes to %eax, and the innermost call to %rdx. */
	".macro find_top\n"
	"	mov .Lposition(%rdi), %rax\n"
	"	shr $40, %rax\n"
	"	lea (%rax, %rax, 4), %rdx\n"
	"	shl $3, %rdx\n"
	"	add .Lcalls(%rdi), %rdx\n"
	".endm\n"

	/* As instructions_take() does, for the running path. */
	".macro charge_instructions\n"
	"	check_ready\n"
	"	mov .Lcounted(%rdi), %rax\n"
	"	mov .Lcounters(%rdi), %rdx\n"
	"	test %rdx, %rdx\n"
	"	jz 8f\n"
	"	mov %fs:(%rdx), %rsi\n"
	"	add %fs:8(%rdx), %rsi\n"
	"	add %fs:16(%rdx), %rsi\n"
	"	add %fs:24(%rdx), %rsi\n"
	"	cmpxchg %rsi, .Lcounted(%rdi)\n"
	"	jne 8f\n"
	"	sub %rax, %rsi\n"
	"	find_top\n"
	"	mov .Lflags + 4(%rdx), %eax\n"
	"	shr $8, %eax\n"
	"	shl $6, %eax\n"
	"	add .Lpaths(%rdi), %rax\n"
	"	add %rsi, .Linstructions(%rax)\n"
	".endm\n"

	/* The probe's address is at 40(%rsp), and the frame is 48(%rsp). */
	".macro enter_call name, first\n"
	"	begin \\name, rax, rcx, rdx, rsi, rdi\n"
	"	\\first\n"
	"	restartable\n"
	"	find_top\n"
	"	cmp .Ldepth_limit(%rdi), %eax\n"
	"	jae 8f\n"
	"	mov 40(%rsp), %rsi\n"
	"	mov 48(%rsp), %rcx\n"
	"	mov .Lflags + 4(%rdx), %eax\n"
	"	shl $4, %eax\n"
	"	lea (%rsi, %rcx, 2), %esi\n"
	"	xor %esi, %eax\n"
	"	imul $.Lhash_factor, %eax, %eax\n"
	"	shr $32 - .Lmemo_bits, %eax\n"
	"	shl $6, %eax\n"
	"	add .Lmemos(%rdi), %rax\n"
	"	mov %rcx, .Lcall + .Lreturn(%rdx)\n"
	"	xor .Lm_return(%rax), %rcx\n"
	"	mov 40(%rsp), %rsi\n"
	"	xor .Lm_probe(%rax), %rsi\n"
	"	or %rsi, %rcx\n"
	"	mov .Lflags + 4(%rdx), %esi\n"
	"	xor .Lm_key(%rax), %esi\n"
	"	or %rsi, %rcx\n"
	"	mov .Ltail(%rdx), %rsi\n"
	"	xor .Lm_tail(%rax), %rsi\n"
	"	or %rsi, %rcx\n"
	"	jnz 8f\n"
	"	mov %rcx, .Lcall + .Ltail(%rdx)\n"
	"	lea 48(%rsp), %rsi\n"
	"	mov .Lframe(%rdx), %rcx\n"
	"	sub %rsi, %rcx\n"
	"	cmp .Lm_distance(%rax), %rcx\n"
	"	jne 8f\n"
	/* A longer tail chain may hold this function already. */
	"	cmp .Lframe - .Lcall(%rdx), %rsi\n"
	"	je 8f\n"
	"	mov %rsi, .Lcall + .Lframe(%rdx)\n"
	"	mov .Lm_site(%rax), %rsi\n"
	"	mov %rsi, .Lcall + .Lsite(%rdx)\n"
	"	mov .Lflags(%rdx), %esi\n"
	"	and $0xffff0000, %esi\n"
	"	add .Lm_flags(%rax), %rsi\n"
	"	mov %rsi, .Lcall + .Lflags(%rdx)\n"
	"	mov .Lm_path(%rax), %esi\n"
	"	mov .Lm_counter(%rax), %rcx\n"
	"	mov .Lpaths(%rdi), %rdx\n"
	"	movabs $1 << 40, %rax\n"
	"	add %rax, .Lposition(%rdi)\n"
	"2:	mov %esi, .Lrunning_path(%rdx)\n"
	"	incq (%rcx)\n"
	"	finish \\name, summary_enter, rdi, rsi, rdx, rcx, rax\n"
	".endm\n"

	/* The frame is 40(%rsp). */
	".macro leave_frame name, first\n"
	"	begin \\name, rax, rdx, rsi, rdi\n"
	"	\\first\n"
	"	restartable\n"
	"	find_top\n"
	"	lea 40(%rsp), %rsi\n"
	"	cmp .Lframe(%rdx), %rsi\n"
	"	jne 8f\n"
	"	xor %eax, %eax\n"
	"4:	sub $.Lcall, %rdx\n"
	"	inc %eax\n"
	"	cmp .Lframe(%rdx), %rsi\n"
	"	je 4b\n"
	"	mov .Lflags + 4(%rdx), %esi\n"
	"	shr $8, %esi\n"
	"	mov .Lpaths(%rdi), %rdx\n"
	"	shl $40, %rax\n"
	"	sub %rax, .Lposition(%rdi)\n"
	"2:	mov %esi, .Lrunning_path(%rdx)\n"
	"	finish \\name, summary_leave, rdi, rsi, rdx, rax\n"
	".endm\n"

	"enter_call memo_enter\n"
	"enter_call memo_enter_counting, charge_instructions\n"
	"leave_frame memo_leave\n"
	"leave_frame memo_leave_counting, charge_instructions\n"

	/* As direct_returned() does. */
	"begin memo_returned, rax, rdx, rdi\n"
	"	find_top\n"
	"	mov .Lframe(%rdx), %rax\n"
	"	lea 32(%rsp), %rdx\n"
	"	sub %rdx, %rax\n"
	"	cmp $4096, %rax\n"
	"	jae 8f\n"
	"finish memo_returned, quick_returned, rdi, rdx, rax\n"
	".popsection\n");
// clang-format on
