#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

#define TRACED __attribute__((noipa))

TRACED int use(void *library)
{
	int (*run)(void) = library ? dlsym(library, "run") : NULL;

	return run ? run() + 1 : 0;
}

TRACED int main(void)
{
	int total = use(dlopen("./library.so", RTLD_NOW));

	printf("total %d\n", total + use(dlmopen(LM_ID_NEWLM, "./library.so", RTLD_NOW)));
	return 0;
}
