/* An ordinary call's entry and return in a plain stream, as fast_path.h would write them. */
#include "runtime/calls/filter.h"
#include "runtime/hooks/hook_macros_x86_64.h"

__attribute__((used)) static void define_constants(void)
{
	DEFINE_HOOK_CONSTANTS();
	AT(position, recorder, position);
	AT(byte_limit, recorder, byte_limit);
	AT(depth_limit, recorder, depth_limit);
	AT(calls, recorder, shadow_stack);
	AT(stamp, recorder, stamp);
	AT(packet, recorder, streams[STREAM_MAIN].packet);
	AT(last_ticks, recorder, streams[STREAM_MAIN].last_ticks);
	AT(buckets, recorder, sites.buckets);
	AT(mask, recorder, sites.mask);
	AT(stack_low, recorder, stack_low);
	AT(stack_high, recorder, stack_high);
	AT(has_fibers, process_state, has_fibers);
	AT(probe, cached_site, key.probe);
	AT(origin, cached_site, key.origin);
	AT(next, cached_site, next);
	AT(fast_distance, cached_site, fast_distance);
	AT(fast_slack, cached_site, fast_slack);
	AT(fast_record, cached_site, fast_record);
	AT(fast_advance, cached_site, fast_advance);
	AT(kind, cached_site, kind);
	AT(frame, open_call, frame);
	AT(site, open_call, site);
	AT(return_address, open_call, return_address);
	AT(tail, open_call, tail);
	AT(flags, open_call, flags);
	AT(progress, trace_packet, content_bits);
	CONSTANT(call_bytes, sizeof(struct open_call));
	CONSTANT(below_level, CALL_ONE_LEVEL - 1);
	CONSTANT(calls_shift, POSITION_CALLS_SHIFT);
	CONSTANT(epoch_shift, POSITION_EPOCH_SHIFT);
	CONSTANT(depth_shift, POSITION_DEPTH_SHIFT);
	CONSTANT(hash_factor, SITE_HASH_FACTOR);
	CONSTANT(hash_shift, SITE_HASH_SHIFT);
	CONSTANT(short_time_span, TRACE_SHORT_TIME_SPAN);
	CONSTANT(unprobed_caller, SITE_UNPROBED_CALLER);
	CONSTANT(signal_handler, SITE_SIGNAL_HANDLER);
	CONSTANT(form_bits, TRACE_FORM_BITS);
	CONSTANT(form_exit, FORM_EXIT);
}

