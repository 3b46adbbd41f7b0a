/* The part of the x86-64 entry probe that counts a call without a hook. */
#ifndef CTRACE_PLUGIN_COUNT_X86_64_H
#define CTRACE_PLUGIN_COUNT_X86_64_H

#include "plugin/base/gcc_api.h"

/* Assembler text. */
struct counting_code {
	std::string find_thread; /* the thread counts unless the flags then say "equal" */
	std::string look_up;     /* the arc has a counter if the flags then say "below" */
	std::string count;
	std::string restore; /* must follow in either case; it may be empty */
};

/* Asm templates for the current function. */
counting_code counting_code_for(int32_t key_factor);

/* Where the current function enters the return routine. */
std::string counting_return_target();

/*
 * In AT&T syntax. It changes %r10, in which it finds the thread, and %r11; a wrapper's, %rax too.
 */
counting_code counting_code_for_stub(int32_t key_factor, bool jumps);

#endif
