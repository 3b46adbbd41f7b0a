/*
 * Fires the probes of a made-up program at a real recorder, and checks the records that come out.
 * The program's functions are 'a' to 'h'. A transcript reads:
 *
 *   +a entry    -a exit    ?a inferred exit    =a reentry    ~a suspend    ^a resume
 */
#include <glib.h>
#include <sys/rseq.h>

#include "runtime/repair/dispatch.h"
#include "runtime/session/packet.h"
#include "runtime/sys/clock.h"
#include "tests/unit/support/unit.h"

enum {
	FUNCTIONS = 8,
	FRAME_BYTES = 32,         /* of each function, with its return address */
	LIBRARY_FRAME_BYTES = 96, /* of code without probes */
	STACK_WORDS = 8192,
	MAX_CALLS = 200,
};

/* A probe as a hook finds it: a nop that points to the descriptor. */
struct TRACE_PACKED nop {
	uint8_t opcode[3];
	ctrace_offset to_descriptor;
};

/* In one object, since descriptors refer to each other by 32-bit offsets. */
static struct {
	struct ctrace_body bodies[1 + FUNCTIONS + 1]; /* the outer two mark the ends */
	struct function {
		struct ctrace_function descriptor;
		char name[2];
		uint8_t code[64];
		struct nop probe;
		/* By callee. */
		struct ctrace_call calls[FUNCTIONS];
		struct ctrace_point tails[FUNCTIONS];
		struct nop tail_probes[FUNCTIONS];
	} functions[FUNCTIONS];
	uint64_t library_code[2];
	uint64_t signal_return_code;
} program = { .signal_return_code = 0x0f0000000fc0c748 };

/* What the program really does, on the thread's own stack or on a fiber's. */
static struct stack {
	uintptr_t words[STACK_WORDS];
	struct running {
		int function;
		uintptr_t frame;
	} calls[MAX_CALLS];
	int depth;
} stacks[3], *stack;

static struct recorder *recorder;
static GString *transcript, *planned;
static unsigned masked_transactions;

/* The backend */

static void note(struct transaction *tx, char sign, const struct open_call *call)
{
	g_string_append_printf(tx->is_masked ? transcript : planned, "%c%s ", sign,
			       call->site->name);
	/* As any record does, this moves the position. */
	if (!tx->is_masked)
		tx->records[tx->bytes++] = sign;
}

static void open_call(const struct backend *self, struct transaction *tx,
		      enum trace_record_type type, struct open_call *call, const uint64_t *words)
{
	(void)self;
	(void)words;
	note(tx, type == RECORD_ENTRY ? '+' : type == RECORD_RESUME ? '^' : '=', call);
}

static void close_call(const struct backend *self, struct transaction *tx,
		       enum trace_record_type type)
{
	(void)self;
	note(tx, type == RECORD_EXIT ? '-' : type == RECORD_SUSPEND ? '~' : '?', shadow_top(tx));
}

static const struct backend transcriber = { .open = open_call, .close = close_call };

static void expect(const char *expected)
{
	g_strchomp(transcript->str);
	if (strcmp(transcript->str, expected) != 0)
		printf("\nexpected: %s\n     got: %s\n", expected, transcript->str);
	CU_ASSERT_STRING_EQUAL(transcript->str, expected);
	g_string_truncate(transcript, 0);
}

/* Setting up */

static void point(ctrace_offset *offset, const void *target)
{
	*offset = (const char *)target - (const char *)offset;
}

static void point_nop(struct nop *nop, const void *descriptor)
{
	nop->to_descriptor = (const char *)descriptor - (const char *)(nop + 1);
}

static uintptr_t return_address(int caller, int callee)
{
	return (uintptr_t)&program.functions[caller].code[16 + callee];
}

