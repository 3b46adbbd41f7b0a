/* CTRACE_INSPECT's walk over an object. It allocates nothing, so it suits a signal handler too. */
#include <string.h>
#include <sys/param.h>

#include "common/abi/inspect_abi.h"
#include "common/format/caption.h"
#include "runtime/hooks/slow_path.h"
#include "runtime/include/ctrace.h"
#include "runtime/store/caption_capture.h"

enum {
	/* The formatter shows a zero byte as a character of three bytes. */
	VALUE_TEXT_BYTES = 3 * CAPTION_MAX_VALUE_BYTES + 8,
	MAX_TYPE_BYTES = 60 << 10,
};

struct request {
	const char *name;
	const char *file;
	int line;
	const char *shape;
	uint64_t object;
};

struct walk {
	struct transaction *tx;
	const char *shape;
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
	size_t size = value->hops ? caption_capture_value(value, &address,
							  &(struct surroundings){ 0 }, raw)
				  : 0;

	caption_format(pattern, raw, size, walk->text, sizeof walk->text);
	return walk->text;
}

static bool find_elements(const struct ctrace_inspect_node *vector, struct parts *parts)
{
	uint64_t ends[2];

	/* A vector begins with two pointers: to its first element, and past its last. */
	if (!caption_read(ends, parts->address, sizeof ends) || ends[1] < ends[0] ||
	    (ends[1] - ends[0]) % vector->element_bytes)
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
	return !parts->count || caption_read(&first, parts->address, sizeof first);
}

static const char *text_of(struct walk *walk, const struct ctrace_inspect_node *node, uint64_t base,
			   bool lacks_parts)
{
	if (!node->pattern)
		return !lacks_parts ? NULL : base ? "(unreadable)" : "(null)";
	format(walk, walk->shape + node->pattern, &node->value, base);
	/* The text is an address, but nothing can be read there. */
	if (lacks_parts && walk->text[0] == '0')
		memcpy(walk->text + strlen(walk->text), " (unreadable)", sizeof " (unreadable)");
	return walk->text;
}

static void write_value(struct walk *walk, const char *texts[4], uint32_t depth,
			enum ctrace_parts_kind kind, uint64_t part_count)
{
	struct trace_inspected_value value = { part_count, kind, depth, texts[2] != NULL };

	/* Only the name of a type made of templates can be too long for a record. */
	if (strlen(texts[1]) > MAX_TYPE_BYTES)
		texts[1] = "…";
	transaction_write(walk->tx, &(struct record_draft){ RECORD_EXTENSION, &value, sizeof value,
							    texts, EXTENSION_INSPECTED_VALUE });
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

static void inspect(struct transaction *tx, void *context)
{
	static const struct ctrace_value text = { .kind = CTRACE_VALUE_STRING, .hops = 1 };
	const struct request *request = context;
	struct walk walk = { .tx = tx, .shape = request->shape };

	if (!transaction_needs_mask(tx))
		return;
	if (request->shape)
		visit(&walk, 0, request->object, 0);
	else
		write_value(&walk,
			    (const char *[]){ "", "", "(compiled without the plugin)", NULL }, 0,
			    CTRACE_PARTS_NONE, 0);

	struct trace_inspection inspection = { request->line };
	const char *texts[] = { format(&walk, "#{s}", &text, (uintptr_t)request->name),
				request->file, NULL };

	transaction_write(tx,
			  &(struct record_draft){ RECORD_EXTENSION, &inspection, sizeof inspection,
						  texts, EXTENSION_INSPECT });
}

void ctrace_inspect_1(const char *name, const char *file, int line, const char *shape,
		      const volatile void *object)
{
	struct request request = { name, file, line, shape, (uintptr_t)object };

	if (__atomic_load_n(&wipe_on_fork.collection, __ATOMIC_RELAXED))
		handle_callback((struct callback){ inspect, &request });
}
