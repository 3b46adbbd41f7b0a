#include "runtime/api/inspections.h"

#include <stdio.h>
#include <string.h>

#include "common/abi/inspect_abi.h"
#include "common/base/array.h"
#include "common/base/text.h"

struct inspection {
	const struct trace_inspection *record;
	uint64_t time_ns;
	uint32_t call;
	uint32_t first_value;
	uint32_t value_count;
};

/* A walk over one inspection's values, each of which comes before its parts. */
struct cursor {
	const struct trace_inspected_value *const *next;
	const struct trace_inspected_value *const *end;
};

static const char *text_after(const char *text)
{
	return text + strlen(text) + 1;
}

static const char *type_of(const struct trace_inspected_value *value)
{
	return text_after(value->texts);
}

static const char *shown_text(const struct trace_inspected_value *value)
{
	return value->has_text ? text_after(type_of(value)) : NULL;
}

static struct cursor cursor_of(const struct inspections *all, const struct inspection *inspection)
{
	const struct trace_inspected_value *const *first = all->values + inspection->first_value;

	return (struct cursor){ first, first + inspection->value_count };
}

static bool has_more(const struct cursor *cursor, const struct trace_inspected_value *whole)
{
	return cursor->next < cursor->end && (*cursor->next)->depth > whole->depth;
}

bool inspections_add_value(struct inspections *all, const struct extension *value)
{
	if (!array_make_room(&all->values, all->value_count, sizeof(void *)))
		return false;
	all->values[all->value_count] = (const void *)value->bytes;
	if (!all->values[all->value_count]->depth)
		all->last_object = all->value_count;
	all->value_count++;
	return true;
}

bool inspections_add(struct inspections *all, const struct extension *inspection, uint32_t call)
{
	const struct trace_inspection *record = (const void *)inspection->bytes;

	if (!array_make_room(&all->each, all->count, sizeof *all->each))
		return false;
	all->each[all->count++] =
		(struct inspection){ record, inspection->time_ns, call, all->last_object,
				     all->value_count - all->last_object };
	return true;
}

void inspections_free(struct inspections *all)
{
	free(all->each);
	free(all->values);
}

/* Instants */

/* The way from the whole to a part, such as .corners[2] */
struct member_path {
	const struct member_path *outer;
	const char *member; /* NULL for an element */
	uint64_t index;
};

static void print_path(FILE *out, const struct member_path *path)
{
	if (!path)
		return;
	print_path(out, path->outer);
	if (path->member)
		fprintf(out, ".%s", path->member);
	else
		fprintf(out, "[%lu]", path->index);
}

/* Prints names and texts in turn, each with its zero byte. Returns how many pairs. */
static uint32_t print_fields(FILE *out, struct cursor *cursor, const struct member_path *path)
{
	const struct trace_inspected_value *value = *cursor->next++;
	const char *text = shown_text(value) || value->part_count ? shown_text(value) : "{}";
	struct member_path part = { .outer = path };
	uint32_t count = 0;

	if (text) {
		print_path(out, path);
		fprintf(out, "%s%c%s%c", path ? "" : "value", 0, text, 0);
		count++;
	}
	for (; has_more(cursor, value); part.index++) {
		part.member =
			value->parts_kind == CTRACE_PARTS_MEMBERS ? (*cursor->next)->texts : NULL;
		count += print_fields(out, cursor, &part);
	}
	if (value->parts_kind && part.index < value->part_count) {
		print_path(out, path);
		fprintf(out, "…%c%lu more%c", 0, value->part_count - part.index, 0);
		count++;
	}
	return count;
}

bool inspections_tell_last(const struct inspections *all, uint32_t depth, struct consumer *consumer,
			   struct thread *thread)
{
	const struct inspection *last = &all->each[all->count - 1];
	struct cursor cursor = cursor_of(all, last);
	struct instant instant = { .name = last->record->texts,
				   .time_ns = last->time_ns,
				   .depth = depth };
	char *texts = NULL;
	size_t size;
	FILE *out = open_memstream(&texts, &size);

