/* A hook tries the fast path, and leaves the rest to handle_probe(). */
#include "runtime/hooks/hooks.h"

#include "runtime/events/arguments.h"
#include "runtime/events/locks.h"
#include "runtime/hooks/assembly_hooks.h"
#include "runtime/hooks/mixed_path.h"
#include "runtime/hooks/slow_path.h"
#include "runtime/sending/sending.h"

#define PROBE_ADDRESS ((uintptr_t)__builtin_return_address(0))
#define PROGRAM_STACK ((uintptr_t)__builtin_dwarf_cfa())

static KEEPS_REGISTERS __attribute__((noinline)) void
handle_keeping_registers(enum ctrace_hook hook, uintptr_t address, uintptr_t stack,
			 uintptr_t argument)
{
	handle_probe(&(struct probe){ hook, address, stack, argument, 0, NULL, 0, 0, NULL, NULL });
}

static KEEPS_REGISTERS __attribute__((noinline)) void
handle_lock(uintptr_t address, uintptr_t stack, uintptr_t first, uintptr_t second, uintptr_t third)
{
	struct lock_call call;

	if (current_recorder && !is_idle(current_recorder) &&
	    locks_begin_call(current_recorder, machine_descriptor(address), stack,
			     (const uintptr_t[]){ first, second, third }, &call))
		handle_probe(&(struct probe){ CTRACE_HOOK_LOCK, address, stack, .lock = &call });
}

static KEEPS_REGISTERS void general_lock(uintptr_t first, uintptr_t second, uintptr_t third)
{
	handle_lock(PROBE_ADDRESS, PROGRAM_STACK, first, second, third);
}

INLINE uintptr_t point_argument(void)
{
	register uintptr_t r11 __asm__("r11");

	__asm__ volatile("" : "=r"(r11));
	return r11;
}

INLINE uintptr_t word_result(void)
{
	register uintptr_t rax __asm__("rax");

	__asm__ volatile("" : "=r"(rax));
	return rax;
}

