/*
 * What the plugin puts into users' binaries and the runtime relies on. docs/probe-abi.md explains.
 *
 * On x86-64 a probe tests its module's mode, and calls one of the module's hooks unless it is off:
 *
 *	cmpb	$0, hooks(%rip)
 *	je	1f
 *	call	*hooks+OFFSET(%rip)
 *	nopl	descriptor(%rip)
 *   1:
 *
 * An entry probe tests the module's gate instead, through which other processes pause it.
 * A hook preserves all registers but the flags, and finds the descriptor at its return address.
 * Entries and returns can also count a call without a hook: see counting_abi.h.
 * The portable probe is `if (hook) hook(descriptor, argument)`; hooks_portable.c has the arguments.
 */
#ifndef CTRACE_PROBE_ABI_H
#define CTRACE_PROBE_ABI_H

#include <stddef.h>
#include <stdint.h>

#include "common/abi/caption_abi.h"

#ifdef CTRACE_PORTABLE
#define CTRACE_ABI_VERSION 0x10002
#else
#define CTRACE_ABI_VERSION 2
#endif

/*
 * Each module has its own hidden copy. The names hold the ABI's version, so objects can be mixed.
 */
#define CTRACE_HOOKS_SYMBOL "__ctrace_hooks_2"
#define CTRACE_GATE_SYMBOL "__ctrace_gate_2"
#define CTRACE_RETURN_SYMBOL "__ctrace_return_2"
#define CTRACE_RUNTIME_PATH_SYMBOL "__ctrace_runtime_path_2"
#define CTRACE_SAVING_RETURN_AT 64      /* the return routine's entry that keeps all registers */
#define CTRACE_RETURN_ROUTINE_BYTES 160 /* at most */
#define CTRACE_BODIES_SECTION ".ctrace.bodies.2"

#define CTRACE_RUNTIME_FILE "libctrace.so.1"
#define CTRACE_RUNTIME_VARIABLE "CTRACE_RUNTIME"

/* A call's frame is the address of its return address. */
enum ctrace_hook {
	/* The stack pointer is the frame. */
	CTRACE_HOOK_ENTER,  /* ctrace_body */
	CTRACE_HOOK_LEAVE,  /* ctrace_body; ends every call in this frame */
	CTRACE_HOOK_RETURN, /* the same with no descriptor; it is jumped to, and returns for the
			       function */
	CTRACE_HOOK_TAIL,   /* ctrace_point; before a direct tail call */
	CTRACE_HOOK_TAIL_INDIRECT, /* ctrace_point; the target has been pushed */
	/* The stack pointer is as at a call. */
	CTRACE_HOOK_RETURNED, /* ctrace_body; the callee may have left by a tail call */
	CTRACE_HOOK_LANDED,   /* ctrace_body; after setjmp and its like */
	CTRACE_HOOK_CAUGHT,   /* ctrace_body; at an exception's landing pad */
	/* Anywhere in a function, with an argument in %r11. */
	CTRACE_HOOK_ENTER_POINT, /* ctrace_point; %r11 points to the frame and caption words */
	CTRACE_HOOK_LEAVE_POINT, /* ctrace_point; %r11 is the frame */
	CTRACE_HOOK_NAMED,       /* ctrace_body; after a call that names a thread, like RETURNED */
	/* ctrace_body; the stack pointer is the frame of a stub that may wait, or end a wait. */
	CTRACE_HOOK_LOCK,
	CTRACE_HOOK_COUNT,
};

enum ctrace_mode {
	CTRACE_MODE_OFF,
	CTRACE_MODE_TIMING,
	CTRACE_MODE_COUNTING, /* threads may count calls as well */
};

/* A System V segment. The kernel gives its id out again, so the segment has the token too. */
struct ctrace_segment {
	uint64_t token;
	uint64_t bytes;
	int64_t id;
};

struct ctrace_hooks {
	uint8_t mode;
	long thread_offset; /* from the thread pointer to the pointer of counting_abi.h */
	void (*hook[CTRACE_HOOK_COUNT])(void);
	void (*set_paused)(int is_paused); /* for CTRACE_PAUSE(); NULL without a runtime */
	struct ctrace_waiters *waiters;    /* see library_abi.h; set before the mode */
	struct ctrace_segment buffers;     /* of the last recording, for `record -p` to see */
};

