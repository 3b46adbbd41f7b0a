#include "converters/writers/info/info.h"

#include <glib.h>
#include <sys/wait.h>
#include <time.h>

#include "common/base/text.h"
#include "common/base/units.h"
#include "common/format/clock.h"
#include "converters/analysis/idle_time.h"
#include "converters/threads/thread_label.h"
#include "converters/writers/calls/call_status.h"
#include "converters/writers/labels.h"

/* A stack that has overflowed would fill the screen. */
enum {
	MAX_FRAMES_SHOWN = 40
};

struct thread_info {
	const struct thread *thread;
	uint64_t calls;
	GPtrArray *frames; /* the text of unfinished calls, innermost first */
	uint64_t frames_left_out;
};

struct info {
	struct consumer consumer;
	GPtrArray *threads;
};

static void begin_thread(struct consumer *self, struct thread *thread)
{
	if (thread->data)
		return;

	struct thread_info *noted = thread->data = g_new0(struct thread_info, 1);

	noted->thread = thread;
	noted->frames = g_ptr_array_new_with_free_func(g_free);
	g_ptr_array_add(((struct info *)self)->threads, noted);
}

G_GNUC_NO_INLINE static char *describe_frame(const struct call *call)
{
	char buffer[CAPTION_TEXT_BYTES];
	const char *caption = call_caption(call, buffer);
	GString *text = g_string_new(call->function->label);

	if (caption)
		g_string_append_printf(text, " \"%s\"", caption);
	g_string_append_printf(text, " for %s%s", call->flags & CALL_COUNTED ? "at least " : "",
			       units_duration(call->total_ns).text);
	if (*call->site->file)
		g_string_append_printf(text, ", called at %s:%u", call->site->file,
				       call->site->line);
	return g_string_free(text, FALSE);
}

static void leave(struct consumer *self, struct thread *thread, struct call *call)
{
	struct thread_info *noted = thread->data;

	(void)self;
	noted->calls += call_self(call, MEASURE_CALLS);
	if (!(call->flags & CALL_UNFINISHED))
		return;
	if (noted->frames->len < MAX_FRAMES_SHOWN)
		g_ptr_array_add(noted->frames, describe_frame(call));
	else
		noted->frames_left_out++;
}

static struct consumer *clone_consumer(const struct consumer *self)
{
	(void)self;
	return info_new();
}

static void merge(struct consumer *self, struct consumer *clone, const struct run *shard)
{
	const GPtrArray *threads = ((struct info *)clone)->threads;

	(void)shard;
	for (guint i = 0; i < threads->len; i++) {
		struct thread_info *from = threads->pdata[i];

		begin_thread(self, from->thread->merged_into);

		struct thread_info *into = from->thread->merged_into->data;

		while (from->frames->len && into->frames->len < MAX_FRAMES_SHOWN)
			g_ptr_array_add(into->frames, g_ptr_array_steal_index(from->frames, 0));
		into->frames_left_out += from->frames_left_out + from->frames->len;
		into->calls += from->calls;
	}
	info_free(clone);
}

static void free_thread_info(void *data)
{
	g_ptr_array_unref(((struct thread_info *)data)->frames);
	g_free(data);
}

struct consumer *info_new(void)
{
	struct info *info = g_new(struct info, 1);

	*info = (struct info){ { .begin_thread = begin_thread,
				 .leave = leave,
				 .clone = clone_consumer,
				 .merge = merge,
				 .takes_sums = true },
			       g_ptr_array_new_with_free_func(free_thread_info) };
	return &info->consumer;
}

void info_free(struct consumer *info)
{
	g_ptr_array_unref(((struct info *)info)->threads);
	g_free(info);
}

G_GNUC_PRINTF(3, 4) static void write_line(FILE *out, const char *label, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);

	g_autofree char *text = g_strdup_vprintf(format, arguments);

	va_end(arguments);
	fprintf(out, "%-12s", label);
	text_write_line(out, "", text);
}

static void write_trace(FILE *out, const struct trace *trace)
{
	time_t seconds = trace->origin_unix_ns / NS_PER_SECOND;
	struct tm local;
	char date[64];

	write_line(out, "Trace:", "%s", trace->path);
	write_line(out, "Mode:", "%s", trace->mode);
	if (trace->has_origin && localtime_r(&seconds, &local) &&
	    strftime(date, sizeof date, "%F %T %z", &local))
		write_line(out, "Began:", "%s", date);
	write_line(out, "Size:", "%s", units_bytes(trace->bytes).text);
}

