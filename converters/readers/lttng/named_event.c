#include "converters/readers/lttng/named_event.h"

#include <glib.h>

const struct named_layout named_layouts[NAMED_KINDS] = {
	[NAMED_ENTRY] = { CALL_PROVIDER "function_entry", .fields = FIELDS_OPENING },
	[NAMED_RESUME] = { CALL_PROVIDER "function_resume", .fields = FIELDS_OPENING },
	[NAMED_PIECE] = { CALL_PROVIDER "function_piece", .fields = FIELDS_OPENING },
	[NAMED_OPEN] = { CALL_PROVIDER "function_open", .fields = FIELDS_OPENING },
	[NAMED_EXIT] = { CALL_PROVIDER "function_exit", .fields = FIELDS_CLOSING },
	[NAMED_SUSPEND] = { CALL_PROVIDER "function_suspend", .fields = FIELDS_CLOSING },
	[NAMED_ALLOCATE] = { CALL_PROVIDER "allocate", FIELDS_AMOUNT, MEASURE_ALLOCATED },
	[NAMED_FREE] = { CALL_PROVIDER "free", FIELDS_AMOUNT, MEASURE_FREED },
	[NAMED_INSTRUCTIONS] = { CALL_PROVIDER "instructions", FIELDS_AMOUNT,
				 MEASURE_INSTRUCTIONS },
	[NAMED_EXTENSION] = { CALL_PROVIDER "extension", .fields = FIELDS_EXTENSION },
	[NAMED_SAMPLE] = { CALL_PROVIDER "sample", .fields = FIELDS_PROVIDERS_OWN },
	[NAMED_COUNT] = { CALL_PROVIDER "count", .fields = FIELDS_PROVIDERS_OWN },
	[NAMED_COUNTS_SENT] = { CALL_PROVIDER "counts_sent", .fields = FIELDS_PROVIDERS_OWN },
	[NAMED_COUNTED] = { CALL_PROVIDER "counted_calls", .fields = FIELDS_COUNTED },
	[NAMED_THREAD] = { CALL_PROVIDER "thread", .fields = FIELDS_THREAD },
	[NAMED_WARNING] = { CALL_PROVIDER "warning", .fields = FIELDS_WARNING },
};

enum named_kind named_kind_of(const char *name)
{
	enum named_kind kind = 0;

	while (kind < NAMED_KINDS && strcmp(name, named_layouts[kind].name) != 0)
		kind++;
	return kind;
}

void named_event_keep(struct named_event *event)
{
	event->text = g_strdup(event->text);
	if (event->kind == NAMED_EXTENSION)
		event->extension.bytes = g_memdup2(event->extension.bytes, event->extension.size);
}

void named_event_release(const struct named_event *event)
{
	g_free((char *)event->text);
	if (event->kind == NAMED_EXTENSION)
		g_free((void *)event->extension.bytes);
}
