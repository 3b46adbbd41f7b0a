/*
 * Markers carry a function's entry and exit through inlining. Each is an asm statement that the
 * inliner counts as one instruction:
 *
 *	int f(int n)			int f(int n)
 *	{				{
 *					    asm("ENTER f" :: caption's words);
 *	    return g(n);	=>	    try { r = g(n); } on exception { asm("LEAVE f"); }
 *					    asm("LEAVE f");
 *					    return r;
 *	}				}
 *
 * After inlining, those left in their own function go, since its ordinary probes do the same and
 * keep tail calls. The others, and entries with a caption, become point probes.
 */
#ifndef CTRACE_MARKER_H
#define CTRACE_MARKER_H

#include "plugin/functions/source_function.h"

enum marker_kind {
	MARKER_ENTERS,
	MARKER_RETURNS,
	MARKER_UNWINDS, /* an exception leaves, which no ordinary probe would see */
};

struct marker {
	const source_function *function;
	marker_kind kind;
	bool inlined = false;
	bool continues_caller = false;
	location_t call = UNKNOWN_LOCATION; /* where it was inlined */
};

/* A marker's operands. The first two are filled in as memory once there is RTL. */
enum {
	MARKER_FRAME,
	MARKER_SCRATCH,
	MARKER_FIRST_WORD
};

void markers_register();

bool marker_in_statement(gimple *statement, marker *found);

/* Returns the asm's operands if `insn` is a marker, else NULL. */
rtx marker_in_insn(const rtx_insn *insn, marker *found);

#endif
