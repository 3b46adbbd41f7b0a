/* Runs inside a probe: no libc, no vector registers, little stack. */
#include "runtime/events/arguments.h"

#include "common/format/caption.h"
#include "runtime/events/events.h"
#include "runtime/store/caption_capture.h"

enum {
	PLANNED_VALUE_BYTES = 2 * CAPTION_MAX_VALUE_BYTES, /* a plan lies on the program's stack */
	PLANNED_TEXT_BYTES = 256,
	MAX_TEXT_BYTES = 2048,
	/* All that may follow a name in the template: its value, an ellipsis and the result. */
	TEXT_MARGIN_BYTES = 64,
};

struct argument {
	const char *name;
	size_t name_bytes;
	unsigned type, place;
};

struct layout {
	const uint8_t *at;
	unsigned expected; /* the next value's place */
};

struct draft {
	struct trace_caption *fields;
	size_t value_room;
	char *text;
	size_t text_bytes, text_room;
};

static bool has_value(const struct argument *it)
{
	return it->type >= CTRACE_ARGUMENT_FIRST_VALUE;
}

static const struct ctrace_argument_shape *shape_of(const struct argument *it)
{
	return &ctrace_argument_shapes[it->type - CTRACE_ARGUMENT_FIRST_VALUE];
}

static struct argument next_argument(struct layout *layout)
{
	struct argument it = { .name = (const char *)layout->at, .place = layout->expected };

	while ((it.type = *layout->at++) >= CTRACE_ARGUMENT_TYPES)
		it.name_bytes++;
	if (it.type == CTRACE_ARGUMENT_MOVED) {
		it.place = *layout->at++;
		it.type = *layout->at++;
	}
	if (has_value(&it))
		layout->expected = ctrace_place_after(it.place, layout->expected);
	return it;
}

/* Returns the innermost call's result, and leaves `layout` at its first parameter. */
static struct argument begin_layout(const struct transaction *tx, struct layout *layout)
{
	*layout = (struct layout){ ctrace_reach(&shadow_top(tx)->site->function->values),
				   CTRACE_IN_INTEGERS };

	struct argument result = next_argument(layout);

	layout->expected = CTRACE_IN_INTEGERS;
	return result;
}

/* Writes at most CAPTION_MAX_VALUE_BYTES. */
static size_t capture(const struct transaction *tx, const struct registers *registers,
		      const struct argument *it, uint8_t *out)
{
	const struct open_call *call = shadow_top(tx);
	const uint64_t *stack = (const uint64_t *)call->frame + 1;
	struct surroundings surroundings = recorder_surroundings(tx->recorder, call->site, stack);
	struct ctrace_value value = { .kind = shape_of(it)->kind, .size = shape_of(it)->size };
	unsigned place = it->place & ~CTRACE_BY_REFERENCE;
	bool is_on_stack = place >= CTRACE_ON_STACK;
	uint64_t address = (uintptr_t)stack + (place - CTRACE_ON_STACK) * sizeof *stack;

	value.hops = is_on_stack + (place != it->place) + (value.kind == CTRACE_VALUE_STRING);
	return caption_capture_value(&value, is_on_stack ? &address : &registers->words[place],
				     &surroundings, out);
}

static void append(struct draft *draft, const char *text)
{
	while ((draft->text[draft->text_bytes] = *text++))
		draft->text_bytes++;
}

/* `opening` begins the placeholder, if there is one. */
static void append_value(struct draft *draft, const struct argument *it, const char *opening)
{
	if (has_value(it)) {
		append(draft, opening);
		append(draft, shape_of(it)->placeholder);
		append(draft, "}");
	} else if (it->type == CTRACE_ARGUMENT_VARIADIC) {
		append(draft, "...");
	} else {
		append(draft, it->type == CTRACE_ARGUMENT_OPAQUE ? "{…}" : "(optimised out)");
	}
}

static bool has_room(const struct draft *draft, const struct argument *it)
{
	bool is_text = has_value(it) && shape_of(it)->kind != CTRACE_VALUE_BYTES;
	size_t value_bytes = is_text ? CAPTION_MAX_VALUE_BYTES : MAX_SCALAR_BYTES;

	return draft->text_bytes + it->name_bytes + TEXT_MARGIN_BYTES <= draft->text_room &&
	       draft->fields->value_bytes + value_bytes <= draft->value_room;
}

