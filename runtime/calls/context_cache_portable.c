/* Only the x86-64 hooks use the calling-context cache. */
#include "runtime/calls/context_cache.h"

bool context_cache_begin(struct context_cache *contexts)
{
	(void)contexts;
	return true;
}

void context_cache_deactivate_now(struct recorder *recorder)
{
	(void)recorder;
}
