/* Makes so many calls of a mutex that nobody else wants, or of two other tiny library functions. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_spinlock_t spin;

int main(int argc, char **argv)
{
	long pairs = argc == 3 ? strtol(argv[2], NULL, 10) / 2 : 0;

	pthread_spin_init(&spin, 0);
	if (pairs && strcmp(argv[1], "lock") == 0) {
		while (pairs--) {
			pthread_mutex_lock(&mutex);
			pthread_mutex_unlock(&mutex);
		}
	}
	while (pairs-- > 0) {
		pthread_spin_lock(&spin);
		pthread_spin_unlock(&spin);
	}
	return 0;
}