static void write_heap_total(FILE *out, const char *label, const struct heap_total *total)
{
	if (total->blocks)
		write_line(out, label, "%s bytes in %s block%s", units_count(total->bytes).text,
			   units_count(total->blocks).text, total->blocks == 1 ? "" : "s");
	else
		write_line(out, label, "%s bytes", units_count(total->bytes).text);
}

static void write_stretches(FILE *out, const struct trace *trace)
{
	for (uint32_t i = 0; i < trace->stretch_count; i++)
		write_line(out, "Covers:", "%s to %s",
			   units_duration(trace->stretches[i].begin_ns).text,
			   units_duration(trace->stretches[i].end_ns).text);
}

static void write_totals(FILE *out, const struct run *run)
{
	uint32_t functions = 0, threads = 0;
	bool *called = g_new0(bool, run->function_count + 1);

	for (uint32_t i = 0; i < run->site_count; i++) {
		uint32_t index = run->sites[i]->function->merged->index;

		functions += !called[index];
		called[index] = true;
	}
	g_free(called);
	for (uint32_t i = 0; i < run->thread_count; i++)
		threads += run->threads[i]->tid != 0;
	write_line(out, "Calls:", "%s", units_count(run->calls).text);
	if (run->counted_calls)
		write_line(out, "Timed:", "%s; the others were only counted",
			   units_count(run->calls - run->counted_calls).text);
	write_line(out, "Functions:", "%s", units_count(functions).text);
	write_line(out, "Processes:", "%s", units_count(run->process_count).text);
	write_line(out, "Threads:", "%s", units_count(threads).text);
	write_line(out, "Wall time:", "%s", units_duration(run->wall_ns).text);
	for (uint32_t i = 0; i < run->trace_count; i++)
		write_stretches(out, run->traces[i]);
	if (run->has_cpu_times)
		write_line(out, "CPU time:", "%s user, %s system",
			   units_duration(run->utime_ns).text, units_duration(run->stime_ns).text);
	write_line(out, "Probe cost:", "%s", units_duration(run->probe_ns).text);
	if (run->pause_count)
		write_line(out, "Pauses:", "%s in the recorder, the longest %s",
			   units_duration(run->paused_ns).text,
			   units_duration(run->longest_pauses[0].duration_ns).text);
	if (run->measures & 1U << MEASURE_ALLOCATED) {
		write_heap_total(out, "Allocated:", &run->allocated);
		write_heap_total(out, "Freed:", &run->freed);
	}
	if (run->measures & 1U << MEASURE_LEAKED)
		write_heap_total(out, "Leaked:", &run->leaked);
	if (run->measures & 1U << MEASURE_PEAK)
		write_heap_total(out,
				 run->process_count > 1 ? "Peak sum:" : "Peak heap:", &run->peak);
	else if (run->why_no_peak)
		write_line(out, "Peak heap:", "unknown: %s", run->why_no_peak);
	if (run->sampled && !run->counted_calls && !run->has_summary_v1)
		write_line(out, "Times:", "measured, and added up in a summary");
	else if (run->sampled)
		write_line(out, "Times:", "sampled, from %s samples",
			   units_count(run->samples).text);
	else if (run->counted_calls)
		write_line(out, "Times:",
			   "mixed: measured, and shared out to counted calls by %s samples",
			   units_count(run->samples).text);
	if (run->timer_samples)
		write_line(out, "Timer:",
			   "%s samples from the kernel tell the functions from their probes",
			   units_count(run->timer_samples).text);
	if (run->lost_events)
		write_line(out, "Lost:", "%s events", units_count(run->lost_events).text);
	write_line(out, "Losses:",
		   run->complete ? "none" : "the trace is incomplete: calls are missing");
	if (run->recording_filters)
		write_line(out, "Filters:", "%s, when recorded", run->recording_filters);
	if (run->reading_filters)
		write_line(out, "Filters:", "%s, for the threads below", run->reading_filters);
	for (uint32_t i = 0; i < run->warning_count; i++)
		write_line(out, "Warning:", "%s", run->warnings[i]);
}

static char *describe_fate(const struct process *process)
{
	char buffer[STATUS_DEATH_BYTES];

	if (call_status_death(process, buffer))
		return g_strdup(buffer);
	switch (process->fate) {
	case PROCESS_EXITED:
		return g_strdup("exited");
	case PROCESS_REPLACED:
		return g_strdup("ran another program");
	case PROCESS_REAPED:
		return g_strdup_printf("exited with status %d", WEXITSTATUS(process->wait_status));
	default:
		return NULL;
	}
}

