/* The captions, marks and names in the page's data. Each is there once, and has a number. */
#ifndef CTRACE_PAGE_TEXTS_H
#define CTRACE_PAGE_TEXTS_H

#include <glib.h>

#include "common/base/json.h"

enum {
	PAGE_TEXT_CHARACTERS = 500 /* a longer caption or mark is cut */
};

/* A caption competes for room by the duration of its call. */
struct caption_offer {
	uint64_t rank;
	const char *text;
};

/* Adds the captions of the highest ranks to `texts`, up to so many bytes. It sorts the offers. */
void page_texts_admit(GHashTable *texts, GArray *offers, size_t most_bytes);

/* Adds the text if need be. */
uint32_t page_text_number(GHashTable *texts, const char *text);

void page_write_texts(struct json *json, GHashTable *texts);

#endif
