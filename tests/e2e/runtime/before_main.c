/* A library to preload. It runs the shell command $BEFORE_MAIN once the constructors have run. */
#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

enum {
	COMMAND_FAILED = 99
};

typedef int main_function(int argc, char **argv, char **environment);
typedef int start_function(main_function *main, int argc, char **argv, void *init, void *fini,
			   void *loader_fini, void *stack_end);

static main_function *real_main;

static int run_command_first(int argc, char **argv, char **environment)
{
	const char *command = getenv("BEFORE_MAIN");

	unsetenv("BEFORE_MAIN");
	/* NOLINTNEXTLINE(cert-env33-c): running the test's command is this library's job. */
	if (command && system(command) != 0)
		_exit(COMMAND_FAILED);
	return real_main(argc, argv, environment);
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
int __libc_start_main(main_function *main, int argc, char **argv, void *init, void *fini,
		      void *loader_fini, void *stack_end)
{
	start_function *start = (start_function *)dlsym(RTLD_NEXT, "__libc_start_main");

	real_main = main;
	return start(run_command_first, argc, argv, init, fini, loader_fini, stack_end);
}
