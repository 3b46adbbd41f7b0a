/* Finds a probe's site, and on its first use makes it from the compiler's descriptors. */
#ifndef CTRACE_SITE_LOOKUP_H
#define CTRACE_SITE_LOOKUP_H

#include "runtime/calls/transaction.h"

/* An entry probe that has fired. */
struct entry_probe {
	uintptr_t probe;
	const struct ctrace_body *body;
	const struct ctrace_function *function;
	const uint64_t *words; /* the words of its caption's values, or NULL */
	uintptr_t frame;
	const uintptr_t *return_slot;
	/* As in struct probe. */

	const struct registers *registers;
};

static inline uintptr_t entry_address(const struct entry_probe *entry)
{
	return (uintptr_t)ctrace_follow(&entry->body->hot.start);
}

/* Whether a direct tail call leads to this function under another name: an alias, or an ifunc. */
bool tail_call_reaches_alias(const struct ctrace_point *tail, const struct entry_probe *entry);

/* Whether an entry probe has fired in a signal handler's first function. */
bool site_is_of_handler(const struct transaction *tx, uintptr_t probe, uintptr_t return_address);

/* Each returns NULL once the transaction is refused. */
const struct cached_site *site_of_call(struct transaction *tx, const struct entry_probe *entry,
				       uintptr_t return_address);
const struct cached_site *site_of_tail_call(struct transaction *tx, const struct entry_probe *entry,
					    const struct ctrace_point *tail);
const struct cached_site *site_of_inlined_call(struct transaction *tx,
					       const struct entry_probe *entry,
					       const struct ctrace_point *point);

/* For a call whose entry was not seen. */
const struct cached_site *site_of_unseen_call(struct transaction *tx,
					      const struct ctrace_body *body,
					      const struct ctrace_function *function);

#endif
