/*
 * Passes every kind of probe, for scripts/keep-release.
 *
 * sample [api | die]
 */
#include <ctrace.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define OPAQUE __attribute__((noipa))

enum colour {
	RED,
	GREEN
};

struct table {
	const char *name;
	double load;
	enum colour colour;
};

static volatile int sink;
static void *volatile kept;
static jmp_buf way_out;

OPAQUE static void leaf(void)
{
	sink++;
}

CTRACE_GROUP("database", "io")
CTRACE_ALIAS("find")
CTRACE_HIGHLIGHT
CTRACE_CAPTION("row #key in #table->name, #table->colour at #table->load")
OPAQUE static void find_row(const struct table *table, long key)
{
	CTRACE_INSPECT("table", *table);
	free(kept = malloc(100));
	kept = malloc(key);
}

CTRACE_CAPTION("step #1") static inline void inlined(int step)
{
	sink += step;
}

OPAQUE static void relay(void)
{
	leaf();
}

OPAQUE static void dispatch(void (*handler)(void))
{
	handler();
}

OPAQUE static void give_up(void)
{
	longjmp(way_out, 1);
}

OPAQUE static void clean_up(int *unused)
{
	sink += *unused;
}

OPAQUE static void quit(void)
{
	pthread_exit(NULL);
}

OPAQUE static void *work(void *result)
{
	__attribute__((cleanup(clean_up))) int guard = 1;

	usleep(5000);
	quit();
	return result;
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";
	pthread_t worker;

	find_row(&(struct table){ "users", 0.5, GREEN }, 42);
	for (int i = 0; i < 3; i++) {
		inlined(i);
		dispatch(relay);
	}
	if (!setjmp(way_out))
		give_up();
	pthread_create(&worker, NULL, work, NULL);
	pthread_join(worker, NULL);
	if (fork() == 0) {
		leaf();
		_exit(0);
	}
	wait(NULL);
	if (strcmp(mode, "busy") == 0)
		for (int i = 0; i < 12000; i++)
			leaf();
	if (strcmp(mode, "die") == 0)
		raise(SIGKILL);
	return 0;
}
