#include "converters/writers/calls/call_status.h"
#include "converters/writers/locks/lock_report.h"

static void write_party(struct json *json, const char *key, const struct lock_party *party)
{
	json_begin_object(json, key);
	json_unsigned(json, "tid", party->tid);
	if (party->functions[0]) {
		json_text(json, "thread", party->thread);
		json_text(json, "function", party->functions[0]);
		json_text(json, "file", party->file);
		json_unsigned(json, "line", party->line);
	}
	if (party->caption)
		json_text(json, "caption", party->caption);
	json_begin_array(json, "callers");
	for (int i = 1; party->functions[0] && party->functions[i]; i++)
		json_text(json, NULL, party->functions[i]);
	json_end_array(json);
	json_end_object(json);
}

static void write_wait(struct json *json, const struct lock_wait *wait)
{
	json_unsigned(json, "wait_ns", wait->span.wait_ns);
	json_unsigned(json, "begin_ns", wait->span.begin_ns);
	json_unsigned(json, "pid", wait->span.lock.pid);
	if (wait->span.is_unfinished)
		json_bool(json, "unfinished", true);
	write_party(json, "waiter", &wait->waiter);
}

void lock_name_json(struct json *json, const struct lock_span *span)
{
	json_text(json, "name", lock_span_label(span));
	json_text(json, "kind", lock_kind_names[span->kind]);
}

void lock_holder_json(struct json *json, const struct lock_wait *wait)
{
	int depth = 0;

	for (; wait && wait->holder.tid; wait = wait->cause) {
		write_party(json, "holder", &wait->holder);
		if (wait->released_ns && lock_kind_is_held(wait->span.kind)) {
			json_unsigned(json, "held_ns", wait->held_ns);
			json_unsigned(json, "releases", wait->releases);
		}
		if (lock_wait_doubtful_ns(wait))
			json_unsigned(json, "after_signal_ns", lock_wait_doubtful_ns(wait));
		if (!wait->cause)
			break;
		json_begin_object(json, "cause");
		lock_name_json(json, &wait->cause->span);
		write_wait(json, wait->cause);
		depth++;
	}
	while (depth--)
		json_end_object(json);
}

void wait_sum_json(struct json *json, const struct wait_sum *sum)
{
	json_unsigned(json, "waits", sum->waits);
	json_unsigned(json, "wait_ns", sum->wait_ns);
	json_unsigned(json, "max_wait_ns", sum->max_ns);
}

void lock_sites_json(struct json *json, const struct lock_row *row, bool with_brief_names)
{
	json_begin_array(json, "sites");
	for (guint i = 0; i < row->sites->len; i++) {
		const struct waiting_site *site =
			&g_array_index(row->sites, struct waiting_site, i);

		json_begin_object(json, NULL);
		json_text(json, "function", with_brief_names ? site->brief_name : site->function);
		json_text(json, "file", site->file);
		json_unsigned(json, "line", site->line);
		wait_sum_json(json, &site->sum);
		json_end_object(json);
	}
	json_end_array(json);
}

static void write_row(struct json *json, const struct lock_row *row)
{
	json_line(json);
	json_begin_object(json, NULL);
	lock_name_json(json, &row->like);
	json_unsigned(json, "instances", row->instances);
	wait_sum_json(json, &row->sum);
	lock_sites_json(json, row, false);
	json_begin_array(json, "longest");
	for (guint i = 0; i < row->longest->len; i++) {
		json_line(json);
		json_begin_object(json, NULL);
		write_wait(json, row->longest->pdata[i]);
		lock_holder_json(json, row->longest->pdata[i]);
		json_end_object(json);
	}
	json_end_array(json);
	json_end_object(json);
}

void locks_write_json(FILE *out, const struct lock_profile *profile, uint32_t top,
		      const struct run *run)
{
	g_autofree struct json *json = g_new(struct json, 1);

	json_open(json, out);
	json_begin_object(json, NULL);
	json_unsigned(json, "version", 1);
	call_status_json_run(json, run);
	json_unsigned(json, "locks_left_out", profile->rows->len - top);
	json_begin_array(json, "locks");
	for (guint i = 0; i < top; i++)
		write_row(json, profile->rows->pdata[i]);
	json_end_array(json);
	json_end_object(json);
	json_close(json);
}
