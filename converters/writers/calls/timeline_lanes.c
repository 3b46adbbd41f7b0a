#include "converters/writers/calls/timeline_lanes.h"

#include <stdio.h>
#include <string.h>

#include "common/base/search_tree.h"
#include "converters/threads/thread_label.h"
#include "converters/writers/calls/call_status.h"

/* Linux's pids are below 2^22. */
enum {
	FIRST_MADE_UP_PID = 10000000
};

static int compare_pids(const void *left, const void *right)
{
	uint32_t a = ((const struct lane_group *)left)->process->pid;
	uint32_t b = ((const struct lane_group *)right)->process->pid;

	return (a > b) - (a < b);
}

/* Sorts by pid first, so that compare_pids() can search the same tree for a pid that is taken. */
static int compare_groups(const void *left, const void *right)
{
	const struct process *a = ((const struct lane_group *)left)->process;
	const struct process *b = ((const struct lane_group *)right)->process;

	if (a->pid != b->pid)
		return compare_pids(left, right);
	if (a->trace != b->trace)
		return a->trace->index < b->trace->index ? -1 : 1;
	return strcmp(a->host, b->host)
		       ?: (int)(((const struct lane_group *)left)->namesakes -
				((const struct lane_group *)right)->namesakes);
}

/* Then it is no later image, but has the same pid in another namespace. */
static bool begins_during(const struct process *process, const struct lane_group *group)
{
	return process->begin_ns > group->process->begin_ns &&
	       process->begin_ns < group->thread->end_ns;
}

static struct lane_group *group_of(struct lanes *lanes, const struct thread *thread)
{
	const struct process *process = thread->process;
	struct lane_group key = { .process = process, .shown_pid = process->pid, .thread = thread };
	struct lane_group *group;

	while ((group = find_copy(&key, &lanes->group_tree, compare_groups)) &&
	       begins_during(process, group))
		key.namesakes++;
	if (group) {
		if (process->begin_ns > group->process->begin_ns) {
			group->process = process;
			group->thread = thread;
		}
		return group;
	}
	if (tfind(&key, &lanes->group_tree, compare_pids))
		key.shown_pid = FIRST_MADE_UP_PID + lanes->renumbered++;
	key.next = lanes->first_group;
	lanes->has_several_hosts |= key.next && strcmp(key.next->process->host, process->host) != 0;
	group = add_copy(&key, sizeof key, &lanes->group_tree, compare_groups);
	if (group)
		lanes->first_group = group;
	return group;
}

struct lane *lanes_add(struct lanes *lanes, const struct thread *thread)
{
	const struct lane_group *group = group_of(lanes, thread);
	struct lane *lane = group ? malloc(sizeof(*lane)) : NULL;

	if (!lane)
		return NULL;
	*lane = (struct lane){ .thread = thread, .group = group, .next = lanes->first };
	return lanes->first = lane;
}

const char *lane_group_name(const struct lanes *lanes, const struct lane_group *group,
			    bool with_arguments, char buffer[LANE_GROUP_NAME_BYTES])
{
	const struct process *process = group->process;
	char death[STATUS_DEATH_BYTES];
	int length = snprintf(buffer, LANE_GROUP_NAME_BYTES, "%.200s%s%.200s",
			      with_arguments && *process->command_line ? process->command_line
								       : process->program,
			      lanes->has_several_hosts ? " on " : "",
			      lanes->has_several_hosts ? process->host : "");

	if (group->shown_pid != process->pid)
		length += sprintf(buffer + length, " (pid %u)", process->pid);
	if (call_status_death(process, death))
		sprintf(buffer + length, ", %s", death);
	return buffer;
}

const char *lane_name(const struct lane *lane)
{
	const struct thread *thread = lane->thread;

	if (thread->tid == thread->process->pid && thread->process != lane->group->process)
		return NULL;
	return thread_label(thread);
}

void lanes_clear(struct lanes *lanes)
{
	for (struct lane *lane = lanes->first, *next; lane; lane = next) {
		next = lane->next;
		free(lane);
	}
	tdestroy(lanes->group_tree, free);
}