static void describe_function(int index)
{
	struct function *function = &program.functions[index];
	struct ctrace_body *body = &program.bodies[1 + index];

	function->name[0] = 'a' + index;
	function->descriptor.name_hash = 'a' + index;
	point(&function->descriptor.name, function->name);
	*body = (struct ctrace_body){ .magic = CTRACE_BODY_MAGIC,
				      .frame_distance = FRAME_BYTES - sizeof(uintptr_t),
				      .hot.size = sizeof function->code,
				      .call_count = FUNCTIONS };
	point(&body->function, &function->descriptor);
	point(&body->hot.start, function->code);
	point(&body->calls, function->calls);
	point_nop(&function->probe, body);
	for (int callee = 0; callee < FUNCTIONS; callee++) {
		function->calls[callee].place.target_hash = 'a' + callee;
		point(&function->calls[callee].return_address,
		      (void *)return_address(index, callee));
		function->tails[callee].place.target_hash = 'a' + callee;
		point(&function->tails[callee].body, body);
		point_nop(&function->tail_probes[callee], &function->tails[callee]);
	}
}

static void begin(void)
{
	static const struct ctrace_module module = { .any_body = &program.bodies[1] };
	static struct {
		struct trace_packet header;
		char room[64 << 10];
	} packet;

	if (!transcript) {
		for (int index = 0; index < FUNCTIONS; index++)
			describe_function(index);
		modules_add(&module);
		process.facts.rseq_offset = __rseq_offset;
		process.backends[0] = &transcriber;
		transcript = g_string_new("");
		planned = g_string_new("");
	}
	memset(stacks, 0, sizeof stacks);
	stack = stacks;
	wipe_on_fork.fibers = NULL;
	packet.header = packet_empty(sizeof packet);
	recorder = recorder_new();
	recorder->streams[STREAM_MAIN] =
		(struct stream){ .packet = &packet.header, .packet_bytes = sizeof packet };
	recorder->position = sizeof packet.header;
	recorder->backends[recorder->backend_count++] = &transcriber;
	recorder->restartable = recorder->stack_low_is_final = true;
	recorder->stamp = wipe_on_fork.generation;
	recorder->stack_low = (uintptr_t)stack->words;
	recorder->stack_high = (uintptr_t)(stack->words + STACK_WORDS);
	g_string_truncate(transcript, 0);
}

/* Probes */

/* Runs once, between the next plan and its commit. */
static void (*interruption)(void);

static bool try_slow_path(struct probe *probe)
{
	uint64_t position = recorder->position;
	void (*handler)(void) = interruption;
	struct transaction tx;

	interruption = NULL;
	recorder->streams[STREAM_MAIN].last_ticks = clock_ticks();
	g_string_truncate(planned, 0);
	if (!transaction_begin_plan(&tx, recorder, position))
		return false;
	dispatch_probe(&tx, probe);
	if (handler)
		handler();
	if (!transaction_commit_plan(&tx, position))
		return false;
	g_string_append(transcript, planned->str);
	return true;
}

static void fire(enum ctrace_hook hook, const struct nop *nop, uintptr_t stack_pointer)
{
	struct probe probe = { .hook = hook, .address = (uintptr_t)nop, .stack = stack_pointer };
	struct transaction tx;

	if (try_slow_path(&probe))
		return;
	masked_transactions++;
	transaction_begin_masked(&tx, recorder, 0);
	dispatch_probe(&tx, &probe);
	transaction_end_masked(&tx);
}

/* The program's moves */

static struct running *running(void)
{
	return &stack->calls[stack->depth - 1];
}

static void fire_in_running(enum ctrace_hook hook, uintptr_t below_frame)
{
	fire(hook, &program.functions[running()->function].probe, running()->frame - below_frame);
}

static void push(char name, uintptr_t gap_bytes, uintptr_t returns_to)
{
	uintptr_t above =
		stack->depth ? running()->frame : (uintptr_t)&stack->words[STACK_WORDS - 1];

	stack->calls[stack->depth++] =
		(struct running){ name - 'a', above - FRAME_BYTES - gap_bytes };
	*(uintptr_t *)running()->frame = returns_to;
}

