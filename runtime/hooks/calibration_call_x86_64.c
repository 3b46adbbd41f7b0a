#include "runtime/hooks/probe_cost.h"

#include "common/abi/return_routine.h"

static __attribute__((naked, used, aligned(64))) void calibration_return(void)
{
	__asm__(RETURN_ROUTINE("calibration_hooks", "1") : : RETURN_ROUTINE_OPERANDS);
}

__attribute__((naked, noipa, aligned(64))) void calibration_call(void)
{
	__asm__("	cmpb $0, calibration_hooks(%%rip)\n"
		"	je 1f\n"
		"	mov calibration_hooks + %c[thread](%%rip), %%rax\n"
		"	mov %%fs:(%%rax), %%rax\n"
		"	test %%rax, wipe_on_fork + %c[mask](%%rip)\n"
		"	jz 3f\n"
		"	imul %[factor], (%%rsp), %%rcx\n"
		"	movzwl %%cx, %%edx\n"
		"	add %c[tail](%%rax), %%rcx\n"
		"	xor %c[slots](%%rax, %%rdx, 8), %%rcx\n"
		"	mov (%%rax), %%rdx\n"
		"	cmp (%%rdx), %%rcx\n"
		"	jae 3f\n"
		"	incq %c[work](%%rax)\n"
		"	mov %%rsp, %c[frame](%%rax)\n"
		"	mov %%rcx, %c[place](%%rax)\n"
		"	movq $0, %c[tail](%%rax)\n"
		"	incq %c[counters](%%rdx, %%rcx, 8)\n"
		"1:	cmpb %[timing], calibration_hooks(%%rip)\n"
		"	ja calibration_return\n"
		"	je 2f\n"
		"	ret\n"
		"2:	call *calibration_hooks + %c[leave](%%rip)\n"
		"	nopl calibration_body(%%rip)\n"
		"	ret\n"
		"3:	call *calibration_hooks + %c[enter](%%rip)\n"
		"	nopl calibration_body(%%rip)\n"
		"	jmp 1b\n"
		:
		: [enter] "i"(offsetof(struct ctrace_hooks, hook[CTRACE_HOOK_ENTER])),
		  [leave] "i"(offsetof(struct ctrace_hooks, hook[CTRACE_HOOK_LEAVE])),
		  [thread] "i"(offsetof(struct ctrace_hooks, thread_offset)),
		  [mask] "i"(offsetof(struct wipe_on_fork, thread_mask)),
		  [timing] "i"(CTRACE_MODE_TIMING), [factor] "i"(CALIBRATION_KEY_FACTOR),
		  [slots] "i"(CTRACE_SLOTS_AT), [counters] "i"(CTRACE_COUNTERS_AT),
		  [tail] "i"(CTRACE_TRAIL_FIELD(tail)), [work] "i"(CTRACE_TRAIL_FIELD(work)),
		  [frame] "i"(CTRACE_TRAIL_FIELD(frame)), [place] "i"(CTRACE_TRAIL_FIELD(place)));
}