static void write_process(FILE *out, const struct run *run, const struct process *process)
{
	g_autofree char *fate = describe_fate(process);

	fputc('\n', out);
	write_line(out, "Process:", "%u%s%s", process->pid, *process->host ? " on " : "",
		   process->host);
	if (process->parent_pid)
		write_line(out, "  Parent:", "%u", process->parent_pid);
	write_line(out, "  Command:", "%s",
		   *process->command_line ? process->command_line : process->program);
	if (*process->options)
		write_line(out, "  Options:", "%s", process->options);
	if (fate)
		write_line(out, "  End:", "%s, at %s", fate, units_duration(process->end_ns).text);
	else if (process->mode & MODE_ATTACHED)
		write_line(out, "  End:", "not seen while ctrace was attached");
	else
		write_line(out, "  End:",
			   "not recorded: it was killed, called _exit or exec, or ran on");
	if (run->measures & 1U << MEASURE_PEAK && process->peak.bytes)
		write_line(out, "  Heap:", "%s at its peak%s%s",
			   units_bytes(process->peak.bytes).text, process->peak_ns ? ", at " : "",
			   process->peak_ns ? units_duration(process->peak_ns).text : "");
	if (process->cost_total_ps)
		write_line(out, "  Probes:", "%.1f ns a call at its start",
			   process->cost_total_ps / 1000.0);
}

static void write_thread(FILE *out, const struct thread_info *noted, bool any_estimate)
{
	const struct thread *thread = noted->thread;
	struct units calls = label_calls(noted->calls, any_estimate && thread->counted_calls);

	if (thread->process->mode & MODE_SUMMARY) {
		if (thread->tid)
			write_line(out, "  Thread:", "%u %s", thread->tid, thread->name);
		else
			write_line(out, "  Calls:", "%s", calls.text);
		return;
	}
	write_line(out, "  Thread:", "%u%s%s: %s call%s, from %s to %s", thread->tid,
		   *thread_label(thread) ? " " : "", thread_label(thread), calls.text,
		   noted->calls == 1 ? "" : "s", units_duration(thread->begin_ns).text,
		   units_duration(thread->end_ns).text);
	for (guint i = 0; i < noted->frames->len; i++)
		write_line(out, "", "  %s %s", i ? "   under" : "stood in",
			   (const char *)noted->frames->pdata[i]);
	if (noted->frames_left_out)
		write_line(out, "", "     under %s more", units_count(noted->frames_left_out).text);
}

/* Where a process died or hangs, the place at which each thread waits is the answer. */
static bool is_gathered(const struct run *run, const struct thread *thread)
{
	char death[STATUS_DEATH_BYTES];

	return !run->shows_idle && thread->idle_threads && thread->tid &&
	       thread->process->fate != PROCESS_UNKNOWN &&
	       !call_status_death(thread->process, death);
}

static void write_idle_threads(FILE *out, const struct run *run, const struct process *process)
{
	g_autofree char *threads = idle_threads_describe(run, process);
	uint64_t waited_ns = 0;

	for (uint32_t i = 0; i < run->thread_count; i++)
		if (run->threads[i]->process == process && run->threads[i]->idle_threads)
			waited_ns += run->threads[i]->activity.waited_ns;
	write_line(out, "  Threads:", "%s waited %s; --idle lists them", threads,
		   units_duration(waited_ns).text);
}

static int compare_processes(const void *left, const void *right)
{
	const struct thread *a = (*(struct thread_info *const *)left)->thread;
	const struct thread *b = (*(struct thread_info *const *)right)->thread;

	if (a->process != b->process)
		return a->process->index < b->process->index ? -1 : 1;
	return (a->tid > b->tid) - (a->tid < b->tid);
}

void info_write(FILE *out, const struct consumer *info, const struct run *run)
{
	GPtrArray *threads = ((const struct info *)info)->threads;
	const struct process *process = NULL, *gathered = NULL;
	bool any_estimate = false;

	for (uint32_t i = 0; i < run->function_count; i++)
		any_estimate |= run->functions[i]->calls_estimated;
	for (uint32_t i = 0; i < run->trace_count; i++) {
		write_trace(out, run->traces[i]);
		if (run->trace_count > 1)
			fputc('\n', out);
	}
	write_totals(out, run);
	g_ptr_array_sort(threads, compare_processes);
	for (guint i = 0; i < threads->len; i++) {
		const struct thread_info *noted = threads->pdata[i];

		if (!process || noted->thread->process != process)
			write_process(out, run, noted->thread->process);
		process = noted->thread->process;
		if (!is_gathered(run, noted->thread))
			write_thread(out, noted, any_estimate);
		else if (gathered != process)
			write_idle_threads(out, run, gathered = process);
	}
}
