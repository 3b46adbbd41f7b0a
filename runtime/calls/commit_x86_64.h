/* The stores form a restartable sequence: the kernel aborts it before running a signal handler. */
#ifndef CTRACE_COMMIT_X86_64_H
#define CTRACE_COMMIT_X86_64_H

#include <sys/rseq.h>

#include "runtime/calls/recorder.h"

static inline bool commit_suits_thread(void)
{
	const struct rseq *rseq =
		(void *)((char *)__builtin_thread_pointer() + process.facts.rseq_offset);

	return process.facts.has_rseq && (int32_t)rseq->cpu_id >= 0;
}

/* The kernel has already aborted any interrupted commit. */
static inline bool commit_abort_interrupted(struct recorder *recorder)
{
	(void)recorder;
	return false;
}

/*
 * An abort's target follows the signature. It lies inside the function, where the unwind tables
 * cover it, because that is where a signal handler finds the thread.
 */
// clang-format off
#define COMMIT_ARM                                                                                 \
	".pushsection .data.rel.ro, \"aw\"\n"                                                      \
	".balign 32\n"                                                                             \
	"3:	.long 0, 0\n"                                                                      \
	"	.quad 1f, 2f - 1f, 4f\n"                                                           \
	".popsection\n"                                                                            \
	"	jmp 41f\n"                                                                         \
	"	.long %c[signature]\n"                                                             \
	"4:	jmp %l[moved]\n"                                                                   \
	"41:	mov %[rseq], %%rdx\n"                                                              \
	"	lea 3b(%%rip), %%rax\n"                                                            \
	"	mov %%rax, %%fs:%c[sequence](%%rdx)\n"                                             \
	"1:\n"

#define COMMIT_BEGIN                                                                               \
	COMMIT_ARM                                                                                 \
	"	cmp %[from], %c[position](%[recorder])\n"                                          \
	"	jne %l[moved]\n"                                                                   \
	"	mov %c[packet](%[recorder]), %%rdx\n"                                              \
	"	mov %k[from], %%eax\n"                                                             \
	"	and %[bytes_mask], %%eax\n"

/*
 * Computes the packet's progress word from the new position, and publishes it in a sequence of its own: the
 * forwarder sends what is published, so an abort must not take that back.
 */
#define COMMIT_END                                                                                 \
	"	mov %k[to], %%eax\n"                                                               \
	"	and %[bytes_mask], %%eax\n"                                                        \
	"	mov %[to], %[from]\n"                                                              \
	"	shl %[above_calls], %[from]\n"                                                     \
	"	shr %[below_calls], %[from]\n"                                                     \
	"	shl $32, %[from]\n"                                                                \
	"	lea (%[from], %%rax, 8), %%rax\n"                                                  \
	"	mov %[to], %c[position](%[recorder])\n"                                            \
	".pushsection .data.rel.ro, \"aw\"\n"                                                      \
	".balign 32\n"                                                                             \
	"8:	.long 0, 0\n"                                                                      \
	"	.quad 6f, 7f - 6f, 9f\n"                                                           \
	".popsection\n"                                                                            \
	"2:	nopl %c[signature](%%rax)\n"                                                       \
	"9:	mov %[rseq], %%rdx\n"                                                              \
	"	lea 8b(%%rip), %[from]\n"                                                          \
	"	mov %[from], %%fs:%c[sequence](%%rdx)\n"                                           \
	"6:	cmp %[to], %c[position](%[recorder])\n"                                            \
	"	jne 7f\n"                                                                          \
	"	mov %c[packet](%[recorder]), %%rdx\n"                                              \
	"	mov %%rax, %c[progress](%%rdx)\n"                                                  \
	"7:\n"

#define COMMIT_INPUTS COMMIT_INPUTS_WITH(process.facts.rseq_offset)
#define COMMIT_INPUTS_WITH(rseq_offset)                                                            \
	[recorder] "r"(recorder), [rseq] "m"(rseq_offset),                                         \
	[signature] "i"(RSEQ_SIG), [sequence] "i"(offsetof(struct rseq, rseq_cs)),                 \
	[position] "i"(offsetof(struct recorder, position)),                                       \
	[packet] "i"(offsetof(struct recorder, streams[STREAM_MAIN].packet)),                                    \
	[progress] "i"(offsetof(struct trace_packet, content_bits)),                               \
	[bytes_mask] "i"(POSITION_ONE_CALL - 1), [above_calls] "i"(64 - POSITION_EPOCH_SHIFT),     \
	[below_calls] "i"(64 - POSITION_EPOCH_SHIFT + POSITION_CALLS_SHIFT)

