/* The LockData of assets/page/data.js. */
#include <stdlib.h>

#include "converters/writers/html/page_parts.h"
#include "converters/writers/locks/lock_report.h"

/* In the words of `ctrace locks`, which say how sure they are. */
static void write_explanation(struct json *json, const struct lock_wait *wait)
{
	char *text = NULL;
	size_t size = 0;
	FILE *memory = open_memstream(&text, &size);

	if (!memory)
		g_error("out of memory");
	lock_holder_write(&(struct ansi){ .out = memory }, wait, 0);
	fclose(memory);
	json_text(json, "explanation", g_strchomp(text));
	free(text);
}

static void write_wait(struct json *json, const struct lock_wait *wait)
{
	json_begin_object(json, NULL);
	json_unsigned(json, "trace", wait->span.lock.trace);
	json_unsigned(json, "pid", wait->span.lock.pid);
	json_unsigned(json, "tid", wait->waiter.tid);
	json_unsigned(json, "begin", wait->span.begin_ns);
	json_unsigned(json, "end", wait->span.end_ns);
	json_unsigned(json, "total", wait->span.wait_ns);
	json_bool(json, "unfinished", wait->span.is_unfinished);
	json_text(json, "function", wait->waiter.functions[0] ? wait->waiter.brief_names[0] : "");
	json_text(json, "caption", wait->waiter.caption ?: "");
	json_unsigned(json, "holder", wait->holder.tid);
	json_unsigned(json, "released", wait->released_ns);
	json_unsigned(json, "held", lock_kind_is_held(wait->span.kind) ? wait->held_ns : 0);
	write_explanation(json, wait);
	json_end_object(json);
}

static void write_row(struct json *json, const struct lock_row *row)
{
	json_line(json);
	json_begin_object(json, NULL);
	lock_name_json(json, &row->like);
	wait_sum_json(json, &row->sum);
	lock_sites_json(json, row, true);
	json_begin_array(json, "longest");
	for (guint i = 0; i < row->longest->len; i++)
		write_wait(json, row->longest->pdata[i]);
	json_end_array(json);
	json_end_object(json);
}

void page_write_locks(struct json *json, const struct lock_profile *locks)
{
	guint count = MIN(locks->rows->len, PAGE_LOCKS);

	json_unsigned(json, "locksLeftOut", locks->rows->len - count);
	json_unsigned(json, "idleLocks", locks->idle_rows->len);
	json_begin_array(json, "locks");
	for (guint i = 0; i < count; i++)
		write_row(json, locks->rows->pdata[i]);
	json_end_array(json);
}