#ifdef CTRACE_PORTABLE
#define CTRACE_GATE_PAGE_BYTES (64 << 10)
#else
#define CTRACE_GATE_PAGE_BYTES 4096
#endif

/* The runtime maps other memory over each of these pages. */
struct ctrace_gate {
	/*
	 * 0 or 1. A recording shares the page, so that it can resume a program whose probes are
	 * off.
	 */
	uint8_t is_open __attribute__((aligned(CTRACE_GATE_PAGE_BYTES)));
#ifndef CTRACE_PORTABLE
	/* All ones while entry probes may count. A fork wipes it, so a child counts nothing. */
	uint64_t thread_mask __attribute__((aligned(CTRACE_GATE_PAGE_BYTES)));
#endif
};

/* On x86-64 a RETURNED probe after a call tests a byte of its own, in place of the mode. */
enum ctrace_switch {
	CTRACE_SWITCH_ON = 1 << 0,
	CTRACE_SWITCH_NEEDLESS = 1 << 1, /* the rest of its file has proved that */
	CTRACE_SWITCH_PIN = 1 << 2,      /* from here up, the runtime counts reasons to stay on */
};

/* Relative to its own address, so that descriptors need no relocation. 0 refers to nothing. */
typedef int32_t ctrace_offset;

/* For an offset that is known not to be 0. */
static inline const void *ctrace_reach(const ctrace_offset *offset)
{
	return (const char *)offset + *offset;
}

static inline const void *ctrace_follow(const ctrace_offset *offset)
{
	return *offset ? ctrace_reach(offset) : NULL;
}

static inline const char *text_at(const ctrace_offset *offset)
{
	return *offset ? (const char *)ctrace_reach(offset) : "";
}

/* Descriptors */

enum ctrace_function_flag {
	CTRACE_FUNCTION_HIGHLIGHT = 1 << 0,
	CTRACE_FUNCTION_STATIC = 1 << 1,
	CTRACE_FUNCTION_MEMBER = 1 << 2,
	CTRACE_FUNCTION_LIBRARY = 1 << 3,
	CTRACE_FUNCTION_REGION = 1 << 4,
	CTRACE_FUNCTION_SYSTEM = 1 << 5,
	CTRACE_FUNCTION_UNCHECKED_CAPTION = 1 << 8,
	/* These four are no functions. Their entry points write an event, and open no call. */
	CTRACE_FUNCTION_MARK = 1 << 9,
	CTRACE_FUNCTION_COUNTER = 1 << 10,
	CTRACE_FUNCTION_FLOW = 1 << 11,
	CTRACE_FUNCTION_RESULT = 1 << 12, /* of the function with the same name and line */
	CTRACE_FUNCTION_EVENT = CTRACE_FUNCTION_MARK | CTRACE_FUNCTION_COUNTER |
				CTRACE_FUNCTION_FLOW | CTRACE_FUNCTION_RESULT,
	CTRACE_FUNCTION_SHOWS_RESULT = 1 << 13, /* its caption has #return */
	CTRACE_FUNCTION_PACKED = 1 << 14,       /* see names_abi.h; never an event */
	/* From this bit up, one bit for each namespace, outermost first: set if it is inline. */
	CTRACE_FUNCTION_INLINE_SCOPES_SHIFT = 16,
};

/* A function of the source. */
struct ctrace_function {
	ctrace_offset name; /* if it is packed, a digest, which serves only to compare names */
	union {
		struct {
			ctrace_offset bare_name;
			ctrace_offset symbol;
		};
		ctrace_offset packed_names;
	};
	ctrace_offset alias;
	ctrace_offset file;
	ctrace_offset groups;
	ctrace_offset caption;
	/* struct ctrace_value[value_count]. With no caption, the layout of argument_abi.h or 0. */
	ctrace_offset values;
	uint32_t value_count;
	uint32_t caption_bytes; /* the most that its values take in a record */
	uint32_t line;
	uint32_t flags;
	uint32_t source_hash;
	uint32_t name_hash; /* matched against a call's target_hash */
};

