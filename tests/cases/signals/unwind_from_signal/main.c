/* As a sampling profiler does, a timer's handler unwinds from wherever it finds the program,
   which is mostly inside a probe. It must find what `loop` keeps in its registers. */
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <unwind.h>

#define TRACED __attribute__((noipa))

enum {
	WANTED = 2000,
	RBX = 3,
	R12 = 12,
	MARK = 0x5a5a5a5a
};

static volatile sig_atomic_t is_looping;
static volatile int samples, wrong;
static long rounds;

TRACED void leaf(void)
{
}

/* These two save the registers, and pop them before their last probes. */
TRACED void returns(void)
{
	__asm__ volatile("xor %%ebx, %%ebx; xor %%r12d, %%r12d" : : : "rbx", "r12");
}

TRACED void jumps(void)
{
	__asm__ volatile("xor %%ebx, %%ebx; xor %%r12d, %%r12d" : : : "rbx", "r12");
	leaf();
}

TRACED void loop(void)
{
	register long first __asm__("rbx") = MARK;
	register long second __asm__("r12") = MARK;

	__asm__ volatile("" : "+r"(first), "+r"(second) : : "memory");
	for (is_looping = 1; samples < WANTED; rounds++) {
		returns();
		jumps();
	}
	is_looping = 0;
	__asm__ volatile("" : "+r"(first), "+r"(second) : : "memory");
}

static _Unwind_Reason_Code inspect(struct _Unwind_Context *frame, void *is_right)
{
	if (_Unwind_GetRegionStart(frame) != (_Unwind_Ptr)loop)
		return _URC_NO_REASON;
	*(int *)is_right = _Unwind_GetGR(frame, RBX) == MARK && _Unwind_GetGR(frame, R12) == MARK;
	return _URC_END_OF_STACK;
}

static void sample_soon(void)
{
	setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = 20 + samples % 30 }, NULL);
}

static void on_alarm(int number)
{
	int is_right = 0;

	(void)number;
	if (is_looping) {
		_Unwind_Backtrace(inspect, &is_right);
		wrong += !is_right;
		samples++;
	}
	if (samples < WANTED)
		sample_soon();
}

TRACED int main(void)
{
	int unused;

	/* The unwinder's first use is not safe in a handler. */
	_Unwind_Backtrace(inspect, &unused);
	signal(SIGALRM, on_alarm);
	sample_soon();
	loop();
	printf("calls returns %ld\ncalls jumps>leaf %ld\n", rounds, rounds);
	fprintf(stderr, "%d wrong\n", wrong);
	return wrong != 0;
}
