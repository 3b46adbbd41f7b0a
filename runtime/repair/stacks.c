#include "runtime/repair/stacks.h"

#include <signal.h>
#include <sys/param.h>

#include "runtime/sys/kernel.h"

enum {
	/* No stack is smaller than these, so nearer frames share one. */
	MIN_FIBER_STACK_BYTES = 8 << 10,
	MIN_SIGNAL_STACK_BYTES = 2 << 10,
	MAX_STACK_GROWTH_BYTES = 64 << 20,
};

void stacks_find_own(struct recorder *recorder)
{
	/* glibc puts a thread's control block at the top of its stack. */
	uintptr_t top = machine_thread_pointer();
	bool is_main = process.is_image ? recorder->tid == recorder->image.pid
					: top == process.main_thread_pointer;

	recorder->stack_high = is_main ? process.facts.main_stack_top : top;
	recorder->stack_low = recorder->stack_high / MACHINE_PAGE_BYTES * MACHINE_PAGE_BYTES;
	recorder->stack_low_is_final = recorder->has_inner_stack = false;
	recorder->signal_stack = (stack_t){ 0 };
}

/* The stack reaches down to the first page that cannot be read: its guard. */
bool stacks_is_own(struct transaction *tx, uintptr_t address)
{
	struct recorder *recorder = tx->recorder;

	if (address >= recorder->stack_high ||
	    address + MAX_STACK_GROWTH_BYTES < recorder->stack_low)
		return false;
	while (address < recorder->stack_low && !recorder->stack_low_is_final &&
	       transaction_needs_mask(tx)) {
		if (kernel_is_readable(recorder->stack_low - MACHINE_PAGE_BYTES))
			recorder->stack_low -= MACHINE_PAGE_BYTES;
		else
			recorder->stack_low_is_final = true;
	}
	return address >= recorder->stack_low;
}

bool stacks_can_read(struct transaction *tx, uintptr_t address)
{
	return stacks_is_own(tx, address) ||
	       (transaction_needs_mask(tx) && kernel_is_readable(address));
}

void stacks_note_handler(struct recorder *recorder, uintptr_t frame)
{
	if (PROBE_IS_X86_64)
		recorder->signal_stack = machine_signal_stack(frame);
}

/* Returns how many of the two addresses are on the alternate signal stack. */
static int count_on_signal_stack(const struct transaction *tx, uintptr_t a, uintptr_t b)
{
	stack_t stack = PROBE_IS_X86_64 ? tx->recorder->signal_stack : machine_signal_stack(0);

	return (a - (uintptr_t)stack.ss_sp < stack.ss_size) +
	       (b - (uintptr_t)stack.ss_sp < stack.ss_size);
}

static bool share_stack(struct transaction *tx, uintptr_t low, uintptr_t high)
{
	return high - low < MIN_FIBER_STACK_BYTES ||
	       (stacks_is_own(tx, high) && stacks_is_own(tx, low)) ||
	       (transaction_needs_mask(tx) && count_on_signal_stack(tx, low, high) == 2);
}

/* Returns the address below which the frames of the call's callees lie. */
static uintptr_t bottom_of(const struct open_call *call)
{
	return call->tail ? call->frame : call->frame - call->site->frame_distance;
}

/* The portable probe keeps a copy of the return address in the frame, which a tail call frees. */
static bool has_given_up_slot(const struct transaction *tx, const struct open_call *call)
{
	if (PROBE_IS_X86_64)
		return false;
	for (uint32_t depth = tx->depth; depth; depth--) {
		const struct open_call *inner = shadow_call(tx, depth);

		if (inner->frame == call->frame && inner->tail)
			return true;
		if (inner == call)
			break;
	}
	return false;
}

/* Unless both are on one page or on the thread's own stack, a guard page may lie between them. */
static bool is_readable_between(struct transaction *tx, uintptr_t low, uintptr_t high)
{
	return low / MACHINE_PAGE_BYTES == high / MACHINE_PAGE_BYTES ||
	       (stacks_is_own(tx, low) && stacks_is_own(tx, high));
}

static bool keeps_return_address(struct transaction *tx, const struct open_call *call,
				 uintptr_t frame)
{
	if (!call->return_address)
		return true;

	bool is_above = call->frame > frame && share_stack(tx, frame, MAX(frame, bottom_of(call)));
	uintptr_t slot = call->frame - (PROBE_IS_X86_64 ? 0 : call->site->slot_distance);

	if (has_given_up_slot(tx, call))
		return !is_above || !is_readable_between(tx, frame, call->frame) ||
		       machine_tail_target_may_run(call->frame, call->return_address, frame,
						   tx->own_frame);
	if (is_above)
		return *(const uintptr_t *)slot == call->return_address;
	/* Its stack may have been unmapped. */
	return !transaction_needs_mask(tx) ||
	       kernel_word_equals(slot, (uint32_t)call->return_address);
}

/* A fiber's stack is inside a frame if it is a local array, or comes from alloca(). */
static bool is_inside_a_frame(const struct transaction *tx, uintptr_t address)
{
	const struct open_call *callee = NULL;

	for (uint32_t depth = tx->depth; depth; depth--) {
		const struct open_call *call = shadow_call(tx, depth);
		bool adjoins = callee && !(callee->flags & SITE_UNPROBED_CALLER);

		if (address < call->frame &&
		    (address >= bottom_of(call) || (adjoins && address > callee->frame)))
			return true;
		callee = call;
	}
	return false;
}

bool stacks_call_is_dead(struct transaction *tx, const struct open_call *call, uintptr_t frame)
{
	if (call->frame <= frame) {
		if (frame - call->frame < MIN_SIGNAL_STACK_BYTES)
			return true;
		if (!transaction_needs_mask(tx))
			return false;
		if (share_stack(tx, call->frame, frame) && !is_inside_a_frame(tx, frame) &&
		    count_on_signal_stack(tx, call->frame, frame) != 1)
			return true;
	}
	return !keeps_return_address(tx, call, frame);
}

bool stacks_switched(struct transaction *tx, uintptr_t frame)
{
	if (!tx->depth)
		return false;

	uintptr_t bottom = bottom_of(shadow_top(tx));

	return frame > bottom || !share_stack(tx, frame, bottom);
}

uint32_t stacks_first_left_behind(struct transaction *tx, uintptr_t frame)
{
	if (!stacks_is_own(tx, frame) || is_inside_a_frame(tx, frame))
		return 0;
	for (uint32_t depth = 1; depth <= tx->depth; depth++) {
		const struct open_call *call = shadow_call(tx, depth);

		/* The fiber's stack may lie inside an unprobed frame, and still be running. */
		if (call->flags & CALL_BEGINS_STACK)
			return stacks_is_own(tx, call->frame) && !is_inside_a_frame(tx, call->frame)
				       ? 0
				       : depth;
		if (call->flags & SITE_SIGNAL_HANDLER &&
		    (!stacks_is_own(tx, call->frame) ||
		     count_on_signal_stack(tx, call->frame, frame) == 1))
			return depth;
	}
	return 0;
}
