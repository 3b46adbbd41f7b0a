#include <setjmp.h>

static sigjmp_buf landing;

int guard(int (*body)(void), int (*rescue)(void))
{
	return sigsetjmp(landing, 1) ? rescue() + 1 : body() + 2;
}

void escape(void)
{
	siglongjmp(landing, 1);
}
