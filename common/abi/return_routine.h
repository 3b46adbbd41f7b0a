/* The x86-64 code with which a counted call returns. Each module has a copy, as has the runtime. */
#ifndef CTRACE_RETURN_ROUTINE_H
#define CTRACE_RETURN_ROUTINE_H

#include "common/abi/counting_abi.h"
#include "common/abi/probe_abi.h"

/*
 * Assembler text. It saves %r10 and %r11 if `saves` is "1", and else changes them.
 *
 * It tests the frame last: until the trail says that the call has returned, a signal handler may
 * put it on the shadow stack. A tail call's word may stay: it only makes the next entry miss.
 */
// clang-format off
#define RETURN_ROUTINE(hooks, saves)                                                               \
	"	.if " saves "; movq %%r11, -16(%%rsp); .endif\n"                                   \
	"	movq " hooks "+%c[thread](%%rip), %%r11\n"                                         \
	"	movq %%fs:(%%r11), %%r11\n"                                                        \
	"	testq %%r11, %%r11\n"                                                              \
	"	je 2f\n"                                                                           \
	"	.if " saves "; movq %%r10, -8(%%rsp); .endif\n"                                    \
	"	movq (%%r11), %%r10\n"                                                             \
	"	cmpq $0, (%%r10)\n"                                                                \
	"	je 1f\n"                                                                           \
	"	movq (%%rsp), %%r10\n"                                                             \
	"	movq %%rsp, %c[frame](%%r11)\n"                                                    \
	"	movq %%r10, %c[place](%%r11)\n"                                                    \
	"	cmpq %c[highest](%%r11), %%rsp\n"                                                  \
	"	ja 1f\n"                                                                           \
	"	.if " saves "; movq -8(%%rsp), %%r10; movq -16(%%rsp), %%r11; .endif\n"            \
	"	ret\n"                                                                             \
	"1:	.if " saves "; movq -8(%%rsp), %%r10; .endif\n"                                    \
	"2:	.if " saves "; movq -16(%%rsp), %%r11; .endif\n"                                   \
	"	jmp *" hooks "+%c[hook](%%rip)\n"

#define RETURN_ROUTINE_OPERANDS                                                                    \
	[thread] "i"(offsetof(struct ctrace_hooks, thread_offset)),                                \
	[hook] "i"(offsetof(struct ctrace_hooks, hook[CTRACE_HOOK_RETURN])),                       \
	[highest] "i"(CTRACE_TRAIL_FIELD(highest_frame)),                                          \
	[frame] "i"(CTRACE_TRAIL_FIELD(frame)), [place] "i"(CTRACE_TRAIL_FIELD(place))
// clang-format on

#endif
