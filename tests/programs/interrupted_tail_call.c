/*
 * One indirect call reaches `target` directly, and through a timed and a countable tail call. A
 * signal comes a random number of instructions after each tail call's probe begins. x86-64 only.
 */
#define _GNU_SOURCE
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#define TRACED __attribute__((noipa))
#define UNPROBED __attribute__((noipa, no_instrument_function))

enum {
	ROUNDS = 300,
	MAX_STEPS = 120,
	SHORT_HOOK_STEPS = 36, /* about as many as a counted tail call takes */
	TRAP_FLAG = 0x100,
};

static volatile int steps_left;

static TRACED void interruption(int number)
{
	(void)number;
}

/* The recorder's system calls mask signals, and a trap that is masked would end the program. */
static UNPROBED void step(int number, siginfo_t *info, void *context)
{
	greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
	const char system_call[] = { 0x0f, 0x05 };

	(void)number;
	(void)info;
	if (steps_left-- > 0 &&
	    memcmp((void *)registers[REG_RIP], system_call, sizeof system_call) != 0)
		return;
	registers[REG_EFL] &= ~TRAP_FLAG;
	raise(SIGALRM);
}

#define START_STEPPING()                                                                           \
	__asm__ volatile("pushf; orl %0, (%%rsp); popf" : : "i"(TRAP_FLAG) : "memory")

static TRACED void target(void)
{
}

static void (*volatile pointer)(void) = target;

/** @ProfileGroup("timed") */
static TRACED void timed(void)
{
	START_STEPPING();
	pointer();
}

static TRACED void countable(void)
{
	START_STEPPING();
	pointer();
}

static TRACED void dispatch(void (*function)(void))
{
	function();
	steps_left = 0;
}

UNPROBED int main(void)
{
	struct sigaction trap = { .sa_sigaction = step, .sa_flags = SA_SIGINFO };
	unsigned seed = 1;

	/* So it comes when `step` has returned, at the instruction that was reached. */
	sigaddset(&trap.sa_mask, SIGALRM);
	sigaction(SIGTRAP, &trap, NULL);
	signal(SIGALRM, interruption);
	for (int round = 0; round < ROUNDS; round++) {
		dispatch(target);
		steps_left = rand_r(&seed) % MAX_STEPS;
		dispatch(timed);
		steps_left = rand_r(&seed) % (round % 4 ? SHORT_HOOK_STEPS : MAX_STEPS);
		dispatch(countable);
	}
	return 0;
}
