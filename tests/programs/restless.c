/*
 * restless LIBRARY: until its input ends, its threads loop in malloc(), in the loader, in a signal
 * handler and in fork(). It fails if a blocking call is interrupted, or a result is wrong.
 */
#include <dlfcn.h>
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define TRACED __attribute__((noipa))

static atomic_bool is_over;
static const char *library;

static void require(int condition, const char *what)
{
	if (!condition) {
		perror(what);
		_exit(1);
	}
}

TRACED static double halve(double value)
{
	return value / 2;
}

/* It mostly interrupts malloc() or the loader, so the first probe of an attachment runs there. */
TRACED static void on_signal(int number)
{
	require(halve(number) * 2 == number, "halve");
}

TRACED static void allocate(size_t bytes)
{
	void *volatile blocks[16];

	for (int i = 0; i < 16; i++)
		blocks[i] = malloc(bytes + 2000);
	for (int i = 0; i < 16; i++)
		free(blocks[i]);
}

TRACED static void load(size_t round)
{
	void *handle = dlopen(library, RTLD_NOW);
	size_t (*twice)(size_t) = handle ? (size_t(*)(size_t))dlsym(handle, "twice") : NULL;

	require(twice && twice(round) == 2 * round, "dlopen");
	dlclose(handle);
}

TRACED static void *live_briefly(void *argument)
{
	errno = EDOM;
	require(halve(3) == 1.5 && errno == EDOM, "errno");
	return argument;
}

TRACED static void multiply(size_t round)
{
	pthread_t thread;
	int status = 0;
	pid_t child = round % 2 ? fork() : 1;

	if (child == 0)
		_exit(halve(2) != 1);
	require(round % 2 == 0 || (waitpid(child, &status, 0) == child && !status), "fork");
	require(!pthread_create(&thread, NULL, live_briefly, NULL) && !pthread_join(thread, NULL),
		"thread");
	require(poll(NULL, 0, 2) == 0, "poll");
}

static void *repeat(void *job)
{
	for (size_t round = 0; !is_over; round++)
		((void (*)(size_t))job)(round % 4096);
	return NULL;
}

int main(int argc, char **argv)
{
	void (*const jobs[])(size_t) = { allocate, load, multiply };
	struct pollfd input = { STDIN_FILENO, POLLIN, 0 };
	pthread_t threads[3];
	int ready;

	library = argv[argc - 1];
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = on_signal, .sa_flags = SA_RESTART },
		  NULL);
	for (int i = 0; i < 3; i++)
		pthread_create(&threads[i], NULL, repeat, (void *)jobs[i]);
	require(write(STDOUT_FILENO, "ready\n", 6) == 6, "write");
	while ((ready = poll(&input, 1, 1)) == 0)
		for (int i = 0; i < 2; i++)
			pthread_kill(threads[i], SIGUSR1);
	require(ready == 1, "poll");
	is_over = 1;
	for (int i = 0; i < 3; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
