#include "helpers/writer/processes.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "common/base/array.h"
#include "common/format/clock.h"
#include "runtime/sys/proc.h"

enum {
	CHECK_NS = 50000000,
	CHECK_NS_PER_PROCESS = 1000000, /* about a hundred times what a check takes */
	DYING_NS = 20000000,
};

static int by_begin(const void *left, const void *right)
{
	const struct watched_process *a = *(void *const *)left, *b = *(void *const *)right;

	return (a->begin_ticks > b->begin_ticks) - (a->begin_ticks < b->begin_ticks);
}

static void end_earlier_images(struct processes *processes, const struct watched_process *later)
{
	for (struct watched_process *each = processes->all;
	     each < processes->all + processes->count; each++)
		each->is_dead |= each->begin_ticks && each->begin_ticks < later->begin_ticks &&
				 each->sought.pid == later->sought.pid &&
				 each->pid_namespace == later->pid_namespace;
}

static void watch(struct processes *processes, uint32_t index, const struct buffers_process *entry)
{
	uint64_t now_ns = monotonic_ns();

	processes->all[index] = (struct watched_process){
		entry->begin_ticks,
		entry->pid_namespace,
		{ entry->pid, entry->pid_namespace != processes->pid_namespace, .seen_ns = now_ns },
		.check_ns = now_ns + CHECK_NS
	};
}

bool processes_find_new(struct processes *processes, struct output *output)
{
	const struct buffers *buffers = &output->buffers;
	struct watched_process **found = NULL;
	uint32_t count = 0;

	processes->count = MIN(buffers->header->process_count, buffers->count);
	for (uint32_t i = 0; i < processes->count; i++) {
		if (processes->all[i].begin_ticks ||
		    !__atomic_load_n(&buffers->processes[i].begin_ticks, __ATOMIC_ACQUIRE))
			continue;
		if (!array_make_room(&found, count, sizeof(void *)))
			exit(1);
		watch(processes, i, &buffers->processes[i]);
		found[count++] = &processes->all[i];
	}
	/* A second note with one pid means exec, so their order matters. */
	if (count)
		qsort(found, count, sizeof(void *), by_begin);
	for (uint32_t i = 0; i < count; i++) {
		output_note(output, &(struct trace_note){ NOTE_PROCESS_BEGIN, found[i]->sought.pid,
							  .pid_namespace = found[i]->pid_namespace,
							  .ticks = found[i]->begin_ticks });
		if (buffers->processes[found[i] - processes->all].follows_exec)
			end_earlier_images(processes, found[i]);
	}
	free(found);
	return count;
}

/* Reading a process's mappings is slow, and an exec mostly comes early. */
static void check_one(struct watched_process *process, const struct processes *processes,
		      int segment, enum process_check check)
{
	uint64_t now_ns = monotonic_ns();
	enum search_depth depth = check == CHECK_ALL                   ? SEARCH_NOW
				  : now_ns >= process->memory_check_ns ? SEARCH_MEMORY
								       : SEARCH_CHEAP;

	if (check == CHECK_THOSE_DUE && now_ns < process->check_ns)
		return;
	process->is_dead |=
		check == CHECK_NONE_LEFT || process_is_gone(&process->sought, segment, depth);
	process->check_ns = now_ns + CHECK_NS + (uint64_t)processes->living * CHECK_NS_PER_PROCESS;
	if (depth != SEARCH_CHEAP)
		process->memory_check_ns = 2 * now_ns - process->sought.seen_ns;
}

void processes_check(struct processes *processes, struct output *output, enum process_check check)
{
	for (uint32_t i = 0; i < processes->count; i++) {
		struct watched_process *process = &processes->all[i];

		if (!process->begin_ticks)
			continue;
		process->is_exiting =
			!process->exit_ns &&
			__atomic_load_n(&output->buffers.processes[i].exit_ticks, __ATOMIC_ACQUIRE);
		check_one(process, processes, output->segment, check);
	}
}

static bool read_cpu_clock(int pid, int kind, uint64_t *time_ns)
{
	struct timespec time;
	bool is_read = pid && clock_gettime((clockid_t)(~(uint32_t)pid << 3 | kind), &time) == 0;

	*time_ns = is_read ? time.tv_sec * NS_PER_SECOND + time.tv_nsec : 0;
	return is_read;
}

/* What getrusage() would give, which a sandbox may forbid. The process waits meanwhile. */
static void note_exit(struct watched_process *process, struct output *output, uint64_t ticks)
{
	enum {
		TICKS_IN_ALL,
		TICKS_IN_USER_MODE,
		EXACT
	}; /* the kernel's clocks of a process */
	int pid = process_own_pid(&process->sought, output->segment);
	uint64_t all_ns, user_ns, exact_ns;
	int64_t peak_kib = 0;
	char path[32];

	if (!read_cpu_clock(pid, TICKS_IN_USER_MODE, &user_ns) ||
	    !read_cpu_clock(pid, TICKS_IN_ALL, &all_ns) || !read_cpu_clock(pid, EXACT, &exact_ns))
		return;
	user_ns = all_ns ? (unsigned __int128)exact_ns * user_ns / all_ns : exact_ns;
	process_is_gone(&process->sought, output->segment, SEARCH_CHEAP);
	snprintf(path, sizeof path, "/proc/%d/status", process->sought.proc_pid);
	proc_numbers_of(path, "VmHWM:", &peak_kib, 1);
	output_note(output,
		    &(struct trace_note){ NOTE_PROCESS_END, process->sought.pid,
					  .pid_namespace = process->pid_namespace, .ticks = ticks,
					  .utime_ns = user_ns, .stime_ns = exact_ns - user_ns,
					  .peak_memory_bytes = peak_kib * 1024 });
}

static void free_owned(struct processes *processes, const struct buffers *buffers)
{
	for (uint32_t unit = 1; unit < buffers->count; unit++) {
		const struct watched_process *owner =
			processes_at(processes, buffers->owners[unit]);

		if (owner && owner->is_dead)
			buffers_free(buffers, unit, 1);
	}
	buffers->header->frees++;
	for (uint32_t i = 0; i < processes->count; i++) {
		if (!processes->all[i].is_dead)
			continue;
		processes->all[i] = (struct watched_process){ 0 };
		buffers->processes[i].begin_ticks = buffers->processes[i].exit_ticks = 0;
		__atomic_store_n(&buffers->processes[i].pid, 0, __ATOMIC_RELEASE);
	}
}

void processes_settle(struct processes *processes, struct output *output)
{
	uint64_t now_ns = monotonic_ns();
	bool has_dead = false;

	processes->living = 0;
	processes->has_dying = false;
	for (uint32_t i = 0; i < processes->count; i++) {
		struct watched_process *process = &processes->all[i];

		if (process->is_exiting) {
			note_exit(process, output, output->buffers.processes[i].exit_ticks);
			process->exit_ns = now_ns;
			process->is_exiting = false;
		}
		has_dead |= process->is_dead;
		processes->living += process->begin_ticks && !process->exit_ns && !process->is_dead;
		processes->has_dying |= process->exit_ns && now_ns - process->exit_ns < DYING_NS;
	}
	if (has_dead)
		free_owned(processes, &output->buffers);
}
