#include "common/base/serial_set.h"

#include "common/base/search_tree.h"

enum {
	PAGE_BYTES = 256,
	PAGE_SERIALS = PAGE_BYTES * 8
};

struct serial_page {
	uint64_t number; /* first, so that a pointer to a number serves as a search key */
	uint8_t bits[PAGE_BYTES];
};

static int compare_pages(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

static struct serial_page *find_page(struct serial_set *set, uint64_t number)
{
	struct serial_page **recent = &set->recent[number % (sizeof set->recent / sizeof(void *))];

	if (!*recent || (*recent)->number != number)
		*recent = find_copy(&number, &set->pages, compare_pages);
	return *recent;
}

bool serial_set_add(struct serial_set *set, uint64_t serial)
{
	struct serial_page *page = find_page(set, serial / PAGE_SERIALS);

	if (!page)
		page = add_copy(&(struct serial_page){ .number = serial / PAGE_SERIALS },
				sizeof *page, &set->pages, compare_pages);
	if (!page)
		return false;
	page->bits[serial % PAGE_SERIALS / 8] |= 1 << serial % 8;
	return true;
}

bool serial_set_has(struct serial_set *set, uint64_t serial)
{
	const struct serial_page *page = find_page(set, serial / PAGE_SERIALS);

	return page && page->bits[serial % PAGE_SERIALS / 8] & 1 << serial % 8;
}

void serial_set_clear(struct serial_set *set)
{
	tdestroy(set->pages, free);
	*set = (struct serial_set){ 0 };
}
