/* A threaded interpreter jumps through a label table, back to the very top of its
   body as well, and returns from several places, one reached by asm goto. */
#include <stdio.h>

#define TRACED __attribute__((noipa))

#if defined __x86_64__
#define JUMP "jmp"
#elif defined __riscv
#define JUMP "j"
#else
#define JUMP "b"
#endif

enum {
	NEXT,
	ADD,
	DOUBLE,
	STOP,
	FAIL
};

TRACED int op_add(int value)
{
	return value + 3;
}
TRACED int op_double(int value)
{
	return value * 2;
}

TRACED int interpret(const unsigned char *code, int value)
{
	static const void *const labels[] = { &&next, &&add, &&twice, &&stop, &&fail };
next:
	goto *labels[*code++];
add:
	value = op_add(value);
	goto *labels[*code++];
twice:
	value = op_double(value);
	goto *labels[*code++];
stop:
	return value;
fail:
	__asm__ goto(JUMP " %l0" : : : : failed);
	return 0;
failed:
	return -value;
}

TRACED int main(void)
{
	static const unsigned char good[] = { NEXT, ADD, DOUBLE, NEXT, NEXT, ADD, STOP };
	static const unsigned char bad[] = { ADD, FAIL };
	int first = interpret(good, 1);
	int second = interpret(bad, 1);
	int third = interpret(good, 2);
	printf("%d %d %d\n", first, second, third);
	return 0;
}
