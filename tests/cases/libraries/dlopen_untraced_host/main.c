/* The host has no probes, so the runtime arrives and leaves with the plugin.
   Each thread unloads the plugin before it ends and its destructors run. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#define UNTRACED __attribute__((noipa, no_instrument_function))

UNTRACED static void *visitor(void *total)
{
	void *library = dlopen("./libfilter.so", RTLD_NOW);
	if (!library) {
		puts(dlerror());
		return NULL;
	}
	int (*run)(int) = (int (*)(int))dlsym(library, "filter_run");
	*(int *)total += run(6);
	dlclose(library);
	return NULL;
}

UNTRACED int main(void)
{
	int total = 0;
	for (int i = 0; i < 3; i++) {
		pthread_t thread;
		if (pthread_create(&thread, NULL, visitor, &total))
			return 1;
		pthread_join(thread, NULL);
	}
	printf("total %d\n", total);
	return 0;
}
