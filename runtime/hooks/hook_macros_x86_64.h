/* What the hooks of assembly_hooks.h share. In each, label 8 gives up without any change. */
#ifndef CTRACE_HOOK_MACROS_X86_64_H
#define CTRACE_HOOK_MACROS_X86_64_H

#include <sys/rseq.h>

#include "runtime/calls/recorder.h"

/* In a function, these give the assembler the symbol .Lname. */
#define CONSTANT(name, value) __asm__(".set .L" #name ", %P0" : : "i"(value))
#define AT(name, type, field) CONSTANT(name, offsetof(struct type, field))

#define DEFINE_HOOK_CONSTANTS()                                                                    \
	AT(generation, wipe_on_fork, generation);                                                  \
	AT(epoch, process_state, epoch);                                                           \
	AT(rseq_offset, process_state, facts.rseq_offset);                                         \
	AT(rseq_cs, rseq, rseq_cs);                                                                \
	CONSTANT(signature, RSEQ_SIG);                                                             \
	CONSTANT(near_caller, NEAR_CALLER_BYTES)

// clang-format off
#define HOOK_MACROS                                                                                \
	".macro each instruction, adjustment, registers:vararg\n"                                  \
	".irp register, \\registers\n"                                                             \
	"	\\instruction %\\register\n"                                                       \
	"	.cfi_adjust_cfa_offset \\adjustment\n"                                             \
	".endr\n"                                                                                  \
	".endm\n"                                                                                  \
                                                                                                   \
	".macro begin name, recorder, registers:vararg\n"                                          \
	"	.globl \\name; .hidden \\name; .type \\name, @function; .balign 64\n"              \
	"\\name:	.cfi_startproc\n"                                                          \
	"	each push, 8, \\registers\n"                                                       \
	"	mov current_recorder@gottpoff(%rip), \\recorder\n"                                 \
	"	mov %fs:(\\recorder), \\recorder\n"                                                \
	"	test \\recorder, \\recorder\n"                                                     \
	"	jz 8f\n"                                                                           \
	".endm\n"                                                                                  \
                                                                                                   \
	".macro return registers:vararg\n"                                                         \
	"	.cfi_remember_state\n"                                                             \
	"	each pop, -8, \\registers\n"                                                       \
	"	ret\n"                                                                             \
	"	.cfi_restore_state\n"                                                              \
	".endm\n"                                                                                  \
                                                                                                   \
	".macro end name, otherwise, registers:vararg\n"                                           \
	"	.long .Lsignature\n"                                                               \
	"8:	each pop, -8, \\registers\n"                                                       \
	"	jmp \\otherwise\n"                                                                 \
	"	.cfi_endproc; .size \\name, . - \\name\n"                                          \
	".endm\n"                                                                                  \
                                                                                                   \
	/* Until the next label 2, a signal goes to `aborted` first. */                            \
	".macro begin_sequence aborted\n"                                                          \
	"	.pushsection .data.rel.ro, \"aw\"; .balign 32\n"                                   \
	"3:	.quad 0, 1f, 2f - 1f, \\aborted\n"                                                 \
	"	.popsection\n"                                                                     \
	"	mov process + .Lrseq_offset(%rip), %rcx\n"                                         \
	"	lea 3b(%rip), %rax\n"                                                              \
	"	mov %rax, %fs:.Lrseq_cs(%rcx)\n"                                                   \
	"1:\n"                                                                                     \
	".endm\n"                                                                                  \
                                                                                                   \
	".macro check_stamp recorder\n"                                                            \
	"	mov process + .Lepoch(%rip), %rax\n"                                               \
	"	mov (%rax), %rax\n"                                                                \
	"	add wipe_on_fork + .Lgeneration(%rip), %rax\n"                                     \
	"	cmp %rax, .Lstamp(\\recorder)\n"                                                   \
	"	jne 8f\n"                                                                          \
	".endm\n"                                                                                  \
                                                                                                   \
	/* Whether the frame in that register is the running function's. */                        \
	".macro compare_near frame, stack\n"                                                       \
	"	sub %rsp, \\frame\n"                                                               \
	"	sub $\\stack, \\frame\n"                                                           \
	"	cmp $.Lnear_caller, \\frame\n"                                                     \
	".endm\n"
// clang-format on

#endif
