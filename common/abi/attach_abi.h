/*
 * How `ctrace record -p` reaches a running process. docs/probe-abi.md has the steps.
 *
 * `record` writes a request into the process's memory, and opens the modules' gates. The next entry
 * probe then calls its module's stub. That may be inside malloc(), the loader or a signal handler,
 * so the stub calls no library and waits for no lock.
 */
#ifndef CTRACE_ATTACH_ABI_H
#define CTRACE_ATTACH_ABI_H

#include <stdbool.h>

#include "common/abi/probe_abi.h"

/* The start of a segment that `record` fills for one process. The stub maps the image in it. */
struct attach_head {
	uint64_t token;
	uint64_t image_at, image_bytes;
	uint64_t code_at, code_bytes, entry_at; /* within the image */
};

struct attach_anchor;
struct module_state;

/* Returns 0 or a negative errno value. The anchor is locked, and signals are masked. */
typedef long attach_entry(const struct attach_head *head, struct attach_anchor *anchor);

struct attach_runtime {
	attach_entry *begin;
	/* These two are NULL unless it is an image. */
	void (*add_module)(struct module_state *state);
	void (*give_way)(
		struct attach_anchor *anchor); /* to a runtime that the loader has loaded */
};

enum attach_phase {
	ATTACH_NONE,
	ATTACH_PREPARING, /* `record` is writing to modules, so none may come or go */
	ATTACH_READY,
};

/* `record` writes it in one piece. */
struct attach_request {
	uint32_t phase;
	int32_t segment;
} __attribute__((aligned(8)));

/* A process's modules share the one in the first of them. */
struct attach_anchor {
	struct attach_request request;
	uint64_t token;
	uint64_t asked_ticks;    /* when the gates were opened */
	uint64_t answered_token; /* set after the answer */
	int64_t answer;          /* of the attach_entry */
	uint32_t lock; /* 0, ANCHOR_HELD_BRIEFLY, or the pid of a process whose stub holds it */
	struct module_state *modules;
	const struct attach_runtime *runtime; /* or NULL */
};

#define ANCHOR_HELD_BRIEFLY UINT32_MAX

struct module_state {
	struct ctrace_module module;
	__typeof__(ctrace_module_detach) *detach; /* NULL while it is not attached */
	struct attach_anchor *anchor;             /* set from its constructor to its destructor */
	bool has_begun;                           /* its constructor has looked for a runtime */
	struct module_state *next;
	struct attach_anchor own_anchor;
};

#endif
