/* What `ctrace record -p` tells a runtime, which can ask neither libc nor /proc at that moment. */
#ifndef CTRACE_ATTACH_ORDER_H
#define CTRACE_ATTACH_ORDER_H

#include "common/abi/attach_abi.h"
#include "common/format/trace_format.h"
#include "runtime/session/settings.h"

#define ATTACH_IMAGE_FILE "ctrace-attach.so"
#define ATTACH_VERSION CTRACE_VERSION

/* What a runtime knows of its process from the start. */
struct process_facts {
	char host[72];
	char program[256];
	char command_line[4096];
	char thread_name[16]; /* the first thread's */
	uintptr_t main_stack_top;
	uintptr_t heap_start;     /* of the heap that brk() moves the end of */
	uintptr_t heap_end_at;    /* where the C library keeps that end; or 0 */
	uint64_t spare_addresses; /* for counting, under a limit on addresses */
	long tid_offset; /* from the thread pointer to the word that is cleared at its end; or 0 */
	long rseq_offset;
	bool has_rseq;
};

/* The addresses of what the image needs of the C library. None of these takes a lock. */
struct libc_imports {
	uintptr_t pthread_key_create, pthread_key_delete, pthread_setspecific;
	uintptr_t errno_location;
	uintptr_t clock_gettime; /* the kernel's own, in the vDSO; or 0 */
};

struct attach_order {
	struct attach_head head;
	/* The process may have a runtime of another version, which must read no further. */
	uint64_t bytes;
	char version[16];

	struct ctrace_segment buffers;
	struct trace_status status; /* for its clock */
	uint32_t pid_namespace;     /* as in struct trace_note */
	struct settings settings;
	char options[4096];
	struct process_facts facts;
	struct libc_imports imports;
};

/* Answers that are no system call's. */
#define ATTACH_IS_BUSY EBUSY
#define ATTACH_OTHER_VERSION EPROTO
#define ATTACH_NO_KEYS EAGAIN

#endif
