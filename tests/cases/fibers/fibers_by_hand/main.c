#include <stdio.h>

#define TRACED __attribute__((noipa))

void switch_stack(void **save, void *load);

__asm__(".pushsection .text\n"
	"switch_stack:\n"
	".irp r, rbx, rbp, r12, r13, r14, r15\n push %\\r\n .endr\n"
	"mov %rsp, (%rdi)\n"
	"mov %rsi, %rsp\n"
	".irp r, r15, r14, r13, r12, rbp, rbx\n pop %\\r\n .endr\n"
	"ret\n"
	".popsection");

enum {
	FIBERS = 3,
	WORDS = 512,
	SAVED_REGISTERS = 6
};

static void *stacks[FIBERS][WORDS] __attribute__((aligned(16)));
static void *home, *fibers[FIBERS];
static int current, total;

TRACED int yield(void)
{
	switch_stack(&fibers[current], home);
	return 1;
}

TRACED int work(int n)
{
	return n;
}
TRACED int produce(int n)
{
	return yield() + work(n);
}

TRACED void generator(void)
{
	for (int n = 0;; n++) {
		int item = produce(n);

		total += item;
	}
}

TRACED void create(int fiber)
{
	stacks[fiber][WORDS - 2] = generator;
	fibers[fiber] = &stacks[fiber][WORDS - 2 - SAVED_REGISTERS];
}

TRACED void resume(int fiber)
{
	switch_stack(&home, fibers[current = fiber]);
}

TRACED int main(void)
{
	for (int i = 0; i < FIBERS; i++)
		create(i);
	for (int turn = 0; turn < 4 * FIBERS; turn++) {
		resume(turn % FIBERS);
		work(0);
	}
	printf("total %d\n", total);
	return 0;
}
