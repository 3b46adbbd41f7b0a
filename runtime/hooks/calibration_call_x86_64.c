#include "runtime/hooks/probe_cost.h"

#define PROBE(hook)                                                                                \
	"	cmpb $0, calibration_hooks(%%rip)\n"                                                     \
	"	je 1f\n"                                                                                 \
	"	call *calibration_hooks + %c[" #hook "](%%rip)\n"                                  \
	"	nopl calibration_body(%%rip)\n"                                                          \
	"1:\n"

__attribute__((naked, noipa)) void calibration_call(void)
{
	__asm__(PROBE(enter) PROBE(leave) "ret"
		:
		: [enter] "i"(offsetof(struct ctrace_hooks, hook[CTRACE_HOOK_ENTER])),
		  [leave] "i"(offsetof(struct ctrace_hooks, hook[CTRACE_HOOK_LEAVE])));
}
