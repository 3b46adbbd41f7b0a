/*
 * Makes nearly final code count the instructions that it executes. Probes are inserted later, and
 * so are not counted. common/abi/instructions_abi.h describes how the runtime reads the counts.
 *
 *	f:	test %edi, %edi		f:	test %edi, %edi
 *		je 1f				je 1f
 *						COUNT 4		with the test and the jump
 *		push %rax			push %rax
 *		call g				call g
 *				  =>		COUNT 2		not before: g may never return
 *		pop %rdx			pop %rdx
 *		ret				ret
 *	1:				1:	COUNT 3
 *		ret				ret
 */
#ifndef CTRACE_INSTRUCTIONS_H
#define CTRACE_INSTRUCTIONS_H

void instructions_register();

/* Writes the module's counters, if any function of this file needs them. Returns whether it did. */
bool instructions_finish_unit();

#endif
