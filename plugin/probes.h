/*
 * Puts the probes into finished code, where no optimisation can see or move them:
 *
 *	f:			f:	ENTER
 *		call g			call g
 *					RETURNED	if g may end in a tail call
 *		je 1f			je 1f
 *		 		=>	LEAVE
 *		ret			ret
 *	1:			1:	TAIL
 *		jmp h			jmp h
 */
#ifndef CTRACE_PROBES_H
#define CTRACE_PROBES_H

void probes_register();

/* Whether any function of this file has a probe. */
bool probes_were_written();

#endif
