/* A summary reads no clock. Its hooks only move between known contexts (context_cache.h). */
#include "runtime/calls/context_cache.h"
#include "runtime/hooks/hook_macros_x86_64.h"

/* For the assembler. */
__attribute__((used)) static void define_constants(void)
{
	DEFINE_HOOK_CONSTANTS();
	AT(byte_limit, recorder, byte_limit);
	AT(tail_target, recorder, tail_target);
	AT(paths, recorder, summary.paths);
	AT(present, recorder, contexts.present);
	AT(last_entered, recorder, contexts.last_entered);
	AT(generation, recorder, contexts.generation);
	AT(table, recorder, contexts.table);
	AT(counters, recorder, instructions.of[0].offset);
	AT(counted, recorder, instructions.of[0].sum);
	AT(probe, context, probe);
	AT(return_address, context, return_address);
	AT(frame, context, frame);
	AT(from, context, from);
	AT(next_in_bucket, context, next_in_bucket);
	AT(follower, context, follower);
	AT(after_return, context, after_return);
	AT(counter, context, counter);
	AT(path, context, path);
	AT(path_after_return, context, path_after_return);
	AT(tail, context_table, calls[0].innermost.tail);
	AT(buckets, context_table, buckets);
	AT(running_path, summary_header, running_path);
	AT(instructions, summary_path, instructions);
	CONSTANT(hash_factor, CONTEXT_HASH_FACTOR);
	CONSTANT(bucket_bits, CONTEXT_BUCKET_BITS);
}

_Static_assert(sizeof(struct summary_path) == 64, "the assembly spells this out");

