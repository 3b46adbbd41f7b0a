/* Calls are made before main and after it, from constructors, destructors and
   an atexit handler, in the program and in a library it is linked with. */
#include <stdlib.h>

#define TRACED __attribute__((noipa))

int announce(const char *event);

static volatile int events;

TRACED __attribute__((constructor(101))) void early_init(void)
{
	events += announce("early init");
}
TRACED __attribute__((constructor)) void usual_init(void)
{
	events += announce("usual init");
}
TRACED __attribute__((destructor)) void usual_fini(void)
{
	events += announce("usual fini");
}
TRACED __attribute__((destructor(101))) void late_fini(void)
{
	events += announce("late fini");
}
TRACED void at_exit(void)
{
	events += announce("atexit");
}

TRACED int main(void)
{
	atexit(at_exit);
	events += announce("main");
	return events != 3;
}
