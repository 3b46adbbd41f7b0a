/* "Did you mean" for a mistyped word. */
#ifndef CTRACE_SUGGEST_H
#define CTRACE_SUGGEST_H

#include <stddef.h>

/* Start with { .typed = word }, and offer each valid word. */
struct suggestion {
	const char *typed;
	const char *best; /* NULL while none is close */
	size_t distance;
};

void suggestion_offer(struct suggestion *suggestion, const char *word);

#endif
