/* The x86-64 code with which a counted call returns. Each module has a copy, as has the runtime. */
#ifndef CTRACE_RETURN_ROUTINE_H
#define CTRACE_RETURN_ROUTINE_H

#include "common/abi/counting_abi.h"
#include "common/abi/probe_abi.h"

/*
 * The body of a naked function. `begin` and `end` give it an unwind table, if GCC does not.
 *
 * It tests the frame last: until the trail says that the call has returned, a signal handler may
 * put it on the shadow stack. A tail call's word may stay: it only makes the next entry miss.
 */
// clang-format off
#define RETURN_ROUTINE(hooks, begin, end)                                                          \
	__asm__(begin                                                                              \
		"	movq %%r11, -16(%%rsp)\n"                                                  \
		"	movq " hooks "+%c[thread](%%rip), %%r11\n"                                 \
		"	movq %%fs:(%%r11), %%r11\n"                                                \
		"	testq %%r11, %%r11\n"                                                      \
		"	je 2f\n"                                                                   \
		"	movq %%r10, -8(%%rsp)\n"                                                   \
		"	movq (%%r11), %%r10\n"                                                     \
		"	cmpq $0, (%%r10)\n"                                                        \
		"	je 1f\n"                                                                   \
		"	movq (%%rsp), %%r10\n"                                                     \
		"	movq %%rsp, %c[frame](%%r11)\n"                                            \
		"	movq %%r10, %c[place](%%r11)\n"                                            \
		"	cmpq %c[highest](%%r11), %%rsp\n"                                          \
		"	ja 1f\n"                                                                   \
		"	movq -8(%%rsp), %%r10\n"                                                   \
		"	movq -16(%%rsp), %%r11\n"                                                  \
		"	ret\n"                                                                     \
		"1:	movq -8(%%rsp), %%r10\n"                                                   \
		"2:	movq -16(%%rsp), %%r11\n"                                                  \
		"	jmp *" hooks "+%c[hook](%%rip)\n"                                          \
		end                                                                                \
		:                                                                                  \
		: [thread] "i"(offsetof(struct ctrace_hooks, thread_offset)),                      \
		  [hook] "i"(offsetof(struct ctrace_hooks, hook[CTRACE_HOOK_RETURN])),             \
		  [highest] "i"(CTRACE_TRAIL_FIELD(highest_frame)),                                \
		  [frame] "i"(CTRACE_TRAIL_FIELD(frame)), [place] "i"(CTRACE_TRAIL_FIELD(place)))
// clang-format on

#endif
