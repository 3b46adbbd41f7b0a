#include "runtime/sys/proc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/sys/kernel.h"

/* Fields of /proc/PID/stat. */
enum {
	STAT_STATE = 3,
	STAT_PARENT,
	STAT_MINOR_FAULTS = 10,
	STAT_CHILDREN_MINOR_FAULTS,
	STAT_MAJOR_FAULTS,
	STAT_CHILDREN_MAJOR_FAULTS,
	STAT_UTIME,
	STAT_STIME,
	STAT_CHILDREN_UTIME,
	STAT_CHILDREN_STIME,
	STAT_THREADS = 20,
	STAT_START_TIME = 22,
	STAT_HEAP_START = 47
};

struct proc_stat proc_stat_of(int pid)
{
	int64_t field[STAT_HEAP_START + 1] = { 0 };
	char path[32], text[1024];

	snprintf(path, sizeof path, pid == PROC_SELF ? "/proc/self/stat" : "/proc/%d/stat", pid);
	kernel_read_text(path, text, sizeof text);

	/* The name before it may hold any character. */
	const char *at = strrchr(text, ')');

	for (int i = STAT_STATE; i <= STAT_HEAP_START && at && (at = strchr(at + 1, ' ')); i++)
		field[i] = i == STAT_STATE ? at[1] : (int64_t)strtoull(at, NULL, 10);
	return (struct proc_stat){
		.state = (char)field[STAT_STATE],
		.parent = (int)field[STAT_PARENT],
		.threads = (int)field[STAT_THREADS],
		.start_time = field[STAT_START_TIME],
		.heap_start = field[STAT_HEAP_START],
		.utime = field[STAT_UTIME] + field[STAT_CHILDREN_UTIME],
		.stime = field[STAT_STIME] + field[STAT_CHILDREN_STIME],
		.minor_faults = field[STAT_MINOR_FAULTS] + field[STAT_CHILDREN_MINOR_FAULTS],
		.major_faults = field[STAT_MAJOR_FAULTS] + field[STAT_CHILDREN_MAJOR_FAULTS],
	};
}

int proc_numbers_of(const char *path, const char *label, int64_t *numbers, int room)
{
	char text[8192], start[32];
	int count = 0;

	snprintf(start, sizeof start, "\n%s", label);
	kernel_read_text(path, text, sizeof text);

	char *at = strstr(text, start), *end;

	if (!at)
		return 0;
	at += strlen(start);
	*strchrnul(at, '\n') = 0;
	for (; count < room && (numbers[count] = strtoll(at, &end, 10), end != at); at = end)
		count++;
	return count;
}
