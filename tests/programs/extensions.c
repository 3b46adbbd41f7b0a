/* GNU C's rarer ways to define and call a function. */
#include <complex.h>
#include <stdio.h>

#define KEPT __attribute__((noinline))
#define NO_VECTORS __attribute__((target("general-regs-only")))

static inline __attribute__((always_inline)) int print(const char *format, ...)
{
	return printf(format, __builtin_va_arg_pack());
}

#pragma omp declare simd notinbranch
double square(double x)
{
	return x * x;
}

double sum_squares(const double *values, int count)
{
	double sum = 0;

#pragma omp parallel for simd reduction(+ : sum) num_threads(2)
	for (int i = 0; i < count; i++)
		sum += square(values[i]);
	return sum;
}

NO_VECTORS __attribute__((no_caller_saved_registers)) void bump(int *n)
{
	++*n;
}
NO_VECTORS __attribute__((interrupt)) void on_interrupt(void *frame)
{
	(void)frame;
}

static void *landing[5];

KEPT void jump(void)
{
	__builtin_longjmp(landing, 1);
}

int land(void)
{
	if (__builtin_setjmp(landing))
		return 1;
	jump();
	return 0;
}

KEPT int add(int a, int b)
{
	return a + b;
}

KEPT __attribute__((noclone)) int forward(int a, int b)
{
	(void)a, (void)b;
	__builtin_return(__builtin_apply((void (*)())add, __builtin_apply_args(), 16));
}

KEPT long double twice(long double x)
{
	return x * 2;
}
KEPT double complex product(double complex a, double complex b)
{
	return a * b;
}
KEPT __int128 quotient(__int128 a, __int128 b)
{
	return a / b;
}
__attribute__((section(".elsewhere"))) int placed(void)
{
	return add(1, 2);
}
__attribute__((weak)) int replaceable(void)
{
	return 1;
}
__attribute__((flatten)) int flattened(void)
{
	return placed() + replaceable();
}
__attribute__((optimize("O0"))) int unoptimised(void)
{
	return add(1, 1);
}
int renamed(void) __asm__("re.named$1");
int renamed(void)
{
	return 3;
}
void unreachable(void)
{
	__builtin_unreachable();
}
void endless(void)
{
	for (;;)
		continue;
}
void unwind(long offset, void *handler)
{
	__builtin_unwind_init();
	__builtin_eh_return(offset, handler);
}

/* A name that the module's constructor must not take for libc's. */
static volatile int getauxval = 3;

int main(void)
{
	const double values[64] = { 1, 2 };
	int n = 0;

	bump(&n);
	print("%g %d %d %Lg %g %d %d %d %d %d\n", sum_squares(values, 64), land(), forward(1, 2),
	      twice(2), creal(product(1 + I, 2)), (int)quotient(9, 3), flattened(), unoptimised(),
	      renamed(), getauxval + n);
	return 0;
}
