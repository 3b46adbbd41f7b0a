#include "converters/writers/calls/timeline_lanes.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "converters/writers/calls/call_status.h"

enum {
	FIRST_MADE_UP_PID = 10000000
}; /* Linux's end at 2^22 */

static int compare_pids(const void *left, const void *right)
{
	uint32_t a = ((const struct lane_group *)left)->process->pid;
	uint32_t b = ((const struct lane_group *)right)->process->pid;

	return (a > b) - (a < b);
}

/* The pid comes first, so that one tree also tells whether a pid is taken. */
static int compare_groups(const void *left, const void *right)
{
	const struct process *a = ((const struct lane_group *)left)->process;
	const struct process *b = ((const struct lane_group *)right)->process;

	if (a->pid != b->pid)
		return compare_pids(left, right);
	if (a->trace != b->trace)
		return a->trace->index < b->trace->index ? -1 : 1;
	return strcmp(a->host, b->host);
}

static struct lane_group *group_of(struct lanes *lanes, const struct process *process)
{
	struct lane_group key = { .process = process, .shown_pid = process->pid };
	struct lane_group **found = tfind(&key, &lanes->group_tree, compare_groups);

	if (found) {
		if (process->begin_ns > (*found)->process->begin_ns)
			(*found)->process = process;
		return *found;
	}
	if (tfind(&key, &lanes->group_tree, compare_pids))
		key.shown_pid = FIRST_MADE_UP_PID + lanes->renumbered++;
	key.next = lanes->first_group;

	struct lane_group *group = malloc(sizeof(*group));

	if (!group)
		return NULL;
	*group = key;
	if (tsearch(group, &lanes->group_tree, compare_groups))
		return lanes->first_group = group;
	free(group);
	return NULL;
}

struct lane *lanes_add(struct lanes *lanes, const struct thread *thread)
{
	const struct lane_group *group = group_of(lanes, thread->process);
	struct lane *lane = group ? malloc(sizeof(*lane)) : NULL;

	if (!lane)
		return NULL;
	*lane = (struct lane){ .thread = thread, .group = group, .next = lanes->first };
	lane->members_size = snprintf(lane->members, sizeof(lane->members), "\"pid\":%u,\"tid\":%u",
				      group->shown_pid, thread->tid);
	return lanes->first = lane;
}

static void write_metadata(struct json *json, const char *event, uint32_t pid, uint32_t tid,
			   const char *key, const char *value)
{
	json_line(json);
	json_begin_object(json, NULL);
	json_text(json, "ph", "M");
	json_unsigned(json, "pid", pid);
	json_unsigned(json, "tid", tid);
	json_unsigned(json, "ts", 0);
	json_text(json, "cat", "__metadata");
	json_text(json, "name", event);
	json_begin_object(json, "args");
	json_text(json, key, value);
	json_end_object(json);
	json_end_object(json);
}

static void name_group(struct json *json, const struct lane_group *group, bool several_hosts,
		       const char *label, bool with_arguments)
{
	const struct process *process = group->process;
	char name[512];
	char death[STATUS_DEATH_BYTES];
	int length = snprintf(name, sizeof(name), "%.200s%s%.200s",
			      with_arguments && *process->command_line ? process->command_line
								       : process->program,
			      several_hosts ? " on " : "", several_hosts ? process->host : "");

	if (group->shown_pid != process->pid)
		length += sprintf(name + length, " (pid %u)", process->pid);
	if (call_status_death(process, death))
		sprintf(name + length, ", %s", death);
	write_metadata(json, "process_name", group->shown_pid, 0, "name", name);
	if (label)
		write_metadata(json, "process_labels", group->shown_pid, 0, "labels", label);
}

void lanes_write_names(const struct lanes *lanes, struct json *json, const char *label,
		       bool with_arguments)
{
	bool several_hosts = false;

	for (const struct lane_group *group = lanes->first_group; group; group = group->next)
		several_hosts |=
			strcmp(group->process->host, lanes->first_group->process->host) != 0;
	for (const struct lane_group *group = lanes->first_group; group; group = group->next)
		name_group(json, group, several_hosts, label, with_arguments);
	for (const struct lane *lane = lanes->first; lane; lane = lane->next) {
		const struct thread *thread = lane->thread;

		/* After exec, the main thread has the name that the later image gave it. */
		if (thread->tid != thread->process->pid || thread->process == lane->group->process)
			write_metadata(json, "thread_name", lane->group->shown_pid, thread->tid,
				       "name",
				       *thread->name ? thread->name : thread->process->program);
	}
}

void lanes_clear(struct lanes *lanes)
{
	for (struct lane *lane = lanes->first, *next; lane; lane = next) {
		next = lane->next;
		free(lane);
	}
	tdestroy(lanes->group_tree, free);
	*lanes = (struct lanes){ 0 };
}