static void call(char name)
{
	push(name, 0, return_address(running()->function, name - 'a'));
	fire_in_running(CTRACE_HOOK_ENTER, 0);
}

static void call_from_library(char name)
{
	push(name, LIBRARY_FRAME_BYTES, (uintptr_t)program.library_code);
	fire_in_running(CTRACE_HOOK_ENTER, 0);
}

static void call_as_signal_handler(char name)
{
	push(name, LIBRARY_FRAME_BYTES, (uintptr_t)&program.signal_return_code);
	fire_in_running(CTRACE_HOOK_ENTER, 0);
}

static void tail_call(char name)
{
	fire(CTRACE_HOOK_TAIL, &program.functions[running()->function].tail_probes[name - 'a'],
	     running()->frame);
	running()->function = name - 'a';
	fire_in_running(CTRACE_HOOK_ENTER, 0);
}

static void leave(void)
{
	fire_in_running(CTRACE_HOOK_LEAVE, 0);
	stack->depth--;
}

/* `hook` is the probe at which control arrives in the call at `depth`. */
static void unwind_to(int depth, enum ctrace_hook hook)
{
	stack->depth = depth;
	fire_in_running(hook, FRAME_BYTES - sizeof(uintptr_t));
}

/* The first is called from a library, as main() and a fiber's function are. */
static void start_with(const char *names)
{
	call_from_library(*names);
	while (*++names)
		call(*names);
}

/* Tests */

static void known_calls_need_no_masking(void)
{
	begin();
	start_with("abc");
	leave();
	leave();
	masked_transactions = 0;
	call('b');
	call('c');
	leave();
	leave();
	leave();
	expect("+a +b +c -c -b +b +c -c -b -a");
	CU_ASSERT_EQUAL(masked_transactions, 0);
}

static void a_jump_or_an_exception_ends_the_calls_that_it_passes(void)
{
	const enum ctrace_hook arrivals[] = { CTRACE_HOOK_LANDED, CTRACE_HOOK_CAUGHT };

	for (size_t i = 0; i < G_N_ELEMENTS(arrivals); i++) {
		begin();
		start_with("abbbc");
		unwind_to(2, arrivals[i]);
		leave();
		expect("+a +b +b +b +c ?c ?b ?b -b");
	}
}

static void a_jump_without_a_probe_is_repaired_at_the_next_probe(void)
{
	begin();
	start_with("abc");
	stack->depth = 1;
	call('d');
	expect("+a +b +c ?c ?b +d");
	call('e');
	stack->depth = 1;
	leave();
	expect("+e ?e ?d -a");
}

static void a_jump_into_a_library_ends_its_callback(void)
{
	begin();
	start_with("a");
	call_from_library('b');
	call('c');
	stack->depth = 1;
	call_from_library('d');
	expect("+a +b +c ?c ?b +d");
}

static void a_callback_nests_in_the_call_that_is_still_running(void)
{
	begin();
	start_with("ab");
	call_from_library('c');
	call_from_library('c');
	leave();
	leave();
	leave();
	expect("+a +b +c +c -c -c -b");
}

static void tail_calls_nest_and_return_together(void)
{
	begin();
	start_with("ab");
	tail_call('c');
	tail_call('d');
	leave();
	expect("+a +b +c +d -d -c -b");
}

static void a_loop_of_tail_calls_keeps_its_depth(void)
{
	begin();
	start_with("ab");
	for (int round = 0; round < 2; round++) {
		tail_call('c');
		tail_call('b');
	}
	leave();
	expect("+a +b +c =b -c +c =b -c -b");
}

