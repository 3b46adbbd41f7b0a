/* The calls that ctrace.h's statement macros leave for the plugin, and their entry markers. */
#ifndef CTRACE_PLACEHOLDERS_H
#define CTRACE_PLACEHOLDERS_H

#include "plugin/markers/marker.h"

/* Whether the source has included ctrace.h. */
bool placeholders_may_exist();

/* The flag, such as CTRACE_FUNCTION_REGION, of the macro that `statement` comes from; or 0. */
unsigned placeholder_kind(const gimple *statement);

/*
 * Appends the entry marker that takes the place of `call`, and returns what it enters. Returns NULL
 * if that gets no probe, or after reporting a mistake.
 */
const source_function *placeholder_expand(gcall *call, const caption_scope &scope,
					  gimple_seq *statements);

#endif
