/* Functions find out who called them, through __builtin_return_address and by
   unwinding. Both must give the real callers. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <unwind.h>

#define TRACED __attribute__((noipa))
#define UNTRACED __attribute__((noipa, no_instrument_function))

static int frames_shown;

UNTRACED static const char *name_at(void *address)
{
	Dl_info info;
	return dladdr((char *)address - 1, &info) && info.dli_sname ? info.dli_sname : "?";
}

UNTRACED static _Unwind_Reason_Code show_frame(struct _Unwind_Context *frame, void *limit)
{
	printf(" %s", name_at((void *)_Unwind_GetIP(frame)));
	return ++frames_shown < *(int *)limit ? _URC_NO_REASON : _URC_END_OF_STACK;
}

TRACED int inner(void)
{
	int limit = 4;
	printf("called by %s\nstack", name_at(__builtin_return_address(0)));
	_Unwind_Backtrace(show_frame, &limit);
	putchar('\n');
	return 0;
}

TRACED int middle(void)
{
	return inner() + 1;
}
TRACED int outer(void)
{
	return middle() + 1;
}
TRACED int main(void)
{
	return outer() != 2;
}
