#include "tests/unit/support/written.h"

#include "tests/unit/support/hostile_text.h"
#include "tests/unit/support/unit.h"

static FILE *stream;
static char *text;
static size_t text_size;

FILE *written_open(void)
{
	return stream = open_memstream(&text, &text_size);
}

char *written_close(void)
{
	fclose(stream);
	return text;
}

json_t *written_close_json(void)
{
	g_autofree char *source = written_close();
	json_t *value = json_loads(source, JSON_REJECT_DUPLICATES, NULL);

	CU_ASSERT_PTR_NOT_NULL_FATAL(value);
	return value;
}

static void play(struct synthetic *trace, struct call_writer *writer)
{
	struct run *run = synthetic_read(trace, NULL, &writer->consumer);

	CU_ASSERT_EQUAL(writer->finish(writer, run), 0);
	writer->free(writer);
	run_free(run);
	synthetic_free(trace);
}

char *written_text(struct synthetic *trace, struct call_writer *writer)
{
	play(trace, writer);
	return written_close();
}

json_t *written_json(struct synthetic *trace, struct call_writer *writer)
{
	play(trace, writer);
	return written_close_json();
}

struct synthetic *annotated_trace(const char *script)
{
	struct synthetic *trace = synthetic_new();

	synthetic_declare(trace, "query",
			  &(struct function){ .source_name = "run_query",
					      .alias = "query",
					      .file = "db.c",
					      .line = 12,
					      .groups = "database,io",
					      .caption_template = "rows of #{s}",
					      .flags = FUNCTION_HIGHLIGHT });
	synthetic_declare(trace, "evil",
			  &(struct function){ .alias = HOSTILE_TEXT,
					      .file = HOSTILE_TEXT,
					      .groups = HOSTILE_TEXT,
					      .caption_template = HOSTILE_TEXT "#{s}" });
	synthetic_stream(trace, script);
	return trace;
}

struct synthetic *memory_trace(void)
{
	struct synthetic *trace = synthetic_new();

	trace->mode.flags = MODE_MEMORY;
	synthetic_note(trace, &(struct trace_note){ .kind = NOTE_PROCESS_BEGIN, .pid = 100 });
	synthetic_note(trace,
		       &(struct trace_note){ .kind = NOTE_PROCESS_END, .pid = 100, .ticks = 40 });
	synthetic_stream(trace, "alloc=1,8 main{ keep{ @10 alloc=2,32 } make{ @20 alloc=3,100 } "
				"drop{ @30 free=3,100 } @40 } end");
	return trace;
}

char *recursion_script(unsigned depth)
{
	GString *script = g_string_new(NULL);

	for (unsigned i = 0; i < 2 * depth; i++)
		g_string_append_printf(script, "@%u %s ", i, i < depth ? "f{" : "}");
	return g_string_free(script, FALSE);
}

char *random_script(unsigned seed, unsigned calls)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(seed);
	GString *script = g_string_new(NULL);
	unsigned now = 0;

	for (int depth = 0; calls || depth; now += g_rand_int_range(random, 0, 3) * 150) {
		bool enters = calls && g_rand_int_range(random, 0, 16) >= depth;

		if (enters)
			g_string_append_printf(script, "@%u f%d{ ", now,
					       g_rand_int_range(random, 0, 4));
		else
			g_string_append_printf(script, "@%u } ", now);
		depth += enters ? 1 : -1;
		calls -= enters;
	}
	return g_string_free(script, FALSE);
}

bool json_matches(const json_t *value, const char *expected)
{
	g_autofree char *source = g_strdelimit(g_strdup(expected), "'", '"');
	g_autoptr(json_t) parsed = json_loads(source, JSON_DECODE_ANY, NULL);

	if (json_equal(value, parsed))
		return true;
	json_dumpf(value, stderr, JSON_ENCODE_ANY | JSON_REAL_PRECISION(12));
	return false;
}

bool text_has_all(char *output, const char *const *parts)
{
	bool has = true;

	for (; *parts; parts++) {
		bool lacks = **parts == '!';
		g_autofree char *part = g_strdelimit(g_strdup(*parts + lacks), "'", '"');

		if (!strstr(output, part) != lacks) {
			fprintf(stderr, "\nexpected %s in:\n%s\n", *parts, output);
			has = false;
		}
	}
	free(output);
	return has;
}