// clang-format off
__asm__(".pushsection .text\n"
	HOOK_MACROS

	".macro check_ready\n"
	"	check_generation %rdx\n"
	"	cmpl $0, .Lbyte_limit(%rdx)\n"
	"	je 8f\n"
	".endm\n"

	/* The context goes to %rcx. */
	".macro restartable\n"
	"	begin_sequence 8f\n"
	"	mov .Lpresent(%rdx), %rcx\n"
	"	test %rcx, %rcx\n"
	"	jz 8f\n"
	"	check_ready\n"
	".endm\n"

	/* As instructions_take() does, for the running path. */
	".macro charge_instructions\n"
	"	check_ready\n"
	"	mov .Lcounters(%rdx), %rax\n"
	"	test %rax, %rax\n"
	"	jz 8f\n"
	"	pushq .Lcounted(%rdx); .cfi_adjust_cfa_offset 8\n"
	"	mov %fs:(%rax), %rcx\n"
	"	add %fs:8(%rax), %rcx\n"
	"	add %fs:16(%rax), %rcx\n"
	"	add %fs:24(%rax), %rcx\n"
	"	each pop, -8, rax\n"
	"	cmpxchg %rcx, .Lcounted(%rdx)\n"
	"	jne 8f\n"
	"	sub %rax, %rcx\n"
	"	mov .Lpaths(%rdx), %rax\n"
	"	mov .Lrunning_path(%rax), %eax\n"
	"	shl $6, %eax\n"
	"	add .Lpaths(%rdx), %rax\n"
	"	add %rcx, .Linstructions(%rax)\n"
	".endm\n"

	/* Whether %rcx steps to %rax by the key in %rdi, with the frame that far up the stack. */
	".macro compare_context frame, otherwise\n"
	"	cmp .Lprobe(%rax), %rdi\n"
	"	jne \\otherwise\n"
	"	cmp .Lfrom(%rax), %ecx\n"
	"	jne \\otherwise\n"
	"	mov \\frame(%rsp), %rsi\n"
	"	cmp .Lreturn_address(%rax), %rsi\n"
	"	jne \\otherwise\n"
	"	lea \\frame(%rsp), %rsi\n"
	"	cmp .Lframe(%rax), %rsi\n"
	"	jne \\otherwise\n"
	".endm\n"

	".macro step_to_follower frame\n"
	"5:	restartable\n"
	"	mov .Llast_entered(%rdx), %rax\n"
	"	mov .Lfollower(%rax), %rax\n"
	"	compare_context \\frame, 6f\n"
	"	mov %rax, .Llast_entered(%rdx)\n"
	".endm\n"

	/* Only corrects the guess, which is then checked again, so a signal may interrupt this. */
	".macro find_follower frame\n"
	"6:	mov \\frame(%rsp), %eax\n"
	"	lea \\frame(%rsp), %rsi\n"
	"	lea (%rdi, %rax, 2), %eax\n"
	"	lea (%rax, %rsi, 4), %eax\n"
	"	lea (%rax, %rcx, 8), %eax\n"
	"	imul $.Lhash_factor, %eax, %eax\n"
	"	shr $32 - .Lbucket_bits, %eax\n"
	"	mov .Ltable(%rdx), %rsi\n"
	"	mov .Lbuckets(%rsi, %rax, 4), %eax\n"
	"7:	test %eax, %eax\n"
	"	jz 8f\n"
	"	add .Ltable(%rdx), %rax\n"
	"	compare_context \\frame, 9f\n"
	"	mov .Llast_entered(%rdx), %rsi\n"
	"	mov %rax, .Lfollower(%rsi)\n"
	"	jmp 5b\n"
	"9:	mov .Lnext_in_bucket(%rax), %eax\n"
	"	jmp 7b\n"
	".endm\n"

	".macro enter_call name, first\n"
	"	begin \\name, %rdx, rax, rcx, rdx, rsi, rdi\n"
	"	\\first\n"
	"	mov 40(%rsp), %rdi\n"
	"	step_to_follower 48\n"
	"	mov .Lcounter(%rax), %rcx\n"
	"	mov .Lpath(%rax), %esi\n"
	"	mov .Lpaths(%rdx), %rdi\n"
	"	mov %rax, .Lpresent(%rdx)\n"
	"2:	mov %esi, .Lrunning_path(%rdi)\n"
	"	incq (%rcx)\n"
	"	return rdi, rsi, rdx, rcx, rax\n"
	"	find_follower 48\n"
	"	end \\name, activating_enter, rdi, rsi, rdx, rcx, rax\n"
	".endm\n"

	/* A tail call's key is machine_descriptor(). An indirect one has pushed its target. */
	".macro tail_call name, otherwise, pushed\n"
	"	begin \\name, %rdx, rax, rcx, rdx, rsi, rdi\n"
	"	mov 40(%rsp), %rdi\n"
	"	movslq 3(%rdi), %rax\n"
	"	lea 7(%rdi, %rax), %rdi\n"
	"	step_to_follower 48+\\pushed\n"
	".if \\pushed\n"
	"	mov 48(%rsp), %rsi\n"
	"	mov %rsi, .Ltail_target(%rdx)\n"
	".endif\n"
	"	mov %rax, .Lpresent(%rdx)\n"
	"2:	return rdi, rsi, rdx, rcx, rax\n"
	"	find_follower 48+\\pushed\n"
	"	end \\name, \\otherwise, rdi, rsi, rdx, rcx, rax\n"
	".endm\n"

	/* If the innermost call's frame is that far up the stack. */
	".macro leave_context frame\n"
	"	lea \\frame(%rsp), %rax\n"
	"	cmp .Lframe(%rcx), %rax\n"
	"	jne 8f\n"
	"	mov .Lpath_after_return(%rcx), %eax\n"
	"	mov .Lafter_return(%rcx), %rcx\n"
	"	mov %rcx, .Lpresent(%rdx)\n"
	"2:	mov .Lpaths(%rdx), %rcx\n"
	"	mov %eax, .Lrunning_path(%rcx)\n"
	".endm\n"

	".macro leave_frame name, first\n"
	"	begin \\name, %rdx, rax, rcx, rdx\n"
	"	\\first\n"
	"	restartable\n"
	"	leave_context 32\n"
	"	return rdx, rcx, rax\n"
	"	end \\name, summary_leave, rdx, rcx, rax\n"
	".endm\n"

	".macro come_back name, otherwise, first\n"
	"	begin \\name, %rdx, rax, rcx, rdx\n"
	"	\\first\n"
	"5:	mov .Lpresent(%rdx), %rcx\n"
	"	test %rcx, %rcx\n"
	"	jz 8f\n"
	"	mov .Lframe(%rcx), %rax\n"
	"	compare_near %rax, 32\n"
	"	jae 6f\n"
	"	return rdx, rcx, rax\n"
	/* The unprobed end of a tail chain may have returned just now. */
	"6:	restartable\n"
	"	cmpq $0, .Ltail(%rcx)\n"
	"	je 8f\n"
	"	leave_context 24\n"
	"	jmp 5b\n"
	"	end \\name, \\otherwise, rdx, rcx, rax\n"
	".endm\n"

	"enter_call context_enter\n"
	"enter_call counting_enter, charge_instructions\n"
	"leave_frame context_leave\n"
	"leave_frame counting_leave, charge_instructions\n"
	"come_back context_returned, array_returned\n"
	"come_back counting_returned, fast_path_returned, charge_instructions\n"
	"tail_call context_tail, activating_tail, 0\n"
	"tail_call context_tail_indirect, activating_tail_indirect, 8\n"
	".popsection\n");
// clang-format on