	if (!out)
		return false;
	if (*type_of(*cursor.next)) {
		fprintf(out, "type%c%s%c", 0, type_of(*cursor.next), 0);
		instant.field_count++;
	}
	instant.field_count += print_fields(out, &cursor, NULL);

	bool failed = ferror(out);
	struct instant_field *fields = fclose(out) || failed || !texts
					       ? NULL
					       : calloc(instant.field_count + 1, sizeof *fields);

	if (fields) {
		for (uint32_t i = 0; i < instant.field_count; i++) {
			fields[i].name = i ? text_after(fields[i - 1].value) : texts;
			fields[i].value = text_after(fields[i].name);
		}
		instant.fields = fields;
		if (consumer->instant)
			consumer->instant(consumer, thread, &instant);
	}
	free(texts);
	free(fields);
	return instant.fields;
}

/* JSON */

static void write_value(struct json *json, struct cursor *cursor)
{
	const struct trace_inspected_value *value = *cursor->next++;
	bool has_members = value->parts_kind == CTRACE_PARTS_MEMBERS;
	uint64_t shown = 0;

	if (*type_of(value))
		json_text(json, "type", type_of(value));
	if (shown_text(value))
		json_text(json, "value", shown_text(value));
	if (value->parts_kind == CTRACE_PARTS_NONE)
		return;
	/* As in forp, an array's `value` has its elements by index. A pointer's is its address. */
	json_begin_object(json, has_members || shown_text(value) ? "properties" : "value");
	for (; has_more(cursor, value); shown++) {
		char index[24];

		snprintf(index, sizeof index, "%lu", shown);
		json_begin_object(json, has_members ? (*cursor->next)->texts : index);
		write_value(json, cursor);
		json_end_object(json);
	}
	json_end_object(json);
	if (shown < value->part_count)
		json_unsigned(json, "left_out", value->part_count - shown);
}

/* Leaves the object open. */
static void begin_inspection(struct json *json, const char *key, const struct inspections *all,
			     const struct inspection *inspection)
{
	struct cursor cursor = cursor_of(all, inspection);

	json_line(json);
	json_begin_object(json, key);
	json_text(json, "file", text_after(inspection->record->texts));
	json_unsigned(json, "lineno", inspection->record->line);
	json_unsigned(json, "stack_idx", inspection->call);
	write_value(json, &cursor);
}

/* As they will be written: names that differ only in invalid bytes make one key. */
static int compare_names(const struct inspection *left, const struct inspection *right)
{
	const char *a = left->record->texts, *b = right->record->texts;

	while (*a && *b) {
		uint32_t of_a, of_b;

		a += text_decode(a, &of_a);
		b += text_decode(b, &of_b);
		if (of_a != of_b)
			return of_a < of_b ? -1 : 1;
	}
	return !!*a - !!*b;
}

static int compare_inspections(const void *left, const void *right)
{
	const struct inspection *a = left, *b = right;
	int order = compare_names(a, b);

	if (!order)
		order = (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
	return order ? order
		     : (a->first_value > b->first_value) - (a->first_value < b->first_value);
}

void inspections_write_json(struct json *json, const void *inspections)
{
	const struct inspections *all = inspections;

	if (all->count)
		qsort(all->each, all->count, sizeof *all->each, compare_inspections);
	for (uint32_t first = 0, last = 0; first < all->count; first = ++last) {
		while (last + 1 < all->count &&
		       !compare_names(&all->each[first], &all->each[last + 1]))
			last++;
		begin_inspection(json, all->each[last].record->texts, all, &all->each[last]);
		if (first < last) {
			json_begin_array(json, "earlier");
			for (uint32_t i = first; i < last; i++) {
				begin_inspection(json, NULL, all, &all->each[i]);
				json_end_object(json);
			}
			json_end_array(json);
		}
		json_end_object(json);
	}
}
