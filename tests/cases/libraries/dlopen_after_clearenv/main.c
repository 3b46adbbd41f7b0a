/* A daemon that clears its environment, and then loads a plugin. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
	clearenv();

	void *plugin = dlopen("./plugin.so", RTLD_NOW);
	int (*answer)(void) = (int (*)(void))dlsym(plugin, "answer");

	printf("%d\n", answer());
	return 0;
}
