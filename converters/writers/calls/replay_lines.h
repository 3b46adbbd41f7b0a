/* The text of `replay`, a line at a time. */
#ifndef CTRACE_REPLAY_LINES_H
#define CTRACE_REPLAY_LINES_H

#include "common/base/ansi.h"
#include "converters/model/call.h"

enum replay_line_kind {
	LINE_CALL,
	LINE_OPEN_CALL, /* its duration is not known yet, and comes in a LINE_RETURN */
	LINE_RETURN,
	LINE_INSTANT,
};

struct replay_line {
	const struct site *site;    /* NULL for an instant */
	char *text;                 /* a call's caption or NULL, or an instant's text */
	struct call_values *values; /* or NULL */
	uint64_t total_ns;
	uint32_t depth;
	uint32_t flags : 24;
	uint32_t kind : 8;
};

struct replay_printer {
	struct ansi ansi;
	const struct thread *thread; /* of the line before */
};

/* A heading comes first if the line before was another thread's. */
void replay_print_line(struct replay_printer *printer, const struct thread *thread,
		       const struct replay_line *line);

/* Names `call`, which is still open, and its callers. Returns NULL when out of memory. */
char *replay_describe_last_stack(const struct call *call);
void replay_print_last_stack(struct replay_printer *printer, const struct thread *thread,
			     const char *last_stack);

void replay_print_warnings(struct replay_printer *printer, const struct run *run);

/* Returns a string to free(), or NULL when out of memory. */
char *replay_describe_instant(const struct instant *instant);

#endif
