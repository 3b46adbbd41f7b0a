/*
 * The handler saves its frames, and returns from the signal with all others masked. The interrupted
 * code runs to its end, over those frames. There it finds that a handler waits, and switches to
 * that one, which puts its frames back.
 */
#include "runtime/machine/finishing_x86_64.h"

#include <signal.h>

#include "runtime/machine/machine.h"

#define SIGNAL_STACK_DISARMS (1U << 31) /* the kernel's SS_AUTODISARM */

enum {
	BELOW_CALLER_BYTES = 512, /* what machine_finish() uses before it changes stacks */
	MAX_CONTEXT_BYTES = 1024, /* from a signal's frame up to its vector registers */
};

/* The mark is the stack pointer of a handler that waits, or 0. The next word says who has it. */
__asm__("	.pushsection .text\n"
	"	.macro save_registers\n"
	"	.irp name, rbp, rbx, r12, r13, r14, r15\n"
	"	push %\\name\n"
	"	.cfi_adjust_cfa_offset 8\n"
	"	.cfi_rel_offset %\\name, 0\n"
	"	.endr\n"
	"	.endm\n"
	"	.macro restore_registers\n"
	"	.irp name, r15, r14, r13, r12, rbx, rbp\n"
	"	pop %\\name\n"
	"	.cfi_adjust_cfa_offset -8\n"
	"	.cfi_restore %\\name\n"
	"	.endr\n"
	"	.endm\n"

	"	.globl machine_run_finishably\n"
	"	.hidden machine_run_finishably\n"
	"	.type machine_run_finishably, @function\n"
	"machine_run_finishably:\n"
	"	.cfi_startproc\n"
	"	save_registers\n"
	"	sub $24, %rsp\n"
	"	.cfi_adjust_cfa_offset 24\n"
	"	mov %rdx, 8(%rsp)\n"
	"	movq $0, (%rsp)\n"
	"	mov %rsp, (%rdx)\n"
	"	call *%rsi\n"
	"finishably_done:\n"
	/* In this order, so that no handler begins to wait after the test. */
	"	mov 8(%rsp), %rdx\n"
	"	movq $0, (%rdx)\n"
	"	cmpq $0, (%rsp)\n"
	"	jne 1f\n"
	"	.cfi_remember_state\n"
	"	add $24, %rsp\n"
	"	.cfi_adjust_cfa_offset -24\n"
	"	restore_registers\n"
	"	ret\n"
	"	.cfi_restore_state\n"
	"1:	mov (%rsp), %rsp\n"
	"	.cfi_adjust_cfa_offset -24\n"
	"	restore_registers\n"
	"	ret\n"
	"	.cfi_endproc\n"
	"	.size machine_run_finishably, .-machine_run_finishably\n"

	"	.type resume_and_wait, @function\n"
	"resume_and_wait:\n"
	"	.cfi_startproc\n"
	"	save_registers\n"
	"	mov %rsp, (%rsi)\n"
	"	mov %rdi, %rsp\n"
	"	mov $15, %eax\n" /* rt_sigreturn */
	"	syscall\n"
	"	.cfi_endproc\n"
	"	.size resume_and_wait, .-resume_and_wait\n"
	"	.popsection\n");

__attribute__((visibility("hidden"))) void resume_and_wait(ucontext_t *context, uintptr_t *mark);
extern const char finishably_done[] __attribute__((visibility("hidden")));

struct finishing {
	uintptr_t *mark;
	ucontext_t *context;
	uintptr_t low; /* of the handlers' frames on the code's stack; or the code's own pointer */
	char *copy;
};

bool machine_can_finish(void)
{
	uintptr_t shadow_stack = 0;

	/* Without a shadow stack it does nothing. */
	__asm__ volatile("rdsspq %0" : "+r"(shadow_stack));
	return !shadow_stack;
}

static ucontext_t *context_of(uintptr_t frame)
{
	return (ucontext_t *)(frame + sizeof(uintptr_t));
}