enum ctrace_place_flag {
	CTRACE_PLACE_CONTINUES_CALLER = 1 << 0, /* the callee is the same source function */
	CTRACE_PLACE_INLINED = 1 << 1,
	CTRACE_PLACE_WATCHED = 1 << 2, /* a probe follows the call */
	CTRACE_PLACE_JUMP = 1 << 3,    /* a tail call: `return_address` is its jump's own */
	CTRACE_PLACE_LIBRARY = 1 << 4, /* a tail call that may lead to a stub that jumps */
	CTRACE_PLACE_LANDS =
		1 << 5,             /* an exit point that ends only the calls inside its function */
	CTRACE_PLACE_LOCK = 1 << 6, /* see library_abi.h */
};

/* The source location of a call. */
struct ctrace_place {
	ctrace_offset file;
	uint32_t line : 25;
	uint32_t flags : 7;
	uint32_t target_hash; /* the callee's name_hash; 0 for an indirect call */
};

/* One with no return address holds the hash of an alias of the body, in place.target_hash. */
struct ctrace_call {
	ctrace_offset return_address;
	struct ctrace_place place;
};

struct ctrace_code {
	ctrace_offset start;
	uint32_t size;
};

enum ctrace_body_flag {
	/* It is not annotated, and its callees can find its frame. */
	CTRACE_BODY_COUNTABLE = 1 << 0,
	CTRACE_BODY_HAS_INLINED_CALLS = 1 << 1, /* with probes */
	/* Without probes it would be little but a jump to a library. */
	CTRACE_BODY_FORWARDS = 1 << 2,
	CTRACE_BODY_PROTECTS = 1 << 3, /* it calls mprotect() */
	CTRACE_BODY_STUB = 1 << 4,     /* see library_abi.h */
	CTRACE_BODY_JUMPS = 1 << 5,    /* a stub that is no wrapper */
	CTRACE_BODY_LOCK_SHIFT = 8,    /* from this bit up, a stub's enum ctrace_lock_operation */
};

#define CTRACE_BODY_MAGIC 0x9c7ace02U

/*
 * The machine code of a function or of one of its clones. The linker puts a module's bodies side by
 * side in CTRACE_BODIES_SECTION, and the runtime finds the section's ends by the magic number.
 * Symbols for the ends would keep every function alive under --gc-sections.
 */
struct ctrace_body {
	uint32_t magic;
	/*
	 * At a call, the frame is frame_distance above the stack pointer, plus at most frame_slack.
	 */
	uint32_t frame_distance;
	uint32_t frame_slack;
	ctrace_offset function; /* 0 if only the calls inlined here have probes */
	struct ctrace_code hot;
	struct ctrace_code cold;
	ctrace_offset calls; /* struct ctrace_call[call_count] */
	uint32_t call_count;
	ctrace_offset switches; /* uint8_t[switch_count], writable */
	uint32_t switch_count;
	int32_t key_factor; /* see counting_abi.h; 0 if only the hooks count its calls */
	uint32_t flags;
};

/* A tail call; or the entry or exit of a call that is inlined or has a caption. */
struct ctrace_point {
	ctrace_offset body;
	ctrace_offset function; /* the one entered or left */
	struct ctrace_place place;
};

/* Modules */

struct ctrace_module {
	uint32_t abi_version;
	struct ctrace_hooks *hooks;
	struct ctrace_gate *gate;
	const struct ctrace_body *any_body;
	const void *elf_header;       /* NULL if it is not loaded */
	long (*counter_offset)(void); /* see instructions_abi.h; NULL if no code is counted */
	/* The two entry hooks while the gate is closed; see attach_abi.h. */
	void (*stub)(void), (*point_stub)(void);
	void (*look_for_request)(void); /* what they call */
	uintptr_t return_routine;       /* 0 for the portable probe */
};

/* The runtime's entry points, called before a module's constructors and after its destructors. */
void ctrace_module_attach(const struct ctrace_module *module, int argc, char **argv);
void ctrace_module_detach(const struct ctrace_module *module);

#endif
