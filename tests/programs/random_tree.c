/*
 * random_tree SEED: several threads each walk a random tree of calls, and print what they did as
 * "THREAD DEPTH FUNCTION", with " jumped" for a call that longjmp() left. A timer interrupts them.
 */
#define _GNU_SOURCE
#include <alloca.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

#define TRACED __attribute__((noipa))
#define UNPROBED __attribute__((noipa, no_instrument_function))
#define HELPER static inline __attribute__((always_inline, no_instrument_function))

enum {
	THREADS = 3,
	CALLS = 6000,
	MAX_DEPTH = 40,
	SIGNAL_STACK_BYTES = 1 << 20,
};

/* `watched` says that probed code will see the call return, even from a tail call. */
typedef void node(bool watched);

struct landing {
	jmp_buf place;
	int depth;
	struct landing *outer;
};

static __thread struct {
	unsigned seed;
	int depth;
	int count;
	struct landing *landing;
	struct call {
		const char *name;
		int depth;
		bool jumped;
	} calls[2 * CALLS], *open[2 * MAX_DEPTH];
} walk;

static node small, large, realigned, growing, captioned;
static node *const nodes[] = { small, large, realigned, growing, captioned };
static long ticks;

HELPER unsigned below(unsigned limit)
{
	return rand_r(&walk.seed) % limit;
}

HELPER node *any_node(void)
{
	return nodes[below(sizeof nodes / sizeof *nodes)];
}

HELPER void note(const char *name)
{
	walk.calls[walk.count] = (struct call){ name, walk.depth, false };
	walk.open[walk.depth++] = &walk.calls[walk.count++];
}

static UNPROBED void jump(void)
{
	for (int depth = walk.landing->depth; depth < walk.depth; depth++)
		walk.open[depth]->jumped = true;
	walk.depth = walk.landing->depth;
	_longjmp(walk.landing->place, 1);
}

static UNPROBED void relay(node *target)
{
	volatile char *room = alloca(1 + below(4) * below(5000));

	room[0] = 0;
	target(false);
	room[0] = 1;
}

#define CATCH_AND_GO_ON(watched)                                                                   \
	struct landing landing = { .depth = walk.depth, .outer = walk.landing };                   \
                                                                                                   \
	walk.landing = &landing;                                                                   \
	if (!_setjmp(landing.place))                                                               \
		any_node()(watched);                                                               \
	walk.landing = landing.outer;                                                              \
	walk.depth = landing.depth;                                                                \
	any_node()(watched)

static UNPROBED void catch_unprobed(void)
{
	CATCH_AND_GO_ON(false);
}

static TRACED void catcher(void)
{
	note(__func__);
	CATCH_AND_GO_ON(true);
}

static TRACED void handler(int number)
{
	(void)number;
	note(__func__);
	any_node()(false);
}

/** @ProfileGroup("inlined") */
static inline __attribute__((always_inline)) void inlined(void)
{
	note(__func__);
	any_node()(true);
	__asm__ volatile("");
}

HELPER bool may_grow(void)
{
	return walk.count < CALLS && walk.depth < MAX_DEPTH;
}

HELPER void act(const char *name)
{
	note(name);
	for (int depth = walk.depth; may_grow() && below(5) < (depth < 8 ? 3 : 2);
	     walk.depth = depth) {
		switch (below(12)) {
		case 0:
			small(true);
			break;
		case 1:
			relay(any_node());
			break;
		case 2:
			catcher();
			break;
		case 3:
			catch_unprobed();
			break;
		case 4:
			raise(below(2) ? SIGUSR1 : SIGUSR2);
			break;
		case 5:
			inlined();
			break;
		case 6:
			if (walk.landing)
				jump();
			break;
		default:
			any_node()(true);
		}
	}
}

/* Tail calls go one way only, since a loop of them would be folded. */
static TRACED void small(bool watched)
{
	act(__func__);
	if (may_grow() && !below(4))
		captioned(watched);
}

/** @ProfileCaption("#watched") */
static TRACED void captioned(bool watched)
{
	act(__func__);
	if (may_grow() && !below(4))
		nodes[1 + below(3)](watched);
	else if (may_grow() && watched && !below(4))
		relay(any_node());
}

static TRACED void large(bool watched)
{
	volatile char room[12000];

	room[0] = watched;
	act(__func__);
	room[1] = room[0];
}

static TRACED void realigned(bool watched)
{
	_Alignas(256) volatile bool cell = watched;

	act(__func__);
	cell = !cell;
}

static TRACED void growing(bool watched)
{
	volatile char *room = alloca(1 + below(20000));

	room[0] = watched;
	act(__func__);
	room[0] = 0;
}

static TRACED void tick(int number)
{
	__atomic_fetch_add(&ticks, number == SIGALRM, __ATOMIC_RELAXED);
}

static UNPROBED void *run_thread(void *seed)
{
	sigset_t timer;

	sigemptyset(&timer);
	sigaddset(&timer, SIGALRM);
	sigaltstack(
		&(stack_t){ .ss_sp = malloc(SIGNAL_STACK_BYTES), .ss_size = SIGNAL_STACK_BYTES },
		NULL);
	pthread_sigmask(SIG_UNBLOCK, &timer, NULL);
	for (walk.seed = (unsigned long)seed; walk.count < CALLS; walk.depth = 0)
		any_node()(false);
	pthread_sigmask(SIG_BLOCK, &timer, NULL);
	for (struct call *call = walk.calls; call < walk.calls + walk.count; call++)
		printf("%d %d %s%s\n", gettid(), call->depth, call->name,
		       call->jumped ? " jumped" : "");
	return NULL;
}

static UNPROBED void handle(int number, void (*function)(int), int flags)
{
	sigaction(number, &(struct sigaction){ .sa_handler = function, .sa_flags = flags }, NULL);
}

UNPROBED int main(int argc, char **argv)
{
	unsigned long seed = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
	const struct timeval period = { .tv_usec = 50 };
	pthread_t threads[THREADS];

	handle(SIGUSR1, handler, SA_NODEFER);
	handle(SIGUSR2, handler, SA_NODEFER | SA_ONSTACK);
	handle(SIGALRM, tick, SA_RESTART | (seed % 2 ? SA_ONSTACK : 0));
	setitimer(ITIMER_REAL, &(struct itimerval){ period, period }, NULL);
	for (int i = 1; i < THREADS; i++)
		pthread_create(&threads[i], NULL, run_thread, (void *)(seed * THREADS + i));
	run_thread((void *)(seed * THREADS));
	for (int i = 1; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	printf("%ld\n", ticks);
	return 0;
}
