#include "tests/unit/support/transcript.h"

#include <inttypes.h>
#include <stdio.h>

struct thread_check {
	uint32_t depth;
	uint64_t true_ns;
	uint64_t corrected_ns;
};

static void move_on(struct thread_check *check, uint64_t true_ns, uint64_t corrected_ns)
{
	g_assert_cmpuint(true_ns, >=, check->true_ns);
	g_assert_cmpuint(corrected_ns, >=, check->corrected_ns);
	g_assert_cmpuint(corrected_ns - check->corrected_ns, <=, true_ns - check->true_ns);
	check->true_ns = true_ns;
	check->corrected_ns = corrected_ns;
}

static void begin_thread(struct consumer *self, struct thread *thread)
{
	(void)self;
	g_assert_null(thread->data);
	thread->data = g_new0(struct thread_check, 1);
}

static void enter(struct consumer *self, struct thread *thread, struct call *call)
{
	GString *text = ((struct transcript *)self)->text;
	struct thread_check *check = thread->data;
	char buffer[CAPTION_TEXT_BYTES];
	const char *caption = call_caption(call, buffer);

	g_assert_cmpuint(call->depth, ==, check->depth++);
	move_on(check, call->begin_ns, call->corrected_begin_ns);
	call->data.number = 0;
	g_string_append_printf(text, "%s%s%s", call->flags & CALL_RESUMED ? "~" : "",
			       call->flags & CALL_REENTRY ? "^" : "", call->function->name);
	if (call->site->line)
		g_string_append_printf(text, ":%u", call->site->line);
	if (caption)
		g_string_append_printf(text, "(%s)", caption);
	g_string_append(text, "{ ");
}

static void leave(struct consumer *self, struct thread *thread, struct call *call)
{
	struct thread_check *check = thread->data;

	g_assert_cmpuint(call->depth, ==, --check->depth);
	g_assert_cmpuint(call->self_ns, <=, call->total_ns);
	g_assert_cmpuint(call->self_ns + call->data.number, ==, call->total_ns);
	move_on(check, call->end_ns, call->corrected_begin_ns + call->total_ns);
	if (call->depth)
		call_parent(call)->data.number += call->total_ns;
	g_string_append_printf(
		((struct transcript *)self)->text, "}%s%s%s%" PRIu64 "/%" PRIu64 " ",
		call->flags & CALL_INFERRED ? "?" : "", call->flags & CALL_SUSPENDED ? "~" : "",
		call->flags & CALL_UNFINISHED ? "!" : "", call->total_ns, call->self_ns);
}

static void end_thread(struct consumer *self, struct thread *thread)
{
	(void)self;
	g_assert_cmpuint(((struct thread_check *)thread->data)->depth, ==, 0);
	g_clear_pointer(&thread->data, g_free);
}

struct transcript transcript_new(void)
{
	return (struct transcript){ { .begin_thread = begin_thread,
				      .enter = enter,
				      .leave = leave,
				      .end_thread = end_thread },
				    g_string_new(NULL) };
}

bool transcript_is(struct transcript *transcript, const char *expected)
{
	g_autofree char *text = g_strchomp(g_string_free(transcript->text, FALSE));

	if (strcmp(text, expected) == 0)
		return true;
	fprintf(stderr, "\nexpected: %s\n     got: %s\n", expected, text);
	return false;
}
