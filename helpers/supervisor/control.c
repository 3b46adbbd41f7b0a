/* Commands to the private daemon, through liblttng-ctl. */
#include <errno.h>
#include <glib.h>
#include <lttng/lttng.h>
#include <signal.h>

#include "common/format/session_shm.h"
#include "helpers/supervisor/sessiond.h"

#define CHANNEL "calls"

enum {
	/* An LTTng writer that finds the buffers full sleeps for 100 ms, so they are large. */
	SUB_BUFFER_BYTES = 1 << 20,
	SUB_BUFFERS = 8,
	/* Bounds what is lost if the daemon is killed, and the delay of a live viewer. */
	FLUSH_US = 200000,
	POLL_US = 2000,
};

static int check(int result, const struct session_plan *plan, const char *doing,
		 struct error *error)
{
	if (result >= 0)
		return 0;
	if (*plan->url)
		return error_set(error, 0,
				 "cannot %s the session for %s: %s; is lttng-relayd running there?",
				 doing, plan->url, lttng_strerror(result));
	return error_set(error, 0, "cannot %s the LTTng session: %s", doing,
			 lttng_strerror(result));
}

/*
 * A program that dies in the middle of an event blocks per-user buffers for all others. So those
 * serve only packed mode, in which the forwarder is the only writer.
 */
static struct lttng_domain domain_of(const struct session_plan *plan)
{
	return (struct lttng_domain){ .type = LTTNG_DOMAIN_UST,
				      .buf_type = plan->events ? LTTNG_BUFFER_PER_PID
							       : LTTNG_BUFFER_PER_UID };
}

static struct lttng_channel *new_channel(const struct session_plan *plan, const char *name,
					 uint64_t sub_buffer_bytes, uint64_t sub_buffers)
{
	struct lttng_domain domain = domain_of(plan);
	struct lttng_channel *channel = lttng_channel_create(&domain);

	if (!channel)
		g_error("out of memory");
	g_strlcpy(channel->name, name, sizeof channel->name);
	channel->enabled = 1;
	channel->attr.overwrite = 0;
	channel->attr.subbuf_size = sub_buffer_bytes;
	channel->attr.num_subbuf = sub_buffers;
	channel->attr.switch_timer_interval = FLUSH_US;
	return channel;
}

static int enable_calls(struct lttng_handle *handle, const struct session_plan *plan)
{
	struct lttng_channel *calls = new_channel(plan, CHANNEL, SUB_BUFFER_BYTES, SUB_BUFFERS);

	lttng_channel_set_blocking_timeout(calls, plan->events ? EVENT_TIMEOUT_MS * 1000 : -1);
	return lttng_enable_channel(handle, calls);
}

/* Enables all events, since a program's own tracepoints belong on the same timeline. */
static int enable_events(struct lttng_handle *handle)
{
	struct lttng_event all = { .type = LTTNG_EVENT_TRACEPOINT,
				   .name = "*",
				   .loglevel_type = LTTNG_EVENT_LOGLEVEL_ALL,
				   .loglevel = -1 };
	char *excluded[] = { "lttng_ust_statedump:*", "lttng_ust_lib:*" };
	struct lttng_event_context thread = { .ctx = LTTNG_EVENT_CONTEXT_VTID };
	int result = lttng_add_context(handle, &thread, NULL, CHANNEL);

	return result < 0 ? result
			  : lttng_enable_event_with_exclusions(handle, &all, CHANNEL, NULL,
							       G_N_ELEMENTS(excluded), excluded);
}

/*
 * No trace is readable without its metadata, which LTTng writes last unless that channel has a
 * timer. From 2.15 LTTng refuses to set one, but a live session saves it with each packet.
 */
static int create_local(struct lttng_handle *handle, const struct session_plan *plan)
{
	const char *url = "file://" SESSIOND_OUTPUT;
	int result = lttng_create_session(plan->name, url);

	if (result < 0 ||
	    lttng_enable_channel(handle, new_channel(plan, "metadata", getpagesize(), 2)) >= 0)
		return result;
	if ((result = lttng_destroy_session_no_wait(plan->name)) < 0 ||
	    (result = lttng_create_session_live(plan->name, NULL, FLUSH_US)) < 0)
		return result;
	return lttng_set_consumer_url(handle, url, NULL);
}

static int start(const struct session_plan *plan, struct record_outcome *out)
{
	struct error *error = &out->failure;
	struct lttng_domain domain = domain_of(plan);
	struct lttng_handle *handle = lttng_create_handle(plan->name, &domain);

	/* The daemon's socket exists a moment before it listens. */
	while (lttng_session_daemon_alive() != 1)
		g_usleep(POLL_US);
	if (check(*plan->url ? lttng_create_session_live(plan->name, plan->url, FLUSH_US)
			     : create_local(handle, plan),
		  plan, "create", error) < 0 ||
	    check(enable_calls(handle, plan), plan, "set up", error) < 0 ||
	    check(enable_events(handle), plan, "set up", error) < 0)
		return -1;
	return check(lttng_start_tracing(plan->name), plan, "start", error);
}

static uint64_t count_discarded(const struct session_plan *plan)
{
	struct lttng_domain domain = domain_of(plan);
	struct lttng_channel *channels;
	int count = lttng_list_channels(lttng_create_handle(plan->name, &domain), &channels);
	uint64_t discarded = 0;

	if (count > 0)
		lttng_channel_get_discarded_event_count(channels, &discarded);
	return discarded;
}

static int finish(const struct session_plan *plan, struct record_outcome *out)
{
	int result = lttng_stop_tracing_no_wait(plan->name);

	while (result >= 0 && (result = lttng_data_pending(plan->name)) > 0)
		g_usleep(POLL_US);
	if (check(result, plan, "stop", &out->failure) < 0)
		return -1;
	out->discarded_events = count_discarded(plan);
	/* Only a relay needs the session to be destroyed, which takes half a second. */
	return *plan->url ? check(lttng_destroy_session(plan->name), plan, "close", &out->failure)
			  : 0;
}

/* A child can change its user, and can be killed: liblttng-ctl's calls have no timeout. */
static int run_in_child(int (*command)(const struct session_plan *, struct record_outcome *),
			const struct session_plan *plan, struct record_outcome *outcome)
{
	struct record_outcome *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE,
					     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct child child;

	if (shared == MAP_FAILED)
		return error_set(&outcome->failure, errno, "cannot talk to lttng-sessiond");
	*shared = *outcome;
	if (child_fork(&child, SIGKILL)) {
		/* Members of the tracing group would be sent to the machine's daemon. */
		lttng_set_tracing_group("no such group");
		if (sessiond_become_user() < 0)
			_exit(-error_set(&shared->failure, errno, "cannot talk to lttng-sessiond"));
		_exit(-command(plan, shared));
	}
	if (!child_ended(&child, CHILD_TIMEOUT_MS))
		error_set(&shared->failure, 0, "%s did not answer for %d s",
			  *plan->url ? "the relay or lttng-sessiond" : "lttng-sessiond",
			  CHILD_TIMEOUT_MS / 1000);
	else if (child.status && !*shared->failure.message)
		error_set(&shared->failure, 0, "lost the connection to lttng-sessiond");
	child_kill(&child);
	*outcome = *shared;
	munmap(shared, sizeof *shared);
	return *outcome->failure.message ? -1 : 0;
}

int control_start(const struct session_plan *plan, struct record_outcome *outcome)
{
	return run_in_child(start, plan, outcome);
}

int control_finish(const struct session_plan *plan, struct record_outcome *outcome)
{
	return run_in_child(finish, plan, outcome);
}
