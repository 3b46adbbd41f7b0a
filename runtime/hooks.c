/*
 * The general hooks plan a step, and take it exclusively if that fails. The direct hooks before
 * them handle what nearly all probes are: a call whose caller is the innermost open call, and the
 * innermost call's return.
 */
#include "runtime/hooks.h"

#include "runtime/commit.h"
#include "runtime/exclusive.h"
#include "runtime/nesting.h"

#define INLINE static inline __attribute__((always_inline))
#define PROBE_ADDRESS ((uintptr_t)__builtin_return_address(0))
#define PROGRAM_STACK ((uintptr_t)__builtin_dwarf_cfa())
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

enum {
	MOST_EXITS_IN_A_WORD = 4,
	/* No other stack is this near, so a caller within this distance is the running function. */
	NEAR_CALLER_BYTES = 4096,
};

INLINE bool events_are_wanted(void)
{
	return process.provider && provider_wanted(process.provider);
}

/* With a session daemon up and no session, this is all that a probe does. */
INLINE bool is_idle(struct recorder *recorder)
{
	return recorder && recorder->missed_calls && !recorder->guests &&
	       recorder->generation == unforked.generation &&
	       (recorder->broken || !events_are_wanted());
}

static void follow(const struct probe *probe)
{
	struct recorder *recorder = current_recorder;

	if (is_idle(recorder))
		return;
	if (recorder && !events_are_wanted()) {
		uint64_t position = __atomic_load_n(&recorder->position, __ATOMIC_ACQUIRE);
		struct step step;

		if (step_begin_plan(&step, recorder, position)) {
			nesting_follow(&step, probe);
			if (step_commit_plan(&step, position))
				return;
		}
	}
	exclusive_follow(probe);
}

static KEEPS_REGISTERS __attribute__((noinline)) void
follow_keeping_registers(enum ctrace_hook hook, uintptr_t address, uintptr_t stack,
			 uintptr_t argument)
{
	follow(&(struct probe){ hook, address, stack, argument });
}

#define FOLLOW(hook, argument)                                                                     \
	follow_keeping_registers(hook, PROBE_ADDRESS, PROGRAM_STACK, argument)

#define GENERAL_HOOK(name, hook)                                                                   \
	static KEEPS_REGISTERS void name(void)                                                     \
	{                                                                                          \
		register uintptr_t r11 __asm__("r11");                                             \
                                                                                                   \
		__asm__ volatile("" : "=r"(r11));                                                  \
		uintptr_t argument = r11;                                                          \
                                                                                                   \
		if (!is_idle(current_recorder))                                                    \
			FOLLOW(hook, argument);                                                    \
	}

GENERAL_HOOK(general_enter, CTRACE_HOOK_ENTER)
GENERAL_HOOK(general_leave, CTRACE_HOOK_LEAVE)
GENERAL_HOOK(general_tail, CTRACE_HOOK_TAIL)
GENERAL_HOOK(general_tail_indirect, CTRACE_HOOK_TAIL_INDIRECT)
GENERAL_HOOK(general_returned, CTRACE_HOOK_RETURNED)
GENERAL_HOOK(general_landed, CTRACE_HOOK_LANDED)
GENERAL_HOOK(general_caught, CTRACE_HOOK_CAUGHT)
GENERAL_HOOK(general_enter_point, CTRACE_HOOK_ENTER_POINT)
GENERAL_HOOK(general_leave_point, CTRACE_HOOK_LEAVE_POINT)

/* Acquire, here and below: all that a plan rests on must be read after the position. */
INLINE uint64_t position_of(const struct recorder *recorder)
{
	return __atomic_load_n(&recorder->position, __ATOMIC_ACQUIRE);
}

INLINE bool can_commit(const struct recorder *recorder, uint64_t position)
{
	return position_bytes(position) < recorder->byte_limit &&
	       recorder->generation == unforked.generation;
}

/* Whether a tail call's target is new to the chain that ends in `top`. */
INLINE bool lengthens_chain(const struct open_call *top, const struct site *site)
{
	for (const struct open_call *call = top; call->frame == top->frame; call--)
		if (call->site->name == site->name)
			return false;
	return true;
}

