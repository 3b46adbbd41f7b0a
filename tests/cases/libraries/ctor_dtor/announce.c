/* A library that is initialised before the program and finalised after it. */
#include <stdio.h>

#define TRACED __attribute__((noipa))

static volatile int events;

TRACED int announce(const char *event)
{
	return puts(event) >= 0;
}

TRACED __attribute__((constructor)) void library_init(void)
{
	events += announce("library init");
}
TRACED __attribute__((destructor)) void library_fini(void)
{
	events += announce("library fini");
}
