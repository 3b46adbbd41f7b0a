/* CTRACE_INSPECT's walk over an object. It allocates nothing, so it suits a signal handler too. */
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "common/abi/inspect_abi.h"
#include "common/format/caption.h"
#include "runtime/api/collector.h"
#include "runtime/hooks/masked_path.h"
#include "runtime/include/ctrace.h"
#include "runtime/store/caption_capture.h"
#include "runtime/sys/clock.h"
#include "runtime/sys/kernel.h"

enum {
	/* A zero byte is shown as three. */
	VALUE_TEXT_BYTES = 3 * CAPTION_MAX_VALUE_BYTES + 8
};

struct walk {
	const char *shape;
	uint32_t tid;
	char text[VALUE_TEXT_BYTES];
};

struct parts {
	uint64_t address;
	uint64_t count;
};

static const char *format(struct walk *walk, const char *pattern, const struct ctrace_value *value,
			  uint64_t address)
{
	uint8_t raw[CAPTION_MAX_VALUE_BYTES];
	size_t size = value->hops ? caption_capture_value(value, address, raw) : 0;

	caption_format(pattern, raw, size, walk->text, sizeof walk->text);
	return walk->text;
}

static bool find_elements(const struct ctrace_inspect_node *vector, struct parts *parts)
{
	uint64_t ends[2];

	/* The place is that of the first pointer's own bytes. */
	if (kernel_read_memory(ends, parts->address, sizeof ends) != sizeof ends ||
	    ends[1] < ends[0] || (ends[1] - ends[0]) % vector->element_bytes)
		return false;
	*parts = (struct parts){ ends[0], (ends[1] - ends[0]) / vector->element_bytes };
	return true;
}

/* Returns false at a null or unreadable pointer. */
static bool find_parts(const struct ctrace_inspect_node *node, uint64_t base, struct parts *parts)
{
	uint8_t first;

	*parts = (struct parts){ base, node->count };
	if (!caption_locate(&node->parts_place, &parts->address))
		return false;
	if (node->parts_kind == CTRACE_PARTS_VECTOR && !find_elements(node, parts))
		return false;
	return !parts->count || kernel_read_memory(&first, parts->address, sizeof first);
}

static const char *text_of(struct walk *walk, const struct ctrace_inspect_node *node, uint64_t base,
			   bool lacks_parts)
{
	if (!node->pattern)
		return !lacks_parts ? NULL : base ? "(unreadable)" : "(null)";
	format(walk, walk->shape + node->pattern, &node->value, base);
	/* An address that leads nowhere. */
	if (lacks_parts && walk->text[0] == '0')
		memcpy(walk->text + strlen(walk->text), " (unreadable)", sizeof " (unreadable)");
	return walk->text;
}

static void write_value(const struct walk *walk, const char *const texts[4], uint32_t depth,
			enum ctrace_parts_kind kind, uint64_t part_count)
{
	struct event_value *event =
		event_log_reserve_with(offsetof(struct event_value, texts), texts);

	if (!event)
		return;
	event->head.event.detail = depth;
	event->head.number = kind;
	event->part_count = part_count;
	event->has_value = texts[2];
	event_publish(&event->head.event, EVENT_VALUE, walk->tid);
}

static void visit(struct walk *walk, uint32_t offset, uint64_t base, uint32_t depth)
{
	struct ctrace_inspect_node node;
	struct parts parts = { 0 };

	memcpy(&node, walk->shape + offset, sizeof node);

	bool has_parts = node.parts_kind && find_parts(&node, base, &parts);
	const char *texts[] = { node.name ? walk->shape + node.name : "", walk->shape + node.type,
				text_of(walk, &node, base, node.parts_kind && !has_parts), NULL };

	write_value(walk, texts, depth, has_parts ? node.parts_kind : CTRACE_PARTS_NONE,
		    parts.count);
	if (has_parts && node.parts_kind == CTRACE_PARTS_MEMBERS)
		for (size_t i = 0; i < MIN(parts.count, CTRACE_INSPECT_MAX_MEMBERS); i++)
			visit(walk, node.parts + i * sizeof node, parts.address, depth + 1);
	else if (has_parts)
		for (size_t i = 0; i < MIN(parts.count, CTRACE_INSPECT_MAX_ELEMENTS); i++)
			visit(walk, node.parts, parts.address + i * node.element_bytes, depth + 1);
}

static void note(const char *name, const char *file, int line, const char *shape, uint64_t object,
		 uint64_t ticks)
{
	static const struct ctrace_value text = { .kind = CTRACE_VALUE_STRING, .hops = 1 };
	static const char *const unknown[] = { "", "", "(compiled without the plugin)", NULL };
	struct walk walk = { .shape = shape, .tid = kernel_call(SYS_gettid) };
	const char *texts[] = { format(&walk, "#{s}", &text, (uintptr_t)name), file, NULL };
	struct event *event = event_log_reserve_with(offsetof(struct event_texts, texts), texts);

	if (!event)
		return;
	event->ticks = ticks;
	event->detail = line;
	event_publish(event, EVENT_INSPECT, walk.tid);
	if (shape)
		visit(&walk, 0, object, 0);
	else
		write_value(&walk, unknown, 0, CTRACE_PARTS_NONE, 0);
	collector_note_cost(walk.tid, ticks);
}

void ctrace_inspect_1(const char *name, const char *file, int line, const char *shape,
		      const volatile void *object)
{
	if (!event_log_is_open())
		return;

	uint64_t ticks = clock_ticks();
	uint64_t mask = signals_block();

	if (event_log_enter()) {
		note(name, file, line, shape, (uintptr_t)object, ticks);
		event_log_leave();
	}
	signals_restore(mask);
}