INLINE bool enter_directly(struct recorder *recorder, uintptr_t probe, const uintptr_t *frame)
{
	uint64_t position = position_of(recorder);
	struct open_call *top = &recorder->calls[position_depth(position)];
	uintptr_t distance = top->frame - (uintptr_t)frame;
	const struct site *site =
		sites_find(&recorder->sites,
			   (struct site_key){ probe, distance ? *frame : (uintptr_t)top->tail });

	if (UNLIKELY(!site || distance - site->direct_distance > site->direct_slack ||
		     !can_commit(recorder, position) ||
		     position_depth(position) >= recorder->depth_limit))
		return false;
	if (!distance && !lengthens_chain(top, site))
		return false;

	uint64_t ticks = machine_cycles();

	if (UNLIKELY(ticks - recorder->stream.last_ticks >= TRACE_SHORT_TIME_SPAN ||
		     !commit_entry(recorder, position,
				   position + POSITION_ONE_LEVEL + POSITION_ONE_CALL +
					   sizeof site->direct_record,
				   site->direct_record | (uint16_t)(ticks << TRACE_FORM_BITS), top,
				   frame, site)))
		return false;
	/* After the commit: a handler that sees the older time writes a long one, which does no
	 * harm. */
	recorder->stream.last_ticks = ticks;
	return true;
}

INLINE bool leave_directly(struct recorder *recorder, uintptr_t frame)
{
	uint64_t position = position_of(recorder);
	uint64_t ticks = machine_cycles();
	const struct open_call *top = &recorder->calls[position_depth(position)];
	uint16_t record = ticks << TRACE_FORM_BITS | FORM_EXIT;
	uint64_t next = position;

	if (UNLIKELY(top->frame != frame || !can_commit(recorder, position) ||
		     ticks - recorder->stream.last_ticks >= TRACE_SHORT_TIME_SPAN))
		return false;
	do {
		next += sizeof record - POSITION_ONE_LEVEL;
	} while (UNLIKELY((--top)->frame == frame));
	if (UNLIKELY((uint32_t)(next - position) > MOST_EXITS_IN_A_WORD * sizeof record ||
		     !commit_word(recorder, position, next, record * 0x0001000100010001U)))
		return false;
	recorder->stream.last_ticks = ticks;
	return true;
}

INLINE bool begin_tail_call_directly(struct recorder *recorder, uintptr_t probe, uintptr_t frame)
{
	uint64_t position = position_of(recorder);
	struct open_call *top = &recorder->calls[position_depth(position)];

	return top->frame == frame && can_commit(recorder, position) &&
	       commit_tail(recorder, position, top, machine_descriptor(probe));
}

static KEEPS_REGISTERS void direct_enter(void)
{
	struct recorder *recorder = current_recorder;

	if (UNLIKELY(!recorder || !enter_directly(recorder, PROBE_ADDRESS, __builtin_dwarf_cfa())))
		FOLLOW(CTRACE_HOOK_ENTER, 0);
}

static KEEPS_REGISTERS void direct_leave(void)
{
	struct recorder *recorder = current_recorder;

	if (UNLIKELY(!recorder || !leave_directly(recorder, PROGRAM_STACK)))
		FOLLOW(CTRACE_HOOK_LEAVE, 0);
}

static KEEPS_REGISTERS void direct_tail(void)
{
	struct recorder *recorder = current_recorder;

	if (UNLIKELY(!recorder ||
		     !begin_tail_call_directly(recorder, PROBE_ADDRESS, PROGRAM_STACK)))
		FOLLOW(CTRACE_HOOK_TAIL, 0);
}

static KEEPS_REGISTERS void direct_returned(void)
{
	struct recorder *recorder = current_recorder;

	if (UNLIKELY(!recorder ||
		     recorder->calls[position_depth(position_of(recorder))].frame - PROGRAM_STACK >=
			     NEAR_CALLER_BYTES))
		FOLLOW(CTRACE_HOOK_RETURNED, 0);
}

void hooks_install(struct ctrace_hooks *hooks)
{
	bool direct = !process.provider && process.recording.status &&
		      process.recording.status->clock_source == CLOCK_SOURCE_TSC;

	*hooks = (struct ctrace_hooks){
		.hook = {
			[CTRACE_HOOK_ENTER] = direct ? direct_enter : general_enter,
			[CTRACE_HOOK_LEAVE] = direct ? direct_leave : general_leave,
			[CTRACE_HOOK_TAIL] = direct ? direct_tail : general_tail,
			[CTRACE_HOOK_TAIL_INDIRECT] = general_tail_indirect,
			[CTRACE_HOOK_RETURNED] = direct ? direct_returned : general_returned,
			[CTRACE_HOOK_LANDED] = general_landed,
			[CTRACE_HOOK_CAUGHT] = general_caught,
			[CTRACE_HOOK_ENTER_POINT] = general_enter_point,
			[CTRACE_HOOK_LEAVE_POINT] = general_leave_point,
		},
	};
	/* Release: a thread that sees the switch on finds the hooks there. */
	__atomic_store_n(&hooks->on, 1, __ATOMIC_RELEASE);
}
