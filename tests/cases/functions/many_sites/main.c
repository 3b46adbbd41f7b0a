#include <stdio.h>

#define TRACED __attribute__((noipa))

#define TIMES_7(m, p) m(p##0) m(p##1) m(p##2) m(p##3) m(p##4) m(p##5) m(p##6)
#define TIMES_42(m, p)                                                                             \
	TIMES_7(m, p##0)                                                                           \
	TIMES_7(m, p##1) TIMES_7(m, p##2) TIMES_7(m, p##3) TIMES_7(m, p##4) TIMES_7(m, p##5)
#define TIMES_294(m)                                                                               \
	TIMES_42(m, f0)                                                                            \
	TIMES_42(m, f1)                                                                            \
	TIMES_42(m, f2) TIMES_42(m, f3) TIMES_42(m, f4) TIMES_42(m, f5) TIMES_42(m, f6)

#define DEFINE(name)                                                                               \
	TRACED int name(void)                                                                      \
	{                                                                                          \
		return 1;                                                                          \
	}
#define LIST(name) name,
#define CALL(name) sum += target();

TIMES_294(DEFINE)

static int (*const targets[])(void) = { TIMES_294(LIST) };

TRACED int from_everywhere(int (*target)(void))
{
	int sum = 0;

	TIMES_294(CALL)
	return sum;
}

TRACED int main(void)
{
	int sum = 0;

	for (int i = 0; i < 2 * 294; i++)
		sum += from_everywhere(targets[i % 294]);
	printf("sum %d\n", sum);
	return 0;
}