// clang-format off
__asm__(".pushsection .text\n"
	HOOK_MACROS
	".set .Lbytes_mask, (1 << .Lcalls_shift) - 1\n"
	".set .Lexit_advance, 2 - (1 << .Ldepth_shift)\n"

	/* Finds the open call whose depth is in %rax. */
	".macro find_innermost call\n"
	"	imul $.Lcall_bytes, %eax, %eax\n"
	"	mov .Lcalls(%rdi), \\call\n"
	"	add %rax, \\call\n"
	".endm\n"

	/* Leaves the position in %r8, and its depth in %rax. */
	".macro read_position\n"
	"	mov .Lposition(%rdi), %r8\n"
	"	check_stamp %rdi\n"
	"	mov %r8d, %eax\n"
	"	and $.Lbytes_mask, %eax\n"
	"	cmp .Lbyte_limit(%rdi), %eax\n"
	"	jae 8f\n"
	"	mov %r8, %rax\n"
	"	shr $.Ldepth_shift, %rax\n"
	".endm\n"

	/*
	 * No store may come before this, not even the one that arms the sequence: until its frame is
	 * checked, the probe may be that of a clone() that shares the thread's storage.
	 */
	".macro begin_commit\n"
	"	begin_sequence 8f\n"
	"	cmp %r8, .Lposition(%rdi)\n"
	"	jne 8f\n"
	".endm\n"

	/* Reads the clock into %rdx. Gives up if a short record cannot hold the time. */
	".macro read_clock\n"
	"	rdtsc\n"
	"	shl $32, %rdx\n"
	"	or %rax, %rdx\n"
	"	add clock_offset(%rip), %rdx\n"
	"	mov %rdx, %rax\n"
	"	sub .Llast_ticks(%rdi), %rax\n"
	"	cmp $.Lshort_time_span, %rax\n"
	"	jae 8f\n"
	".endm\n"

	/* `record` lacks only its time. As COMMIT_END, it publishes in a second sequence. */
	".macro commit_record name, record, begins_call, registers:vararg\n"
	"	mov %edx, %eax\n"
	"	shl $.Lform_bits, %eax\n"
	"	movzwl %ax, %eax\n"
	"	or \\record, %eax\n"
	"	mov %r8d, %ecx\n"
	"	and $.Lbytes_mask, %ecx\n"
	"	add .Lpacket(%rdi), %rcx\n"
	"	mov %eax, (%rcx)\n"
	".if \\begins_call\n"
	"	add .Lfast_advance(%rsi), %r8\n"
	".else\n"
	"	movabs $.Lexit_advance, %rax\n"
	"	add %rax, %r8\n"
	".endif\n"
	"	mov %r8, .Lposition(%rdi)\n"
	"2:	mov %rdx, .Llast_ticks(%rdi)\n"
	"	lea (, %r8, 8), %edx\n"
	"	and $.Lbytes_mask * 8, %edx\n"
	".if \\begins_call\n"
	"	mov %r8, %rax\n"
	"	shl $64 - .Lepoch_shift, %rax\n"
	"	shr $64 - .Lepoch_shift + .Lcalls_shift, %rax\n"
	"	shl $32, %rax\n"
	"	or %rax, %rdx\n"
	".endif\n"
	"4:	begin_sequence .L\\name\\()_publish_again\n"
	"	cmp %r8, .Lposition(%rdi)\n"
	"	jne 2f\n"
	"	mov .Lpacket(%rdi), %rax\n"
	".if \\begins_call\n"
	"	mov %rdx, .Lprogress(%rax)\n"
	".else\n"
	"	mov %edx, .Lprogress(%rax)\n"
	".endif\n"
	"2:	return \\registers\n"
	"	.long .Lsignature\n"
	".L\\name\\()_publish_again:\n"
	"	jmp 4b\n"
	".endm\n"

	/* The probe is at 56(%rsp), and the frame at 64. */
	"begin stream_enter, %rdi, rax, rcx, rdx, rsi, rdi, r8, r9\n"
	"	read_position\n"
	"	cmp .Ldepth_limit(%rdi), %eax\n"
	"	jae 8f\n"
	"	find_innermost %r9\n"
	"	lea 64(%rsp), %rax\n"
	"	cmp %rax, .Lframe(%r9)\n"
	"	je 8f\n" /* a tail call */
	/* The clock is read first, so that the lookup's cache misses overlap the callee's work. */
	"	read_clock\n"
	"	mov 64(%rsp), %rcx\n"
	"	lea (%rcx, %rcx, 8), %rax\n"
	"	add 56(%rsp), %rax\n"
	"	movabs $.Lhash_factor, %rsi\n"
	"	imul %rsi, %rax\n"
	"	shr $.Lhash_shift, %rax\n"
	"	and .Lmask(%rdi), %rax\n"
	"	mov .Lbuckets(%rdi), %rsi\n"
	"	lea -.Lnext(%rsi, %rax, 8), %rsi\n"
	"	mov 56(%rsp), %rax\n"
	"5:	mov .Lnext(%rsi), %rsi\n"
	"	test %rsi, %rsi\n"
	"	jz 8f\n"
	"	cmp .Lorigin(%rsi), %rcx\n"
	"	jne 5b\n"
	"	cmp .Lprobe(%rsi), %rax\n"
	"	jne 5b\n"
	"	mov .Lframe(%r9), %rax\n"
	"	lea 64(%rsp), %rcx\n"
	"	sub %rcx, %rax\n"
	"	sub .Lfast_distance(%rsi), %rax\n"
	"	cmp .Lfast_slack(%rsi), %rax\n"
	"	ja 6f\n"
	"7:	begin_commit\n"
	"	lea 64(%rsp), %rcx\n"
	"	mov %rcx, .Lcall_bytes + .Lframe(%r9)\n"
	"	mov (%rcx), %rax\n"
	"	mov %rax, .Lcall_bytes + .Lreturn_address(%r9)\n"
	"	mov %rsi, .Lcall_bytes + .Lsite(%r9)\n"
	"	movq $0, .Lcall_bytes + .Ltail(%r9)\n"
	"	mov .Lflags(%r9), %rax\n"
	"	or $.Lbelow_level, %rax\n"
	"	mov .Lkind(%rsi), %ecx\n"
	"	lea 1(%rax, %rcx), %rax\n"
	"	mov %rax, .Lcall_bytes + .Lflags(%r9)\n"
	"	cmpl $0, .Lfast_record(%rsi)\n"
	"	je 8f\n"
	"	commit_record enter, .Lfast_record(%rsi), 1, r9, r8, rdi, rsi, rdx, rcx, rax\n"
	/* As repeats_callback(), for a frame that is in %rcx. */
	"6:	mov .Lkind(%rsi), %eax\n"
	"	and $.Lunprobed_caller | .Lsignal_handler, %eax\n"
	"	cmp $.Lunprobed_caller, %eax\n"
	"	jne 8f\n"
	"	cmp %rsi, .Lcall_bytes + .Lsite(%r9)\n"
	"	jne 8f\n"
	"	cmpb $0, process + .Lhas_fibers(%rip)\n"
	"	jne 8f\n"
	"	cmp .Lstack_low(%rdi), %rcx\n"
	"	jb 8f\n"
	"	mov .Lframe(%r9), %rax\n"
	"	cmp .Lstack_high(%rdi), %rcx\n"
	"	jae 8f\n"
	"	test %rax, %rax\n"
	"	jz 7b\n"
	"	cmp %rax, %rcx\n"
	"	jae 8f\n"
	"	cmp .Lstack_high(%rdi), %rax\n"
	"	jae 8f\n"
	"	mov (%rax), %rax\n"
	"	cmp .Lreturn_address(%r9), %rax\n"
	"	je 7b\n"
	"	jmp 8f\n"
	"end stream_enter, plain_enter, r9, r8, rdi, rsi, rdx, rcx, rax\n"

	/* Only for a call that has its frame to itself. */
	"begin stream_leave, %rdi, rax, rcx, rdx, rdi, r8\n"
	"	read_position\n"
	"	find_innermost %rdx\n"
	"	lea 48(%rsp), %rax\n"
	"	cmp %rax, .Lframe(%rdx)\n"
	"	jne 8f\n"
	"	cmp %rax, .Lframe - .Lcall_bytes(%rdx)\n"
	"	je 8f\n"
	"	read_clock\n"
	"	begin_commit\n"
	"	commit_record leave, $.Lform_exit, 0, r8, rdi, rdx, rcx, rax\n"
	"end stream_leave, plain_leave, r8, rdi, rdx, rcx, rax\n"

	"begin array_returned, %rdi, rax, rdi\n"
	"	mov .Lposition(%rdi), %rax\n"
	"	shr $.Ldepth_shift, %rax\n"
	"	find_innermost %rdi\n"
	"	mov .Lframe(%rdi), %rax\n"
	"	compare_near %rax, 24\n"
	"	jae 8f\n"
	"	return rdi, rax\n"
	"end array_returned, fast_path_returned, rdi, rax\n"
	".popsection\n");
// clang-format on
