/* Worked values for `stat`. */
#include "converters/analysis/cpu/cpu_figures.h"
#include "converters/analysis/cpu/target_cores.h"
#include "tests/unit/support/unit.h"

#define ASSERT_FIGURE(id, wanted)                                                                  \
	CU_ASSERT(figures.of[id].is_known &&G_APPROX_VALUE(figures.of[id].value, wanted, 1e-3))

static struct trace trace, *traces[] = { &trace };
static struct run run;
static struct cpu_figures figures;

/* 600 million instructions in 2.1 s. Of 0.7 s of CPU time at 2 GHz, 0.1 s went to probes. */
static struct stat_subject example(void)
{
	static struct process process;
	static struct thread thread = { .process = &process, .cost_ps = 100000000000 };
	static struct thread *threads[] = { &thread };

	run = (struct run){ .threads = threads,
			    .thread_count = 1,
			    .traces = traces,
			    .trace_count = 1,
			    .complete = true,
			    .measures = 1U << MEASURE_INSTRUCTIONS };
	return (struct stat_subject){
		.run = &run,
		.usage = { .origin = USAGE_REAPED,
			   .wall_ns = 2100000000,
			   .utime_ns = 500000000,
			   .stime_ns = 200000000,
			   .clock_hz = 2000000000 },
		.total = { .work = { .calls = 1,
				     .time_ns = 2000000000,
				     .probe_ns = 100000000,
				     .amounts[MEASURE_INSTRUCTIONS] = 600000000 },
			   .span_ns = 2100000000,
			   .work_span_ns = 2000000000 },
		.target.k = DEFAULT_K,
	};
}

static void the_probes_of_counted_calls_are_no_cycles_of_the_program(void)
{
	struct stat_subject subject = example();

	run.counted_calls = 1;
	run.probe_ns = 300000000;
	figures_derive(&figures, &subject);
	ASSERT_FIGURE(FIGURE_CYCLES, 0.8e9);
}

static void whole_run(void)
{
	struct stat_subject subject = example();

	figures_derive(&figures, &subject);
	ASSERT_FIGURE(FIGURE_CPU_USE, 33.333);
	ASSERT_FIGURE(FIGURE_WORK_TIME, 2e9);
	ASSERT_FIGURE(FIGURE_CYCLES, 1.2e9);
	ASSERT_FIGURE(FIGURE_CPI, 2);
	ASSERT_FIGURE(FIGURE_MIPS, 300);
	ASSERT_FIGURE(FIGURE_REQUIRED, 200);
}

static void some_calls_with_a_budget(void)
{
	struct stat_subject subject = example();

	subject.scope = SCOPE_CALLS;
	subject.total.work.calls = 100;
	subject.total.work.heaviest_instructions = 10000000;
	subject.target = (struct target){ .k = 1.25, .budget_ns = 4000000000 };
	figures_derive(&figures, &subject);
	ASSERT_FIGURE(FIGURE_REQUIRED, 120);
	ASSERT_FIGURE(FIGURE_HEAVIEST_REQUIRED, 2);
	CU_ASSERT(!figures.of[FIGURE_CPI].is_known);
	CU_ASSERT(strstr(figures.of[FIGURE_CPU_USE].note, "--cpu") != NULL);
	run.measures |= 1U << MEASURE_RUNNING;
	subject.total.work.amounts[MEASURE_RUNNING] = 150000000;
	figures_derive(&figures, &subject);
	ASSERT_FIGURE(FIGURE_CPU_USE, 7.5);
	ASSERT_FIGURE(FIGURE_CPI, 0.5);
}

static void hardware_counts_stand_beside_ours_or_for_them(void)
{
	struct stat_subject subject = example();

	subject.usage.hardware_instructions = 840000000;
	subject.usage.hardware_cycles = 1260000000;
	figures_derive(&figures, &subject);
	ASSERT_FIGURE(FIGURE_INSTRUCTIONS, 6e8);
	ASSERT_FIGURE(FIGURE_HARDWARE_CPI, 1.5);
	run.measures = 0;
	figures_derive(&figures, &subject);
	ASSERT_FIGURE(FIGURE_CPI, 1.5);
	ASSERT_FIGURE(FIGURE_MIPS, 400);
	subject.usage.counter_trouble = ENOENT;
	figures_derive(&figures, &subject);
	CU_ASSERT(!figures.of[FIGURE_REQUIRED].is_known);
	CU_ASSERT(strstr(figures.of[FIGURE_INSTRUCTIONS].note, "-fplugin-arg") != NULL);
}

static double k_of(const char *name)
{
	struct error error;
	const struct core *core = core_find(name, &error);

	return core ? core->k : 0;
}

static void names_of_cores(void)
{
	CU_ASSERT_EQUAL(k_of("m7"), 2.14);
	CU_ASSERT_EQUAL(k_of("CORTEX-a53"), 2.3);
	CU_ASSERT_EQUAL(k_of("cortex-m0plus"), 0.95);
	CU_ASSERT_EQUAL(k_of("arm10e"), 1.35);
	CU_ASSERT_EQUAL(k_of("cortex-"), 0);
}

CU_TestInfo unit_tests[] = { UNIT_TEST(whole_run),
			     UNIT_TEST(the_probes_of_counted_calls_are_no_cycles_of_the_program),
			     UNIT_TEST(some_calls_with_a_budget),
			     UNIT_TEST(hardware_counts_stand_beside_ours_or_for_them),
			     UNIT_TEST(names_of_cores),
			     CU_TEST_INFO_NULL };
