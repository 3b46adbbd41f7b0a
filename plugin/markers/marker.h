/*
 * A marker is an asm statement that stands for a function's entry or exit until it becomes a probe.
 * The inliner copies it with the function, and counts it as one instruction.
 */
#ifndef CTRACE_MARKER_H
#define CTRACE_MARKER_H

#include "plugin/functions/source_function.h"

enum marker_kind {
	MARKER_ENTERS,
	MARKER_RETURNS,
	MARKER_UNWINDS, /* an exception leaves the function; no ordinary probe sees that */
	MARKER_LANDS,   /* after setjmp(): the regions inside this function or region have ended */
};

struct marker {
	const source_function *function;
	marker_kind kind;
	bool inlined = false;
	bool continues_caller = false;
	location_t call = UNKNOWN_LOCATION; /* where it was inlined, or where its macro is */
};

/* Such a marker is kept for the sake of a caption, and takes the place of the entry probe. */
inline bool marker_is_own_entry(const marker &what)
{
	return what.kind == MARKER_ENTERS && !what.inlined;
}

/* A marker's operands. The first two become memory operands once the function is in RTL. */
enum {
	MARKER_FRAME,
	MARKER_SCRATCH,
	MARKER_FIRST_WORD
};

/* Returns the template of a new asm statement that stands for `what`. */
const char *marker_text(const marker &what);

gasm *marker_build(const marker &what, const caption_operands &caption = {});

/* An asm statement that is no marker, and generates no code. */
gasm *marker_build_empty();

/* Whether any function of this file has been given a marker. */
bool markers_exist();

/* These return NULL for any other statement. */
const marker *marker_in(gimple *statement);
const marker *marker_in(const rtx_insn *insn);

void marking_register();
void tail_calls_register();

/* Whether nothing that takes time lies between `at` and the function's return. */
bool only_return_follows(gimple_stmt_iterator at);

/* Keeps tail calls as jumps. Call once the markers are final. Returns GCC's TODO_ flags. */
unsigned tail_calls_keep(function *current);

#endif
