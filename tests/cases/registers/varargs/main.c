/* Variadic calls pass integers and doubles in registers and on the stack, and
   the va_list is handed on to another function. */
#include <stdarg.h>
#include <stdio.h>

#define TRACED __attribute__((noipa))

TRACED double add_list(const char *kinds, va_list args)
{
	double sum = 0;
	for (int place = 1; *kinds; kinds++, place++)
		sum += place * (*kinds == 'i' ? va_arg(args, int) : va_arg(args, double));
	return sum;
}

TRACED double add(const char *kinds, ...)
{
	va_list args;
	va_start(args, kinds);
	double sum = add_list(kinds, args);
	va_end(args);
	return sum;
}

TRACED int main(void)
{
	int wrong = 0;
	for (int n = 0; n < 10000; n++) {
		wrong += add("iiiiiii", n, 2, 3, 4, 5, 6, 7) != n + 139;
		wrong += add("ddddddddd", n + 0.5, 2., 3., 4., 5., 6., 7., 8., 9.) != n + 284.5;
		wrong += add("idid", n, 0.25, 3, 0.5) != n + 11.5;
	}
	printf("wrong %d\n", wrong);
	return wrong != 0;
}
