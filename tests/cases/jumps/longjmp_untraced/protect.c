/* An error-handling library that is built without probes. */
#include <setjmp.h>

#define UNTRACED __attribute__((noipa, no_instrument_function))

static jmp_buf landing;

UNTRACED void give_up(void)
{
	longjmp(landing, 1);
}

UNTRACED int protect(int (*body)(int), int (*fallback)(int), int arg)
{
	if (setjmp(landing))
		return fallback(arg);
	return body(arg);
}