_Static_assert(sizeof(struct open_call) == 48, "the commits store its words by number");

#define COMMIT static inline __attribute__((always_inline)) bool

/* Commits up to 8 bytes of records. */
COMMIT commit_word(struct recorder *recorder, uint64_t from, uint64_t to, uint64_t records)
{
	__asm__ volatile goto(COMMIT_BEGIN
		"	mov %[records], (%%rdx, %%rax)\n"
		COMMIT_END
		: [from] "+&r"(from)
		: COMMIT_INPUTS, [to] "r"(to), [records] "r"(records)
		: "rax", "rdx", "memory", "cc"
		: moved);
	return true;
moved:
	return false;
}

/* Commits an entry record, and the call that it opens above `top`. */
COMMIT commit_entry(struct recorder *recorder, uint64_t from, uint64_t to, uint32_t record,
		    struct open_call *top, const uintptr_t *frame, const struct cached_site *site,
		    uint64_t flags)
{
	__asm__ volatile goto(COMMIT_BEGIN
		"	movl %[record], (%%rdx, %%rax)\n"
		"	mov %[frame], 48(%[top])\n"
		"	mov %[site], 56(%[top])\n"
		"	mov (%[frame]), %%rax\n"
		"	mov %%rax, 64(%[top])\n"
		"	movq $0, 72(%[top])\n"
		"	mov %[flags], 80(%[top])\n"
		COMMIT_END
		: [from] "+&r"(from)
		: COMMIT_INPUTS, [to] "r"(to), [record] "re"(record), [top] "r"(top), [frame] "r"(frame),
		  [site] "r"(site), [flags] "r"(flags)
		: "rax", "rdx", "memory", "cc"
		: moved);
	return true;
moved:
	return false;
}

/* Only notes the tail call that `top` goes on to. */
COMMIT commit_tail(struct recorder *recorder, uint64_t from, struct open_call *top,
		   const struct ctrace_point *tail)
{
	__asm__ volatile goto(COMMIT_BEGIN
		"	mov %[tail], %[field]\n"
		"2:\n"
		: [field] "+m"(top->tail)
		: COMMIT_INPUTS, [from] "r"(from), [tail] "r"(tail)
		: "rax", "rdx", "memory", "cc"
		: moved);
	return true;
moved:
	return false;
}

/* Commits any records, which it copies in whole words, and `count` open calls. */
COMMIT commit_all(struct recorder *recorder, uint64_t from, uint64_t to, const void *records,
		  size_t bytes, struct open_call *slots, const struct open_call *calls, size_t count)
{
	size_t call_bytes = count * sizeof *calls;
	uint64_t word;
	size_t at;

	__asm__ volatile goto(COMMIT_BEGIN
		"	add %%rdx, %%rax\n"
		"	xor %k[at], %k[at]\n"
		"5:	mov (%[records], %[at]), %[word]\n"
		"	mov %[word], (%%rax, %[at])\n"
		"	add $8, %[at]\n"
		"	cmp %[bytes], %[at]\n"
		"	jb 5b\n"
		"	xor %k[at], %k[at]\n"
		"	jmp 52f\n"
		"51:\n"
		".irp field, 0, 8, 16, 24, 32, 40\n"
		"	mov \\field(%[calls], %[at]), %[word]\n"
		"	mov %[word], \\field(%[slots], %[at])\n"
		".endr\n"
		"	add $48, %[at]\n"
		"52:	cmp %[call_bytes], %[at]\n"
		"	jb 51b\n"
		COMMIT_END
		: [from] "+&r"(from), [word] "=&r"(word), [at] "=&r"(at)
		: COMMIT_INPUTS, [to] "r"(to), [records] "r"(records), [bytes] "rm"(bytes), [slots] "r"(slots),
		  [calls] "r"(calls), [call_bytes] "rm"(call_bytes)
		: "rax", "rdx", "memory", "cc"
		: moved);
	return true;
moved:
	return false;
}

// clang-format on

#endif
