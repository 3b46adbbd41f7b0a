/* Hands three requests from one thread to another, with regions, a counter, marks and flows. */
#include <ctrace.h>
#include <math.h>
#include <pthread.h>
#include <unistd.h>

enum {
	REQUESTS = 3
};

static int queue[2];

__attribute__((noipa)) static void serve(int id)
{
	CTRACE_REGION("lookup", "request #id");
	CTRACE_FLOW(id);
	usleep(id == 1 ? 30000 : 100);
	CTRACE_MARK("<b>served</b> #id");
}

static void *work(void *unused)
{
	for (int id; read(queue[0], &id, sizeof id) == sizeof id;)
		serve(id);
	return unused;
}

__attribute__((noipa)) static int submit(int id)
{
	CTRACE_FLOW(id);
	CTRACE_COUNTER("submitted", id + 0.5);
	return write(queue[1], &id, sizeof id) != sizeof id;
}

int main(void)
{
	pthread_t worker;
	int failed = pipe(queue) || pthread_create(&worker, NULL, work, NULL);

	for (int id = 0; id < REQUESTS && !failed; id++)
		failed = submit(id);
	CTRACE_COUNTER("submitted", INFINITY);
	return failed || close(queue[1]) || pthread_join(worker, NULL);
}