static void a_call_that_began_before_the_recording_is_resumed(void)
{
	begin();
	push('a', 0, (uintptr_t)program.library_code);
	push('b', 0, return_address(0, 1));
	call('c');
	CU_ASSERT_TRUE(recorder->shadow_stack[1].flags & CALL_PREDATES);
	CU_ASSERT_FALSE(recorder->shadow_stack[2].flags & CALL_PREDATES);
	leave();
	leave();
	leave();
	expect("^b +c -c -b ^a -a");
}

static void a_fiber_is_suspended_and_resumed_with_its_callers(void)
{
	begin();
	start_with("a");
	stack = &stacks[1];
	start_with("bc");
	stack = &stacks[0];
	call('d');
	expect("+a +b +c ~c ~b +d");
	stack = &stacks[1];
	leave();
	call('e');
	expect("^b ^c -c +e");
	stack = &stacks[0];
	leave();
	expect("~e ~b -d");
}

static void run_signal_handler(void)
{
	call_as_signal_handler('h');
	leave();
}

static void a_plan_that_a_signal_interrupts_is_made_again(void)
{
	begin();
	start_with("ab");
	leave();
	expect("+a +b -b");
	interruption = run_signal_handler;
	call('b');
	expect("+h -h +b");
	interruption = run_signal_handler;
	leave();
	expect("+h -h -b");
}

static void a_jump_out_of_a_signal_handler_ends_it(void)
{
	begin();
	start_with("ab");
	call_as_signal_handler('h');
	call('c');
	unwind_to(1, CTRACE_HOOK_LANDED);
	expect("+a +b +h +c ?c ?h ?b");
}

static void make_random_move(GRand *random)
{
	char name = 'a' + g_rand_int_range(random, 0, FUNCTIONS);
	int move = g_rand_int_range(random, stack->depth < MAX_CALLS ? 0 : 60, 100);

	if (move < 50 || stack->depth == 1)
		call(name);
	else if (move < 55)
		call_from_library(name);
	else if (move < 60)
		call_as_signal_handler(name);
	else if (move < 99)
		leave();
	else
		unwind_to(g_rand_int_range(random, 1, stack->depth), CTRACE_HOOK_LANDED);
}

static void the_shadow_stack_equals_the_real_one_in_random_programs(void)
{
	GRand *random = g_rand_new_with_seed(1);
	int deepest = 0;

	begin();
	start_with("a");
	for (int move = 0; move < 20000; move++) {
		make_random_move(random);
		deepest = MAX(deepest, stack->depth);
		CU_ASSERT_EQUAL_FATAL(position_depth(recorder->position), stack->depth);
		for (int i = 0; i < stack->depth; i++)
			CU_ASSERT_FATAL(recorder->shadow_stack[i + 1].frame ==
						stack->calls[i].frame &&
					*recorder->shadow_stack[i + 1].site->name ==
						'a' + stack->calls[i].function);
	}
	/* The shadow stack has had to grow. */
	CU_ASSERT(deepest > 64);
	g_rand_free(random);
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(known_calls_need_no_masking),
	UNIT_TEST(a_jump_or_an_exception_ends_the_calls_that_it_passes),
	UNIT_TEST(a_jump_without_a_probe_is_repaired_at_the_next_probe),
	UNIT_TEST(a_jump_into_a_library_ends_its_callback),
	UNIT_TEST(a_callback_nests_in_the_call_that_is_still_running),
	UNIT_TEST(tail_calls_nest_and_return_together),
	UNIT_TEST(a_loop_of_tail_calls_keeps_its_depth),
	UNIT_TEST(a_call_that_began_before_the_recording_is_resumed),
	UNIT_TEST(a_fiber_is_suspended_and_resumed_with_its_callers),
	UNIT_TEST(a_plan_that_a_signal_interrupts_is_made_again),
	UNIT_TEST(a_jump_out_of_a_signal_handler_ends_it),
	UNIT_TEST(the_shadow_stack_equals_the_real_one_in_random_programs),
	CU_TEST_INFO_NULL,
};
