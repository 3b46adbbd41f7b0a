/*
 * The most common cases of counting_path.h: a counted call's tail call, a repeated callback, an
 * arc that has its second slot, and the return of a counted library call.
 */
#include "runtime/calls/tail_calls.h"
#include "runtime/hooks/hook_macros_x86_64.h"

#define FROM_BLOCK(name, field)                                                                    \
	CONSTANT(name, (long)offsetof(struct counter_memory, field) -                              \
			       (long)offsetof(struct counter_memory, block))

__attribute__((used)) static void define_constants(void)
{
	FROM_BLOCK(slots, slots);
	CONSTANT(counters, CTRACE_COUNTERS_AT);
	AT(thread_mask, wipe_on_fork, thread_mask);
	FROM_BLOCK(callback_probe, callback.probe);
	FROM_BLOCK(callback_origin, callback.origin);
	FROM_BLOCK(callback_counter, callback.counter);
	CONSTANT(short_hook_work, SHORT_HOOK_WORK);
	FROM_BLOCK(tail_words, tail_words);
	FROM_BLOCK(highest_frame, trail.highest_frame);
	FROM_BLOCK(work, trail.work);
	FROM_BLOCK(frame, trail.frame);
	FROM_BLOCK(place, trail.place);
	FROM_BLOCK(tail, trail.tail);
	CONSTANT(key_factor, TAIL_KEY_FACTOR);
	CONSTANT(body_key_factor, offsetof(struct ctrace_body, key_factor));
	CONSTANT(body_flags, offsetof(struct ctrace_body, flags));
	CONSTANT(jumps, CTRACE_BODY_JUMPS);
	AT(has_fibers, process_state, has_fibers);
}

