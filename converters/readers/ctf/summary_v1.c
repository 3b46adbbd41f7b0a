#include "converters/readers/ctf/summary_v1.h"

#include "converters/readers/ctf/summary_play.h"

static struct path convert(const struct summary_path_v1 *old, bool is_header)
{
	struct path path = { 0 };

	if (!is_header)
		path = (struct path){ old->parent, old->function, old->folds_to, old->flags,
				      .sums = { [SUM_TIMED_CALLS] = old->calls,
						[SUM_SELF_NS] = MIN(old->sampled_ns, INT64_MAX) } };
	path.sums[SUM_ALLOCATED] = old->allocated_bytes;
	path.sums[SUM_FREED] = old->freed_bytes;
	path.sums[SUM_LEAKED] = old->leaked_bytes;
	path.sums[SUM_INSTRUCTIONS] = old->instructions;
	return path;
}

/* As in a full trace, part of a call's cost lies in the callee and the rest in the caller. */
static void take_cost_out(struct summary *summary, const struct process *process)
{
	struct path *all = summary->paths.all;
	uint64_t *cost_ps = g_new0(uint64_t, summary->paths.count);
	uint64_t inside_ps = MIN(process->cost_inside_ps, process->cost_total_ps);

	for (uint32_t i = 1; i < summary->paths.count; i++) {
		uint64_t calls = all[i].sums[SUM_TIMED_CALLS];

		cost_ps[all[i].folds_to ? all[i].folds_to : i] += calls * inside_ps;
		cost_ps[all[i].parent] += calls * (process->cost_total_ps - inside_ps);
		summary->cost_ps += calls * process->cost_total_ps;
		summary->duration_ns += all[i].sums[SUM_SELF_NS];
	}
	for (uint32_t i = 1; i < summary->paths.count; i++) {
		all[i].sums[SUM_COST_NS] =
			MIN(cost_ps[i] / 1000, (uint64_t)all[i].sums[SUM_SELF_NS]);
		all[i].sums[SUM_SELF_NS] -= all[i].sums[SUM_COST_NS];
	}
	summary->probe_ns = MIN(summary->cost_ps / 1000, summary->duration_ns);
	g_free(cost_ps);
}

int summary_v1_play(const GString *file, const struct decoder *decoder, struct run *run,
		    struct consumer *consumer, struct error *error)
{
	const struct summary_path_v1 *old = (const struct summary_path_v1 *)file->str;
	uint32_t stated = file->len < sizeof *old ? 0 : old->header.path_count;

	if (!stated || stated > SUMMARY_MAX_PATHS || old->header.magic != SUMMARY_MAGIC)
		return error_set(error, 0, "its header cannot be read");

	struct summary summary = { .samples = old->header.samples };

	while (decoder_function(decoder, summary.function_count))
		summary.function_count++;
	*paths_append(&summary.paths) = convert(old, true);
	for (uint32_t i = 1; i < MIN(stated, file->len / sizeof *old); i++)
		*paths_append(&summary.paths) = convert(&old[i], false);

	uint32_t valid = summary.paths.count = summary_valid_paths(&summary);

	take_cost_out(&summary, decoder_thread(decoder)->process);
	summary_play(&summary, decoder, run, consumer, CALL_COUNTED);
	summary_clear(&summary);
	if (valid < stated)
		return error_set(error, 0, "it is damaged; %u of its %u call paths were skipped",
				 stated - MAX(valid, 1), stated - 1);
	return 0;
}
