/* Two libraries with the same layout are loaded and unloaded in turn, so one
   address means different functions at different times. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#define TRACED __attribute__((noipa))

TRACED int use_plugin(const char *path, const char *entry, int rounds)
{
	void *library = dlopen(path, RTLD_NOW);
	int (*run)(int) = library ? (int (*)(int))dlsym(library, entry) : NULL;
	if (!run)
		exit(1);
	/* Reuse of the address is likely but not promised, so it is only logged. */
	fprintf(stderr, "%s at %p\n", entry, (void *)run);
	int result = run(rounds);
	dlclose(library);
	return result;
}

TRACED int main(void)
{
	int total = 0;
	for (int i = 0; i < 3; i++) {
		total += use_plugin("./libnorth.so", "north_run", 2);
		total += use_plugin("./libsouth.so", "south_run", 5);
	}
	printf("total %d\n", total);
	return 0;
}
