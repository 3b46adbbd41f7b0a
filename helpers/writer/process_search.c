#include "helpers/writer/process_search.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

#include "common/base/array.h"
#include "common/format/clock.h"
#include "helpers/sampler/code_map.h"
#include "runtime/sys/kernel.h"
#include "runtime/sys/proc.h"

enum {
	MAX_NAMESPACES = 33,
	CENSUS_PAUSE_NS = 100000000,
	CENSUS_PAUSE_FACTOR = 100, /* so that it takes a hundredth of a processor at most */
};

/* The processes in namespaces below that of /proc. */
static struct {
	struct nested_process {
		int proc_pid;
		uint32_t pid;
	} * all;
	uint32_t count;
	uint64_t begin_ns, next_ns;
} census;

static bool is_proc_ours(void)
{
	static int answer = -1;
	int64_t pids[MAX_NAMESPACES];

	if (answer < 0)
		answer = proc_numbers_of("/proc/self/status", "NSpid:", pids, MAX_NAMESPACES) == 1;
	return answer;
}

/* What a process or thread calls itself, if that is not the name of its folder; or 0. */
static uint32_t inner_pid_of(const char *parent, const char *name)
{
	int64_t pids[MAX_NAMESPACES];
	char path[PATH_MAX];

	snprintf(path, sizeof path, "%s/%s/status", parent, name);

	int count = *name >= '1' && *name <= '9'
			    ? proc_numbers_of(path, "NSpid:", pids, MAX_NAMESPACES)
			    : 0;

	return count > 1 ? pids[count - 1] : 0;
}

static void take_census(void)
{
	DIR *folder = opendir("/proc");

	census.begin_ns = monotonic_ns();
	census.count = 0;
	for (const struct dirent *entry; folder && (entry = readdir(folder));) {
		uint32_t pid = inner_pid_of("/proc", entry->d_name);

		if (pid && !array_make_room(&census.all, census.count, sizeof *census.all))
			exit(1);
		if (pid)
			census.all[census.count++] =
				(struct nested_process){ (int)strtol(entry->d_name, NULL, 10),
							 pid };
	}
	if (folder)
		closedir(folder);
	census.next_ns = census.begin_ns + CENSUS_PAUSE_NS +
			 (monotonic_ns() - census.begin_ns) * CENSUS_PAUSE_FACTOR;
}

/* Whether it had started when the process was seen. */
static bool is_old_enough(const struct sought_process *process, const struct proc_stat *stat)
{
	uint64_t seen_ns = system_clock_ns(CLOCK_BOOTTIME) - (monotonic_ns() - process->seen_ns);

	return stat->start_time <= (int64_t)(seen_ns / (NS_PER_SECOND / sysconf(_SC_CLK_TCK))) + 1;
}

static bool take_if_likely(struct sought_process *process, int segment, int proc_pid,
			   bool is_nested)
{
	struct proc_stat stat = proc_stat_of(proc_pid);

	if (proc_has_ended(&stat) || !is_old_enough(process, &stat) ||
	    code_map_has_segment(proc_pid, segment) == SEGMENT_ABSENT)
		return false;
	process->proc_pid = proc_pid;
	process->start_time = stat.start_time;
	process->is_nested = is_nested;
	return true;
}

/* Returns false if the process cannot be there. It may return true without having found it. */
static bool search(struct sought_process *process, int segment, bool may_put_off)
{
	int pid = (int)process->pid;

	process->proc_pid = 0;
	if (is_proc_ours() && !process->is_foreign && take_if_likely(process, segment, pid, false))
		return true;
	if (census.begin_ns < process->seen_ns) {
		if (may_put_off && monotonic_ns() < census.next_ns)
			return true;
		take_census();
	}
	for (uint32_t i = 0; i < census.count; i++)
		if (census.all[i].pid == process->pid &&
		    take_if_likely(process, segment, census.all[i].proc_pid, true))
			return true;
	/* /proc may be missing, or may hide processes. */
	return (kill(pid, 0) == 0 || errno != ESRCH) && !proc_stat_of(pid).state &&
	       (is_proc_ours() || !census.count);
}

bool process_is_gone(struct sought_process *process, int segment, enum search_depth depth)
{
	if (process->proc_pid) {
		struct proc_stat stat = proc_stat_of(process->proc_pid);

		if (!proc_has_ended(&stat) && stat.start_time == process->start_time &&
		    (depth == SEARCH_CHEAP ||
		     code_map_has_segment(process->proc_pid, segment) != SEGMENT_ABSENT))
			return false;
		/* The one that was found may have been its namesake in another namespace. */
		if (!process->is_nested)
			return true;
	}
	return !search(process, segment, depth != SEARCH_NOW);
}

int process_own_pid(struct sought_process *process, int segment)
{
	if (!process->is_foreign)
		return (int)process->pid;
	if (!process->proc_pid)
		search(process, segment, false);
	return is_proc_ours() ? process->proc_pid : 0;
}

static uint32_t find_task(const char *tasks, uint32_t tid)
{
	DIR *folder = opendir(tasks);
	uint32_t found = 0;

	for (const struct dirent *entry; folder && !found && (entry = readdir(folder));)
		if (inner_pid_of(tasks, entry->d_name) == tid)
			found = strtoul(entry->d_name, NULL, 10);
	if (folder)
		closedir(folder);
	return found;
}

bool process_thread_name(struct sought_process *process, int segment, uint32_t tid, char name[16])
{
	char tasks[32], path[64], line[17];

	if (!process->proc_pid)
		search(process, segment, !process->is_foreign && is_proc_ours());
	snprintf(tasks, sizeof tasks, "/proc/%d/task", process->proc_pid);
	snprintf(path, sizeof path, "%s/%u/comm", tasks,
		 process->is_nested ? find_task(tasks, tid) : tid);

	long length = kernel_read_text(path, line, sizeof line);

	memset(name, 0, 16);
	if (length > 1)
		memcpy(name, line, length - 1);
	return length > 1;
}
