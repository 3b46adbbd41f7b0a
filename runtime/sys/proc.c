#include "runtime/sys/proc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/sys/kernel.h"

/* Fields of /proc/PID/stat. */
enum {
	STAT_STATE = 3,
	STAT_PARENT = 4,
	STAT_START_TIME = 22
};

struct proc_stat proc_stat_of(int pid)
{
	struct proc_stat stat = { 0 };
	char path[32], text[1024];

	snprintf(path, sizeof path, "/proc/%d/stat", pid);
	kernel_read_text(path, text, sizeof text);

	/* The name before it may hold any character. */
	const char *field = strrchr(text, ')');

	for (int number = STAT_STATE; field && (field = strchr(field + 1, ' ')); number++) {
		if (number == STAT_STATE)
			stat.state = field[1];
		if (number == STAT_PARENT)
			stat.parent = (int)strtol(field, NULL, 10);
		if (number == STAT_START_TIME)
			stat.start_time = strtoll(field, NULL, 10);
	}
	return stat;
}
