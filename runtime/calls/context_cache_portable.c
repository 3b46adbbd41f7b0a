/* Only the tuned hooks fold a recorder. */
#include "runtime/calls/context_cache.h"

bool contexts_begin(struct contexts *contexts)
{
	(void)contexts;
	return true;
}

void contexts_unfold_now(struct recorder *recorder)
{
	(void)recorder;
}
