#include "converters/analysis/cpu/target_cores.h"
#include "converters/writers/calls/call_status.h"
#include "converters/writers/stat/stat_report.h"

enum {
	RATIO_PLACES = 6
};

static void write_values(struct json *json, const struct cpu_figures *figures)
{
	for (int id = 0; id < FIGURE_COUNT; id++)
		if (figures->of[id].is_known)
			json_decimal(json, figure_specs[id].key, figures->of[id].value,
				     figure_specs[id].unit >= UNIT_PERCENT ? RATIO_PLACES : 0);
}

static void write_notes(struct json *json, const char *key, const struct cpu_figures *figures,
			bool of_known)
{
	json_line(json);
	json_begin_object(json, key);
	for (int id = 0; id < FIGURE_COUNT; id++)
		if (figures->of[id].is_known == of_known && *figures->of[id].note)
			json_text(json, figure_specs[id].key, figures->of[id].note);
	json_end_object(json);
}

static void write_thread(struct json *json, const struct stat_subject *subject,
			 const struct thread_work *of_thread)
{
	struct cpu_figures figures;

	figures_derive_thread(&figures, subject, of_thread);
	json_line(json);
	json_begin_object(json, NULL);
	json_unsigned(json, "pid", of_thread->thread->process->pid);
	if (!subject->run->sampled)
		json_unsigned(json, "tid", of_thread->thread->tid);
	json_text(json, "name", of_thread->thread->name);
	write_values(json, &figures);
	json_end_object(json);
}

void stat_write_json(FILE *out, const struct stat_subject *subject, const struct workload *workload)
{
	static const char *const scopes[] = { "run", "stretch", "calls" };
	g_autofree struct json *json = g_new(struct json, 1);
	const struct target *target = &subject->target;
	struct cpu_figures figures;

	figures_derive(&figures, subject);
	json_open(json, out);
	json_begin_object(json, NULL);
	json_unsigned(json, "version", 1);
	json_text(json, "scope", scopes[subject->scope]);
	call_status_json_figures(json, subject->run);
	write_values(json, &figures);
	if (target->core)
		json_text(json, "core", target->core);
	json_decimal(json, "k", target->k, RATIO_PLACES);
	if (target->budget_ns)
		json_unsigned(json, "budget_ns", target->budget_ns);
	if (figures.of[FIGURE_REQUIRED].is_known)
		json_text(json, "caveat", STAT_CAVEAT);
	write_notes(json, "sources", &figures, true);
	write_notes(json, "missing", &figures, false);
	json_line(json);
	json_begin_array(json, "threads");
	for (guint i = 0; i < workload->threads->len; i++)
		write_thread(json, subject, workload->threads->pdata[i]);
	json_end_array(json);
	json_end_object(json);
	json_close(json);
}

void cores_write_json(FILE *out)
{
	g_autofree struct json *json = g_new(struct json, 1);

	json_open(json, out);
	json_begin_object(json, NULL);
	json_unsigned(json, "version", 1);
	json_begin_array(json, "cores");
	for (const struct core *core = cores; core->name; core++) {
		json_line(json);
		json_begin_object(json, NULL);
		json_text(json, "name", core->name);
		json_decimal(json, "k", core->k, 2);
		json_end_object(json);
	}
	json_end_array(json);
	json_end_object(json);
	json_close(json);
}
