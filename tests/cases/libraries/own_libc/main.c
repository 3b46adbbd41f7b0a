#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/types.h>
#include <time.h>

#define TRACED __attribute__((noipa))

long syscall(long number, ...);

static int armed, intrusions;

TRACED void *memcpy(void *to, const void *from, size_t bytes)
{
	intrusions += armed;
	for (size_t i = 0; i < bytes; i++)
		((volatile char *)to)[i] = ((const char *)from)[i];
	return to;
}

TRACED void *memset(void *to, int byte, size_t bytes)
{
	intrusions += armed;
	while (bytes--)
		((volatile char *)to)[bytes] = (char)byte;
	return to;
}

TRACED size_t strlen(const char *text)
{
	const volatile char *end = text;

	intrusions += armed;
	while (*end)
		end++;
	return end - text;
}

TRACED void *mmap(void *at, size_t bytes, int access, int flags, int fd, off_t offset)
{
	intrusions += armed;
	return (void *)syscall(SYS_mmap, at, bytes, access, flags, fd, offset);
}

TRACED ssize_t write(int fd, const void *bytes, size_t count)
{
	intrusions += armed;
	return syscall(SYS_write, fd, bytes, count);
}

TRACED pid_t getpid(void)
{
	intrusions += armed;
	return 1;
}

TRACED int clock_gettime(clockid_t which, struct timespec *now)
{
	intrusions += armed;
	*now = (struct timespec){ .tv_sec = which };
	return 0;
}

TRACED int step(int n)
{
	return n & 1;
}

TRACED void *work(void *sum)
{
	for (int n = 0; n < 50000; n++)
		*(int *)sum += step(n);
	return NULL;
}

TRACED int main(void)
{
	pthread_t thread;
	int sum = 0;

	armed = 1;
	work(&sum);
	pthread_create(&thread, NULL, work, &sum);
	pthread_join(thread, NULL);
	armed = 0;
	printf("sum %d intrusions %d pid %d\n", sum, intrusions, getpid());
	return 0;
}
