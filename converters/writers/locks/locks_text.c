#include "common/base/units.h"
#include "converters/writers/labels.h"
#include "converters/writers/locks/lock_report.h"

enum {
	INDENT = 6,
	SITES_SHOWN = 5,
	MANY_RELEASES = 10,
	CALLERS_SHOWN = 2, /* beyond the one with the caption */
};

static void write_place(const struct ansi *ansi, const char *file, uint32_t line)
{
	char number[16];

	snprintf(number, sizeof number, ":%u", line);
	if (*file)
		ansi_text(ansi, COLOUR_FAINT, " at ", file, number);
}

static void write_party(const struct ansi *ansi, const struct lock_party *party)
{
	uint32_t shown = party->captioned + CALLERS_SHOWN, up = 0;

	fprintf(ansi->out, "thread %u", party->tid);
	for (; party->functions[up] && up <= shown; up++) {
		ansi_text(ansi, up ? "" : COLOUR_BOLD, up ? " < " : " in ", party->brief_names[up],
			  "");
		if (party->caption && up == party->captioned)
			ansi_text(ansi, COLOUR_GREEN, " \"", party->caption, "\"");
	}
	if (party->functions[up] || party->has_more_callers)
		fputs(" < ...", ansi->out);
}

static void write_holder(const struct ansi *ansi, const struct lock_wait *wait, int indent)
{
	bool is_held = lock_kind_is_held(wait->span.kind);

	if (!wait->holder.tid) {
		fputs(is_held ? "held by a thread that was not seen to release it\n"
		      : wait->span.is_unfinished ? "not woken by then\n"
						 : "timed out, or woken from another process or "
						   "from code without probes\n",
		      ansi->out);
		return;
	}
	if (lock_wait_doubtful_ns(wait))
		fprintf(ansi->out,
			"perhaps timed out, or ran late; the last signal came %s before the end, "
			"from ",
			units_duration(lock_wait_doubtful_ns(wait)).text);
	else if (is_held && wait->releases >= MANY_RELEASES)
		fprintf(ansi->out,
			"released %s times meanwhile, but others took it first, or the waiter had "
			"no CPU;\n%*sthe longest turn may have been that of ",
			units_count(wait->releases).text, indent, "");
	else
		fputs(is_held ? "held by " : "woken by ", ansi->out);
	write_party(ansi, &wait->holder);
	if (!wait->released_ns && wait->span.is_unfinished)
		fputs(", which had not released it by then", ansi->out);
	else if (wait->released_ns && is_held &&
		 (wait->releases > 1 || wait->held_ns < wait->span.wait_ns / 2))
		fprintf(ansi->out, " (for at most %s)", units_duration(wait->held_ns).text);
	fputc('\n', ansi->out);
}

void lock_holder_write(const struct ansi *ansi, const struct lock_wait *wait, int indent)
{
	write_holder(ansi, wait, indent + 4);
	for (; wait->cause; wait = wait->cause) {
		fprintf(ansi->out, "%*sthread %u had waited %s for ", indent += 2, "",
			wait->holder.tid, units_duration(wait->cause->span.wait_ns).text);
		ansi_text(ansi, COLOUR_BOLD, "", lock_span_label(&wait->cause->span), "");
		fputs(", ", ansi->out);
		write_holder(ansi, wait->cause, indent + 2);
	}
}

static void write_sum(FILE *out, const struct wait_sum *sum)
{
	fprintf(out, "%s in %s wait%s", units_duration(sum->wait_ns).text,
		units_count(sum->waits).text, sum->waits == 1 ? "" : "s");
}

static void write_sites(const struct ansi *ansi, const GArray *sites)
{
	for (guint i = 0; i < MIN(sites->len, SITES_SHOWN); i++) {
		const struct waiting_site *site = &g_array_index(sites, struct waiting_site, i);

		fprintf(ansi->out, "%*s", INDENT, "");
		write_sum(ansi->out, &site->sum);
		if (*site->function)
			ansi_text(ansi, "", " by ", site->brief_name, "");
		write_place(ansi, site->file, site->line);
		fputc('\n', ansi->out);
	}
	if (sites->len > SITES_SHOWN)
		fprintf(ansi->out, "%*sand at %u more; --format=json lists all\n", INDENT, "",
			sites->len - SITES_SHOWN);
}

static void write_wait(const struct ansi *ansi, const struct lock_wait *wait)
{
	fprintf(ansi->out, "%*s%s%s at %s: ", INDENT + 2, "",
		wait->span.is_unfinished ? "at least " : "",
		units_duration(wait->span.wait_ns).text, units_duration(wait->span.begin_ns).text);
	write_party(ansi, &wait->waiter);
	fprintf(ansi->out, "\n%*s", INDENT + 4, "");
	lock_holder_write(ansi, wait, INDENT + 4);
}

static void write_row(const struct ansi *ansi, const struct lock_row *row)
{
	ansi_text(ansi, COLOUR_BOLD, "", lock_span_label(&row->like), "");
	if (row->instances > 1)
		fprintf(ansi->out, " (%s, at %s addresses)", lock_kind_names[row->like.kind],
			units_count(row->instances).text);
	else if (*row->like.name)
		fprintf(ansi->out, " (%s)", lock_kind_names[row->like.kind]);
	fputs(": ", ansi->out);
	write_sum(ansi->out, &row->sum);
	fputc('\n', ansi->out);
	write_sites(ansi, row->sites);
	fprintf(ansi->out, "%*sThe longest:\n", INDENT, "");
	for (guint i = 0; i < row->longest->len; i++)
		write_wait(ansi, row->longest->pdata[i]);
}

static void write_idle_rows(const struct ansi *ansi, const GPtrArray *rows)
{
	struct wait_sum sum = { 0 };

	for (guint i = 0; i < rows->len; i++)
		wait_sum_add(&sum, &((struct lock_row *)rows->pdata[i])->sum);
	fprintf(ansi->out, "Idle threads waited %s for ", units_duration(sum.wait_ns).text);
	ansi_text(ansi, "", "", lock_span_label(&((struct lock_row *)rows->pdata[0])->like), "");
	if (rows->len > 1)
		fprintf(ansi->out, " and %s more", units_count(rows->len - 1).text);
	fputs(". That is left out; --idle shows it.\n", ansi->out);
}

void locks_write_text(FILE *out, const struct lock_profile *profile, uint32_t top,
		      const struct run *run, bool colour)
{
	const struct ansi ansi = { out, colour };

	fputs(top ? "Locks, by the wall-clock time that threads waited for them.\n"
	      : profile->idle_rows->len ? "No busy thread was seen to wait for a lock.\n"
					: "No thread was seen to wait for a lock.\n",
	      out);
	if (profile->idle_rows->len)
		write_idle_rows(&ansi, profile->idle_rows);
	label_print_caveats(&ansi, run, "waits");
	for (guint i = 0; i < top; i++) {
		fprintf(out, "\n%4u. ", i + 1);
		write_row(&ansi, profile->rows->pdata[i]);
	}
	if (top < profile->rows->len)
		fprintf(out, "\n%s more were waited for; --top lists them.\n",
			units_count(profile->rows->len - top).text);
}
