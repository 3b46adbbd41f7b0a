#include "converters/writers/html/page_texts.h"

#include "converters/writers/labels.h"
#include "converters/writers/numbering.h"

static int compare_ranks(const void *left, const void *right)
{
	const struct caption_offer *a = left, *b = right;

	return (a->rank < b->rank) - (a->rank > b->rank);
}

void page_texts_admit(GHashTable *texts, GArray *offers, size_t most_bytes)
{
	size_t bytes = 0;

	g_array_sort(offers, compare_ranks);
	for (guint i = 0; i < offers->len && bytes < most_bytes; i++) {
		const char *text = g_array_index(offers, struct caption_offer, i).text;

		bytes += number_text(texts, text, &(uint32_t){ 0 }) ? strlen(text) : 0;
	}
}

uint32_t page_text_number(GHashTable *texts, const char *text)
{
	uint32_t number;

	number_text(texts, text, &number);
	return number;
}

void page_write_texts(struct json *json, GHashTable *texts)
{
	g_autoptr(GPtrArray) all = numbered_things(texts);

	json_begin_array(json, "texts");
	for (guint i = 0; i < all->len; i++) {
		g_autofree char *text = label_cut(all->pdata[i], PAGE_TEXT_CHARACTERS);

		json_text(json, NULL, text);
	}
	json_end_array(json);
}