// clang-format off
__asm__(".pushsection .text\n"
	/* Above the probe's address lie `pushed` bytes, the target if there is one, and the frame. */
	".macro tail_hook name, otherwise, pushed\n"
	"	.globl \\name; .hidden \\name; .type \\name, @function; .balign 64\n"
	"\\name:	.cfi_startproc\n"
	"	mov %rax, -8(%rsp)\n"
	"	mov %rcx, -16(%rsp)\n"
	"	mov %rdx, -24(%rsp)\n"
	"	mov probes_block@gottpoff(%rip), %rax\n"
	"	mov %fs:(%rax), %rax\n"
	"	test %rax, wipe_on_fork + .Lthread_mask(%rip)\n"
	"	jz 8f\n"
	".if \\pushed\n"
	"	imul $9, 8(%rsp), %rcx\n"
	"	add 16(%rsp), %rcx\n"
	"	imul $.Lkey_factor, %rcx, %rcx\n"
	".else\n"
	"	imul $.Lkey_factor, 8(%rsp), %rcx\n"
	".endif\n"
	"	add (%rsp), %rcx\n"
	"	movzwl %cx, %edx\n"
	"	xor .Lslots(%rax, %rdx, 8), %rcx\n"
	"	mov (%rax), %rdx\n"
	"	cmp (%rdx), %rcx\n"
	"	jae 8f\n"
	"	lea 8 + \\pushed(%rsp), %rdx\n"
	"	cmp .Lhighest_frame(%rax), %rdx\n"
	"	ja 8f\n"
	"	mov %rdx, .Lframe(%rax)\n"
	"	mov %rcx, .Lplace(%rax)\n"
	"	mov .Ltail_words(%rax, %rcx, 8), %rcx\n"
	"	mov %rcx, .Ltail(%rax)\n"
	/* Again, for the reason in return_routine.h. */
	"	cmp .Lhighest_frame(%rax), %rdx\n"
	"	ja 8f\n"
	"	incq .Lwork(%rax)\n"
	"	mov -8(%rsp), %rax\n"
	"	mov -16(%rsp), %rcx\n"
	"	mov -24(%rsp), %rdx\n"
	"	ret\n"
	"8:	mov -8(%rsp), %rax\n"
	"	mov -16(%rsp), %rcx\n"
	"	mov -24(%rsp), %rdx\n"
	"	jmp \\otherwise\n"
	"	.cfi_endproc; .size \\name, . - \\name\n"
	".endm\n"

	/* The last event was this callback's return, from this frame, so its caller is the same. */
	"	.globl slot_enter; .hidden slot_enter; .type slot_enter, @function\n"
	"	.balign 64\n"
	"slot_enter: .cfi_startproc\n"
	"	mov %rax, -8(%rsp)\n"
	"	mov %rcx, -16(%rsp)\n"
	"	mov %rdx, -24(%rsp)\n"
	"	mov probes_block@gottpoff(%rip), %rax\n"
	"	mov %fs:(%rax), %rax\n"
	"	test %rax, wipe_on_fork + .Lthread_mask(%rip)\n"
	"	jz 9f\n"
	"	mov 8(%rsp), %rcx\n"
	"	cmp .Lplace(%rax), %rcx\n"
	"	jne 8f\n"
	"	cmp .Lcallback_origin(%rax), %rcx\n"
	"	jne 8f\n"
	"	lea 8(%rsp), %rcx\n"
	"	cmp .Lframe(%rax), %rcx\n"
	"	jne 8f\n"
	/* The counter is read first: a signal handler that changes it also clears the probe. */
	"	mov .Lcallback_counter(%rax), %rcx\n"
	"	mov (%rsp), %rdx\n"
	"	cmp .Lcallback_probe(%rax), %rdx\n"
	"	jne 8f\n"
	"	mov (%rax), %rdx\n"
	"	cmp (%rdx), %rcx\n"
	"	jae 8f\n"
	"	incq .Lcounters(%rdx, %rcx, 8)\n"
	"	addq $.Lshort_hook_work, .Lwork(%rax)\n"
	"	mov %rcx, .Lplace(%rax)\n"
	"	mov -8(%rsp), %rax\n"
	"	mov -16(%rsp), %rcx\n"
	"	mov -24(%rsp), %rdx\n"
	"	ret\n"
	/* The probe's own work, with second_slot(). The descriptor's offset ends the nop. */
	"8:	mov (%rsp), %rdx\n"
	"	movslq 3(%rdx), %rcx\n"
	"	movslq 7 + .Lbody_key_factor(%rdx, %rcx), %rcx\n"
	"	imul 8(%rsp), %rcx\n"
	"	add .Ltail(%rax), %rcx\n"
	"	mov %ecx, %edx\n"
	"	shr $16, %edx\n"
	"	xor .Lslots(%rax, %rdx, 8), %rcx\n"
	"	mov (%rax), %rdx\n"
	"	cmp (%rdx), %rcx\n"
	"	jae 9f\n"
	"	incq .Lcounters(%rdx, %rcx, 8)\n"
	"	addq $.Lshort_hook_work, .Lwork(%rax)\n"
	"	lea 8(%rsp), %rdx\n"
	"	mov %rdx, .Lframe(%rax)\n"
	"	mov %rcx, .Lplace(%rax)\n"
	"	movq $0, .Ltail(%rax)\n"
	"	mov (%rsp), %rdx\n"
	"	movslq 3(%rdx), %rcx\n"
	"	testb $.Ljumps, 7 + .Lbody_flags(%rdx, %rcx)\n"
	"	jz 7f\n"
	"	mov 8(%rsp), %rcx\n"
	"	mov %rcx, .Ltail(%rax)\n"
	"7:\n"
	"	mov -8(%rsp), %rax\n"
	"	mov -16(%rsp), %rcx\n"
	"	mov -24(%rsp), %rdx\n"
	"	ret\n"
	"9:	mov -8(%rsp), %rax\n"
	"	mov -16(%rsp), %rcx\n"
	"	mov -24(%rsp), %rdx\n"
	"	jmp counting_enter\n"
	"	.cfi_endproc; .size slot_enter, . - slot_enter\n"

	/* As count_returned(). The hook's return address lies where the library call's did. */
	"	.globl slot_returned; .hidden slot_returned; .type slot_returned, @function\n"
	"	.balign 64\n"
	"slot_returned: .cfi_startproc\n"
	"	mov %rax, -8(%rsp)\n"
	"	mov %rcx, -16(%rsp)\n"
	"	mov probes_block@gottpoff(%rip), %rax\n"
	"	mov %fs:(%rax), %rax\n"
	"	test %rax, wipe_on_fork + .Lthread_mask(%rip)\n"
	"	jz 8f\n"
	"	mov (%rax), %rcx\n"
	"	mov (%rcx), %rcx\n"
	"	cmp %rcx, .Lplace(%rax)\n" /* the limit is 0, or above every counter */
	"	jae 8f\n"
	"	cmp %rsp, .Lframe(%rax)\n"
	"	jne 8f\n"
	"	cmp .Lhighest_frame(%rax), %rsp\n"
	"	jae 8f\n"
	"	cmpb $0, process + .Lhas_fibers(%rip)\n"
	"	jne 8f\n"
	"	mov .Ltail(%rax), %rcx\n"
	"	test %rcx, %rcx\n"
	"	jle 8f\n"
	"	mov %rcx, .Lplace(%rax)\n"
	"	movq $0, .Ltail(%rax)\n"
	"	incq .Lwork(%rax)\n"
	"	mov -8(%rsp), %rax\n"
	"	mov -16(%rsp), %rcx\n"
	"	ret\n"
	"8:	mov -8(%rsp), %rax\n"
	"	mov -16(%rsp), %rcx\n"
	"	jmp counting_returned\n"
	"	.cfi_endproc; .size slot_returned, . - slot_returned\n"

	"tail_hook slot_tail, counting_tail, 0\n"
	"tail_hook slot_tail_indirect, counting_tail_indirect, 8\n"
	/* From slot_enter() to here, timer samples go to the cost of counting. */
	"	.globl slot_hooks_end; .hidden slot_hooks_end\n"
	"slot_hooks_end:\n"
	".popsection\n");
// clang-format on
