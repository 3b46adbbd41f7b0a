/*
 * Passes every kind of probe, for scripts/keep-release.
 *
 * sample [busy | die | events | wait]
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

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;

CTRACE_CAPTION("#name gives #return") OPAQUE static int look_up(const char *name)
{
	CTRACE_FLOW(7);
	pthread_mutex_lock(&table_lock);
	pthread_mutex_unlock(&table_lock);
	return (int)strlen(name);
}

OPAQUE static void *ask(void *name)
{
	look_up(name);
	return NULL;
}

OPAQUE static int scale(int count, double factor)
{
	return (int)(count * factor);
}

static void make_events(void)
{
	pthread_t asker;

	CTRACE_REGION("batch", "of #sink");
	CTRACE_FLOW(7);
	pthread_mutex_lock(&table_lock);
	pthread_create(&asker, NULL, ask, "orders");
	usleep(30000);
	pthread_mutex_unlock(&table_lock);
	pthread_join(asker, NULL);
	CTRACE_COUNTER("depth", scale(4, 0.5));
	CTRACE_MARK("batch done");
	CTRACE_PAUSE();
	leaf();
	CTRACE_RESUME();
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";
	pthread_t worker;

	if (strcmp(mode, "wait") == 0 && read(STDIN_FILENO, &(char){ 0 }, 1) < 0)
		return 1;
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
		exit(0);
	}
	wait(NULL);
	if (strcmp(mode, "busy") == 0)
		for (int i = 0; i < 12000; i++)
			leaf();
	if (strcmp(mode, "events") == 0)
		make_events();
	if (strcmp(mode, "die") == 0)
		raise(SIGKILL);
	return 0;
}