static void add_argument(struct transaction *tx, const struct registers *registers,
			 const struct argument *it, struct draft *draft)
{
	struct trace_caption *fields = draft->fields;

	for (size_t i = 0; i < it->name_bytes; i++) {
		/* The elements of a parameter pack are called rest#0, rest#1 and so on. */
		if (it->name[i] == '#')
			draft->text[draft->text_bytes++] = '#';
		draft->text[draft->text_bytes++] = it->name[i];
	}
	append(draft, it->name_bytes ? "=" : "");
	append_value(draft, it, "#{");
	if (has_value(it))
		fields->value_bytes +=
			capture(tx, registers, it, fields->values + fields->value_bytes);
}

/* Returns false, and writes nothing, if a plan has too little room. */
static bool write_in(struct transaction *tx, const struct registers *registers, struct draft *draft,
		     bool may_cut)
{
	struct layout layout;
	struct argument result = begin_layout(tx, &layout);

	*draft->fields = (struct trace_caption){ 0 };
	while (*layout.at) {
		struct argument it = next_argument(&layout);

		append(draft, draft->text_bytes ? " " : "");
		if (!has_room(draft, &it)) {
			if (!may_cut)
				return false;
			append(draft, "…");
			break;
		}
		add_argument(tx, registers, &it, draft);
	}
	if (result.type != CTRACE_ARGUMENT_VOID) {
		append(draft, draft->text_bytes ? " -> " : "-> ");
		append_value(draft, &result, "#{>");
	}
	if (draft->text_bytes)
		events_write_caption(tx, EXTENSION_CAPTION, draft->fields, draft->text);
	return true;
}

static __attribute__((noinline)) bool write_short(struct transaction *tx,
						  const struct registers *registers)
{
	uint8_t fields[sizeof(struct trace_caption) + PLANNED_VALUE_BYTES];
	char text[PLANNED_TEXT_BYTES];

	return write_in(tx, registers,
			&(struct draft){ (struct trace_caption *)fields, PLANNED_VALUE_BYTES, text,
					 0, sizeof text },
			false);
}

static __attribute__((noinline)) void write_long(struct transaction *tx,
						 const struct registers *registers)
{
	uint8_t fields[sizeof(struct trace_caption) + MAX_CAPTION_BYTES];
	char text[MAX_TEXT_BYTES];

	write_in(tx, registers,
		 &(struct draft){ (struct trace_caption *)fields, MAX_CAPTION_BYTES, text, 0,
				  sizeof text },
		 true);
}

static bool is_wanted(const struct transaction *tx, const struct registers *registers)
{
	const struct open_call *call = shadow_top(tx);

	return registers && !tx->refused && tx->depth && call->site->shows_arguments &&
	       !(call->flags & CALL_HIDDEN) && site_is_mapped(call->site);
}

void arguments_write(struct transaction *tx, const struct registers *registers)
{
	if (is_wanted(tx, registers) && !write_short(tx, registers) && transaction_needs_mask(tx))
		write_long(tx, registers);
}

static __attribute__((noinline)) void write_result(struct transaction *tx,
						   const struct registers *registers)
{
	struct layout layout;
	struct argument result = begin_layout(tx, &layout);
	uint8_t room[sizeof(struct trace_caption) + CAPTION_MAX_VALUE_BYTES];
	char text[TEXT_MARGIN_BYTES];
	struct draft draft = { (struct trace_caption *)room, .text = text };

	if (!has_value(&result))
		return;
	append_value(&draft, &result, "#{");
	*draft.fields = (struct trace_caption){ 0 };
	draft.fields->result_bytes = capture(tx, registers, &result, draft.fields->values);
	events_write_caption(tx, EXTENSION_RESULT, draft.fields, text);
}

void arguments_write_result(struct transaction *tx, const struct registers *registers)
{
	if (is_wanted(tx, registers))
		write_result(tx, registers);
}