static bool is_below(uintptr_t address, const uintptr_t *mark)
{
	return (uintptr_t)mark - address < MACHINE_FINISHING_BYTES - BELOW_CALLER_BYTES;
}

/* A frame that an earlier signal has left behind passes too, unless its handler has finished. */
static bool is_signal_frame(uintptr_t frame, uintptr_t signal_return, const uintptr_t *mark)
{
	const mcontext_t *registers = &context_of(frame)->uc_mcontext;

	return (uintptr_t)(registers + 1) < (uintptr_t)mark &&
	       *(const uintptr_t *)frame == signal_return &&
	       (uintptr_t)registers->fpregs - frame < MAX_CONTEXT_BYTES &&
	       is_below(registers->gregs[REG_RSP], mark) &&
	       registers->gregs[REG_RIP] != (greg_t)finishably_done;
}

static void copy_words(volatile uintptr_t *to, const uintptr_t *from, size_t bytes)
{
	for (size_t i = 0; i < bytes / sizeof *to; i++)
		to[i] = from[i];
}

static void finish_aside(void *argument)
{
	const struct finishing it = *(const struct finishing *)argument;
	greg_t *registers = it.context->uc_mcontext.gregs;
	uint64_t *mask = (uint64_t *)&it.context->uc_sigmask;
	uint64_t interrupted_mask = *mask;
	int stack_flags = it.context->uc_stack.ss_flags;
	size_t bytes = registers[REG_RSP] - it.low;

	copy_words((uintptr_t *)it.copy, (const uintptr_t *)it.low, bytes);
	*mask = UINT64_MAX;
	if (stack_flags & SIGNAL_STACK_DISARMS)
		it.context->uc_stack.ss_flags = SS_DISABLE;
	resume_and_wait(it.context, it.mark);
	copy_words((uintptr_t *)it.low, (const uintptr_t *)it.copy, bytes);
	it.context->uc_stack.ss_flags = stack_flags;
	*mask = interrupted_mask;
	*it.mark = 0;
	registers[REG_RSP] = (greg_t)it.mark;
	registers[REG_RIP] = (greg_t)finishably_done;
}

struct side_call {
	struct finishing *finishing;
	char *stack_top;
};

static void finish_keeping_vectors(void *argument)
{
	const struct side_call *call = argument;
	uintptr_t here = (uintptr_t)__builtin_frame_address(0) - BELOW_CALLER_BYTES;

	if (is_below(here, call->finishing->mark))
		call->finishing->low = here;
	else if (is_below((uintptr_t)call->finishing, call->finishing->mark))
		return;
	machine_run_on_stack(call->finishing, finish_aside, call->stack_top);
}

static bool may_be_in_handler(uintptr_t frame, bool (*is_handlers_code)(uintptr_t address))
{
	return is_handlers_code(context_of(frame)->uc_mcontext.gregs[REG_RIP]);
}

void machine_finish(uintptr_t *mark, uintptr_t frame, bool (*is_handlers_code)(uintptr_t address),
		    char *memory, char *memory_end)
{
	uintptr_t signal_return = *(const uintptr_t *)frame;
	uintptr_t stack = machine_interrupted_stack(frame), low = stack;

	if (!is_below(stack, mark))
		return;
	/* Signals that arrive together get one frame on top of another. */
	while (may_be_in_handler(frame, is_handlers_code) &&
	       is_signal_frame(stack, signal_return, mark)) {
		frame = stack;
		stack = machine_interrupted_stack(frame);
	}
	if (may_be_in_handler(frame, is_handlers_code))
		for (uintptr_t at = stack; at < (uintptr_t)mark; at += sizeof at)
			if (is_signal_frame(at, signal_return, mark))
				return;

	struct finishing finishing = { mark, context_of(frame), low, memory };

	machine_run_keeping_vectors(&(struct side_call){ &finishing, memory_end },
				    finish_keeping_vectors);
}
