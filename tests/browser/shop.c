/*
 * What the page's tests look at: two threads that share a lock and hand requests on, with hostile
 * text wherever a program can put it.
 */
#define _GNU_SOURCE
#include <ctrace.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>

#define OPAQUE __attribute__((noipa))
#define MARKUP "</script><img id=injected src=x>"

enum {
	ORDERS = 30,
	SLOW_ORDER = 7,
	BLOCK_BYTES = 1 << 20,
};

/* No identifier can hold markup, so the test writes some over this one in the program's file. */
#define till till_with_room_for_markup_in_its_name
static pthread_mutex_t till = PTHREAD_MUTEX_INITIALIZER;
static sem_t is_locked;
static void *volatile block;
static volatile unsigned sink;

OPAQUE static void spin(int steps)
{
	for (int i = 0; i < steps; i++)
		sink += i;
}

OPAQUE static void nap(int duration_us)
{
	usleep(duration_us);
}

CTRACE_GROUP("stock", "in") OPAQUE static void fetch(int id)
{
	nap(id == SLOW_ORDER ? 150000 : 100);
}

CTRACE_GROUP("counter") CTRACE_ALIAS("pack" MARKUP) OPAQUE static void pack(void)
{
	for (int i = 0; i < 3; i++)
		spin(20000); /* </script><img id=injected src=x> <!-- &amp; */
	nap(100);
}

CTRACE_CAPTION("order #id of #customer") OPAQUE static void serve(int id, const char *customer)
{
	CTRACE_FLOW(id);
	CTRACE_COUNTER("served" MARKUP, id + 1);
	sink += customer[0];
	fetch(id);
	pack();
}

/* The first word of a glibc mutex is 2 once a thread waits for it. */
OPAQUE static void count_cash(void)
{
	pthread_mutex_lock(&till);
	sem_post(&is_locked);
	while (__atomic_load_n(&till.__data.__lock, __ATOMIC_RELAXED) != 2)
		usleep(1000);
	nap(60000);
	pthread_mutex_unlock(&till);
}

OPAQUE static void deliver(int id)
{
	CTRACE_FLOW(id);
	spin(20000000);
}

OPAQUE static void blink(void)
{
	for (int i = 0; i < 500; i++)
		sink++;
}

CTRACE_SKIP static void idle(void)
{
	for (int i = 0; i < 20000000; i++)
		sink++;
}

OPAQUE static void *clerk(void *unused)
{
	pthread_setname_np(pthread_self(), "<b id=injected>");
	count_cash();
	deliver(SLOW_ORDER);
	/* Untraced work leaves the short call alone in its row. */
	idle();
	blink();
	idle();
	return unused;
}

OPAQUE static void pay(void)
{
	CTRACE_MARK("paying" MARKUP);
	pthread_mutex_lock(&till);
	pthread_mutex_unlock(&till);
}

int main(void)
{
	pthread_t thread;

	sem_init(&is_locked, 0, 0);
	for (int id = 0; id < ORDERS; id++)
		serve(id, id == SLOW_ORDER ? MARKUP : "ann");
	block = malloc(BLOCK_BYTES);
	pthread_create(&thread, NULL, clerk, NULL);
	sem_wait(&is_locked);
	pay();
	free(block);
	return pthread_join(thread, NULL);
}
