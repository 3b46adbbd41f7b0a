/* longjmp leaves several frames at once, for one of two landing points,
   and the function it lands in goes on to make more calls. */
#include <setjmp.h>
#include <stdio.h>

#define TRACED __attribute__((noipa))

static jmp_buf statement, session;
static int errors;

TRACED void note_error(void)
{
	errors++;
}

TRACED int read_token(int fault)
{
	if (fault == 1)
		longjmp(statement, 1);
	if (fault == 2)
		longjmp(session, 1);
	return 1;
}

TRACED int read_term(int fault)
{
	return read_token(fault) + 1;
}

TRACED int read_statement(int fault)
{
	if (setjmp(statement)) {
		note_error();
		return 0;
	}
	return read_term(fault) + 1;
}

TRACED int run_session(int fault)
{
	if (setjmp(session)) {
		note_error();
		return 0;
	}
	return read_statement(fault) + 1;
}

TRACED int main(void)
{
	int total = 0;
	for (int i = 0; i < 30; i++)
		total += run_session(i % 3);
	printf("total %d errors %d\n", total, errors);
	return 0;
}
