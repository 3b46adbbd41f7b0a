#include "converters/summary/record_list.h"

#include "converters/summary/allocate.h"

void record_list_add_bytes(struct record_list *list, const void *bytes, size_t size)
{
	if (!size)
		return;
	if (size > list->capacity - list->size) {
		list->capacity = 2 * list->capacity + size;
		list->bytes = must_have(realloc(list->bytes, list->capacity));
	}
	memcpy(list->bytes + list->size, bytes, size);
	list->size += size;
}

void record_list_add(struct record_list *list, const struct record *record, uint64_t ticks)
{
	const struct record_layout *layout = record_layout(record->type);
	uint8_t header = record->type << TRACE_FORM_BITS | FORM_LONG;

	record_list_add_bytes(list, &header, sizeof header);
	record_list_add_bytes(list, &ticks, sizeof ticks);
	record_list_add_bytes(list, &record->process, layout->fixed_bytes);
	for (int i = 0; i < layout->strings; i++)
		record_list_add_bytes(list, record->strings[i], strlen(record->strings[i]) + 1);
}