/* The hook RETURN is jumped to, so the function's return address is its own. */
#define STACK_AT(hook)                                                                             \
	(PROGRAM_STACK - (CTRACE_HOOK_##hook == CTRACE_HOOK_RETURN ? sizeof(uintptr_t) : 0))
#define FRAME_AT(hook) ((const uintptr_t *)STACK_AT(hook))

/* `shortcut` may use `recorder` and `argument`. It is true if it has handled the probe. */
#define HOOK(name, hook, read_argument, shortcut)                                                  \
	KEEPS_REGISTERS void name(void)                                                            \
	{                                                                                          \
		uintptr_t argument = read_argument;                                                \
		struct recorder *recorder = current_recorder;                                      \
                                                                                                   \
		if (UNLIKELY(!recorder || !(shortcut)))                                            \
			handle_keeping_registers(CTRACE_HOOK_##hook, PROBE_ADDRESS,                \
						 STACK_AT(hook), argument);                        \
		else if (UNLIKELY(sending_is_due(recorder)))                                       \
			handle_sending(recorder, STACK_AT(hook));                                  \
	}

HOOK(general_enter, ENTER, 0, is_idle(recorder))
HOOK(general_leave, LEAVE, 0, is_idle(recorder))
HOOK(general_return, RETURN, 0, is_idle(recorder))
HOOK(general_tail, TAIL, 0, is_idle(recorder))
HOOK(general_tail_indirect, TAIL_INDIRECT, 0, is_idle(recorder))
HOOK(general_returned, RETURNED, 0, is_idle(recorder))
HOOK(general_landed, LANDED, 0, is_idle(recorder))
HOOK(general_caught, CAUGHT, 0, is_idle(recorder))
HOOK(general_named, NAMED, 0, is_idle(recorder))
HOOK(general_enter_point, ENTER_POINT, point_argument(), is_idle(recorder))
HOOK(general_leave_point, LEAVE_POINT, point_argument(), is_idle(recorder))

HOOK(fast_path_tail, TAIL, 0, fast_tail(recorder, PROBE_ADDRESS, PROGRAM_STACK))
HOOK(fast_path_tail_indirect, TAIL_INDIRECT, 0,
     fast_tail_indirect(recorder, PROBE_ADDRESS, PROGRAM_STACK))
HOOK(fast_path_returned, RETURNED, 0, fast_returned(recorder, PROGRAM_STACK))

HOOK(charging_tail, TAIL, 0,
     fast_instructions(recorder) && fast_tail(recorder, PROBE_ADDRESS, PROGRAM_STACK))
HOOK(charging_tail_indirect, TAIL_INDIRECT, 0,
     fast_instructions(recorder) && fast_tail_indirect(recorder, PROBE_ADDRESS, PROGRAM_STACK))
HOOK(charging_returned, RETURNED, 0,
     fast_instructions(recorder) && fast_returned(recorder, PROGRAM_STACK))

#define HOOK_TABLE(name, path, on_return)                                                          \
	static void (*const name##_hooks[])(void) = {                                              \
		[CTRACE_HOOK_ENTER] = name##_enter,                                                \
		[CTRACE_HOOK_LEAVE] = name##_leave,                                                \
		[CTRACE_HOOK_RETURN] = (on_return),                                                \
		[CTRACE_HOOK_TAIL] = path##_tail,                                                  \
		[CTRACE_HOOK_TAIL_INDIRECT] = path##_tail_indirect,                                \
		[CTRACE_HOOK_RETURNED] = path##_returned,                                          \
		[CTRACE_HOOK_LANDED] = general_landed,                                             \
		[CTRACE_HOOK_CAUGHT] = general_caught,                                             \
		[CTRACE_HOOK_NAMED] = general_named,                                               \
		[CTRACE_HOOK_LOCK] = (void (*)(void))general_lock,                                 \
		[CTRACE_HOOK_ENTER_POINT] = name##_enter_point,                                    \
		[CTRACE_HOOK_LEAVE_POINT] = name##_leave_point,                                    \
	}

#define FAST_HOOKS(name, variant, path)                                                            \
	HOOK(name##_enter, ENTER, 0,                                                               \
	     fast_enter(variant, recorder, PROBE_ADDRESS, __builtin_dwarf_cfa(), NULL))            \
	HOOK(name##_leave, LEAVE, 0, fast_leave(variant, recorder, PROGRAM_STACK))                 \
	HOOK(name##_enter_point, ENTER_POINT, point_argument(),                                    \
	     fast_enter_point(variant, recorder, PROBE_ADDRESS, (const uint64_t *)argument))       \
	HOOK(name##_leave_point, LEAVE_POINT, point_argument(),                                    \
	     fast_leave_point(variant, recorder, PROBE_ADDRESS, argument))                         \
	HOOK_TABLE(name, path, general_return)

HOOK(counting_enter, ENTER, 0, mixed_enter(recorder, PROBE_ADDRESS, FRAME_AT(ENTER)))
HOOK(counting_leave, LEAVE, 0, mixed_leave(recorder, FRAME_AT(LEAVE)))
HOOK(counting_return, RETURN, 0, mixed_leave(recorder, FRAME_AT(RETURN)))
HOOK(counting_tail, TAIL, 0, mixed_tail(recorder, PROBE_ADDRESS, FRAME_AT(TAIL), 0))
HOOK(counting_tail_indirect, TAIL_INDIRECT, 0,
     mixed_tail(recorder, PROBE_ADDRESS, FRAME_AT(TAIL_INDIRECT) + 1, *FRAME_AT(TAIL_INDIRECT)))
HOOK(counting_returned, RETURNED, 0, mixed_returned(recorder, PROGRAM_STACK))
HOOK(counting_landed, LANDED, (uint32_t)word_result(),
     !argument && has_only_saved(recorder, PROBE_ADDRESS, PROGRAM_STACK))
HOOK(counting_enter_point, ENTER_POINT, point_argument(),
     !is_in_counted_tail_call(recorder) &&
	     TIMED(recorder, fast_enter_point(VARIANT_COUNTING, recorder, PROBE_ADDRESS,
					      (const uint64_t *)argument)))
HOOK(counting_leave_point, LEAVE_POINT, point_argument(),
     TIMED(recorder, fast_leave_point(VARIANT_COUNTING, recorder, PROBE_ADDRESS, argument)))

/* The hooks of --args. They take the registers as parameters, and read the vector ones later. */

#define READ_VECTOR(number)                                                                        \
	__asm__ volatile("movq %%xmm" #number ", %0"                                               \
			 : "=m"(registers->words[CTRACE_IN_VECTORS + (number)]))

static KEEPS_REGISTERS __attribute__((noinline)) void
handle_with_registers(enum ctrace_hook hook, uintptr_t address, uintptr_t stack,
		      struct registers *registers)
{
	READ_VECTOR(0);
	READ_VECTOR(1);
	READ_VECTOR(2);
	READ_VECTOR(3);
	READ_VECTOR(4);
	READ_VECTOR(5);
	READ_VECTOR(6);
	READ_VECTOR(7);
	handle_probe(&(struct probe){ hook, address, stack, .registers = registers });
}

/* Evaluates what the hook's ordinary variant would. */
#define SHORTCUT(mixed, fast)                                                                      \
	(process.counting && !(process.modes & MODE_INSTRUCTIONS) ? (mixed)                        \
	 : process.has_fast_path                                  ? (fast)                         \
								  : is_idle(recorder))

static KEEPS_REGISTERS void arguments_enter(uint64_t rdi, uint64_t rsi, uint64_t rdx, uint64_t rcx,
					    uint64_t r8, uint64_t r9)
{
	struct recorder *recorder = current_recorder;
	struct registers registers;
	uint64_t *integers = registers.words + CTRACE_IN_INTEGERS;

	integers[0] = rdi, integers[1] = rsi, integers[2] = rdx;
	integers[3] = rcx, integers[4] = r8, integers[5] = r9;
	if (!recorder ||
	    !SHORTCUT(mixed_enter(recorder, PROBE_ADDRESS, FRAME_AT(ENTER)),
		      fast_enter(VARIANT_FILTERED, recorder, PROBE_ADDRESS, FRAME_AT(ENTER), NULL)))
		handle_with_registers(CTRACE_HOOK_ENTER, PROBE_ADDRESS, STACK_AT(ENTER),
				      &registers);
	else if (sending_is_due(recorder))
		handle_sending(recorder, STACK_AT(ENTER));
}

INLINE bool wants_result(const struct recorder *recorder, uintptr_t frame)
{
	for (const struct open_call *call = innermost_call(recorder); call->frame == frame; call--)
		if (call->site->shows_arguments)
			return true;
	return false;
}

/* `frame` is that of the calls that the probe may end. */
#define RESULT_HOOK(name, hook, frame, mixed, fast)                                                \
	static KEEPS_REGISTERS void name(uint64_t rdi, uint64_t rsi, uint64_t rdx)                 \
	{                                                                                          \
		uint64_t rax = word_result();                                                      \
		struct recorder *recorder = current_recorder;                                      \
		struct registers registers;                                                        \
                                                                                                   \
		(void)rdi, (void)rsi;                                                              \
		registers.words[CTRACE_IN_INTEGERS] = rax;                                         \
		registers.words[CTRACE_IN_INTEGERS + 1] = rdx;                                     \
		if (!recorder || wants_result(recorder, frame) || !SHORTCUT(mixed, fast))          \
			handle_with_registers(CTRACE_HOOK_##hook, PROBE_ADDRESS, STACK_AT(hook),   \
					      &registers);                                         \
		else if (sending_is_due(recorder))                                                 \
			handle_sending(recorder, STACK_AT(hook));                                  \
	}

RESULT_HOOK(arguments_leave, LEAVE, STACK_AT(LEAVE), mixed_leave(recorder, FRAME_AT(LEAVE)),
	    fast_leave(VARIANT_FILTERED, recorder, PROGRAM_STACK))
RESULT_HOOK(arguments_return, RETURN, STACK_AT(RETURN), mixed_leave(recorder, FRAME_AT(RETURN)),
	    is_idle(recorder))
RESULT_HOOK(arguments_returned, RETURNED, PROGRAM_STACK - sizeof(uintptr_t),
	    mixed_returned(recorder, PROGRAM_STACK), fast_returned(recorder, PROGRAM_STACK))

HOOK_TABLE(general, general, general_return);
HOOK_TABLE(counting, counting, counting_return);
FAST_HOOKS(plain, VARIANT_PLAIN, fast_path);
FAST_HOOKS(filtered, VARIANT_FILTERED, fast_path);
FAST_HOOKS(charging, VARIANT_INSTRUCTIONS, charging);

static void choose_hooks(void (*chosen[CTRACE_HOOK_COUNT])(void))
{
	bool is_plain = !process.provider && !(process.modes & MODE_FILTERED);
	bool has_instructions = process.modes & MODE_INSTRUCTIONS;
	bool is_fast = clock_counts_cycles() &&
		       (!has_instructions || (is_plain && !process.settings.args.bytes));

	process.has_fast_path = is_fast;
	if (has_instructions) {
		__builtin_memcpy(chosen, is_fast ? charging_hooks : general_hooks,
				 sizeof general_hooks);
		return;
	}
	if (process.counting) {
		__builtin_memcpy(chosen, counting_hooks, sizeof counting_hooks);
		chosen[CTRACE_HOOK_ENTER] = slot_enter;
		chosen[CTRACE_HOOK_RETURNED] = slot_returned;
		chosen[CTRACE_HOOK_LANDED] = counting_landed;
		chosen[CTRACE_HOOK_TAIL] = slot_tail;
		chosen[CTRACE_HOOK_TAIL_INDIRECT] = slot_tail_indirect;
		return;
	}
	__builtin_memcpy(chosen,
			 !is_fast   ? general_hooks
			 : is_plain ? plain_hooks
				    : filtered_hooks,
			 sizeof general_hooks);
	/* This hook trusts the shadow stack, which goes out of date between two collections. */
	if (is_fast && process.writes_files)
		chosen[CTRACE_HOOK_RETURNED] = array_returned;
	if (is_fast && is_plain) {
		chosen[CTRACE_HOOK_ENTER] = stream_enter;
		chosen[CTRACE_HOOK_LEAVE] = stream_leave;
	}
}

static void set_hooks(struct ctrace_hooks *hooks)
{
	void (*chosen[CTRACE_HOOK_COUNT])(void);

	choose_hooks(chosen);
	if (process.settings.args.bytes) {
		chosen[CTRACE_HOOK_ENTER] = (void (*)(void))arguments_enter;
		chosen[CTRACE_HOOK_LEAVE] = (void (*)(void))arguments_leave;
		chosen[CTRACE_HOOK_RETURN] = (void (*)(void))arguments_return;
		chosen[CTRACE_HOOK_RETURNED] = (void (*)(void))arguments_returned;
	}
	for (int hook = 0; hook < CTRACE_HOOK_COUNT; hook++)
		__atomic_store_n(&hooks->hook[hook], chosen[hook], __ATOMIC_RELAXED);
	hooks->waiters = all_waiters;
	hooks->thread_offset = (long)((uintptr_t)&probes_block - machine_thread_pointer());
}

void hooks_install(struct ctrace_hooks *hooks)
{
	set_hooks(hooks);
	/* Release: a thread that sees the mode finds the hooks there. */
	__atomic_store_n(&hooks->mode, process.counting ? CTRACE_MODE_COUNTING : CTRACE_MODE_TIMING,
			 __ATOMIC_RELEASE);
}

void hooks_switch_off(struct ctrace_hooks *hooks)
{
	hooks->mode = CTRACE_MODE_OFF;
	set_hooks(hooks);
}
