/* What the browser tests look at: annotations, hostile text, and calls that end together. */
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <unistd.h>

#define OPAQUE __attribute__((noipa))

static jmp_buf escape;
static volatile int sink;

OPAQUE static void tiny(void)
{
	sink++;
}

OPAQUE static void wait_us(int duration_us)
{
	usleep(duration_us);
}

/** @ProfileGroup("view") */
OPAQUE static void render(void)
{
	for (int i = 0; i < 20; i++)
		tiny();
	wait_us(500);
}

/** @ProfileGroup("database", "io") @ProfileAlias("query") */
OPAQUE static void run_query(int rows)
{
	wait_us(rows);
}

/** @ProfileAlias("</script><b id=injected>") */
OPAQUE static void jump(int depth)
{
	if (depth == 0)
		longjmp(escape, 1);
	if (depth > 0)
		jump(depth - 1);
	sink++;
}

/** @ProfileCaption("request #id from #user") @ProfileHighlight */
OPAQUE static void handle(int id, const char *user)
{
	sink += id + user[0];
	render();
	run_query(id == 7 ? 200000 : 1000);
}

OPAQUE static void *linger(void *unused)
{
	for (;;)
		wait_us(20000);
	return unused;
}

int main(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, linger, NULL);
	for (int id = 0; id < 40; id++) {
		handle(id, id == 7 ? "\"'</script><img id=injected src=x>]]>&amp;" : "ann");
		if (!setjmp(escape))
			jump(5);
	}
	abort();
}
