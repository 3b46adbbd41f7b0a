/* Numbers things in the order of their first use, from 0. */
#ifndef CTRACE_NUMBERING_H
#define CTRACE_NUMBERING_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Each sets `number`, and returns whether the thing is new. */

/* `numbers` is from g_hash_table_new(NULL, NULL). */
bool number_address(GHashTable *numbers, const void *address, uint32_t *number);

/* `numbers` is from text_numbers_new(), and gets a copy of the text. */
bool number_text(GHashTable *numbers, const char *text, uint32_t *number);
GHashTable *text_numbers_new(void);

/* The things by their numbers. The list is the caller's, but not the things. */
GPtrArray *numbered_things(GHashTable *numbers);

#endif
