#include "converters/writers/calls/replay_lines.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/units.h"
#include "converters/threads/thread_label.h"
#include "converters/writers/calls/call_status.h"

enum {
	DURATION_COLUMNS = 9,
	BYTES_COLUMNS = 11,
	INDENTED_LEVELS = 40, /* then the indentation restarts, after a number for the depth */
	LAST_STACK_LEVELS = 12,
};

static const char spaces[] = "                                                                "
			     "                                ";

_Static_assert(sizeof(spaces) > 2 * INDENTED_LEVELS, "enough to indent with");

static void print_heading(struct replay_printer *printer, const struct thread *thread)
{
	FILE *out = printer->ansi.out;
	const struct process *process = thread->process;

	if (printer->thread == thread)
		return;
	ansi_colour(&printer->ansi, COLOUR_BOLD);
	fputs(printer->thread ? "\n# " : "# ", out);
	text_write(out, process->program, TEXT_TERMINAL);
	fprintf(out, ", pid %u, thread %u", process->pid, thread->tid);
	if (strcmp(thread_label(thread), process->program) != 0)
		ansi_text(&printer->ansi, COLOUR_BOLD, " (", thread_label(thread), ")");
	ansi_colour(&printer->ansi, COLOUR_PLAIN);
	fputc('\n', out);
	printer->thread = thread;
}

static void print_column(FILE *out, const char *sign, const char *text, size_t columns)
{
	size_t length = strlen(sign) + strlen(text);

	fwrite_unlocked(spaces, 1, length < columns ? columns - length : 0, out);
	fputs_unlocked(sign, out);
	fputs_unlocked(text, out);
}

static void print_margin(const struct replay_printer *printer, const struct replay_line *line)
{
	FILE *out = printer->ansi.out;
	unsigned measures = printer->thread->process->trace->measures;
	bool highlighted = line->site && (line->site->function->flags & FUNCTION_HIGHLIGHT);
	const char *unknown = line->kind == LINE_OPEN_CALL ? "..."
			      : line->kind == LINE_INSTANT ? ""
							   : NULL;
	int64_t bytes = line->values ? line->values->of[MEASURE_NET] : 0;

	if (measures & 1U << MEASURE_TIME)
		print_column(out, !unknown && line->flags & CALL_COUNTED ? ">" : "",
			     unknown ? unknown : units_duration(line->total_ns).text,
			     DURATION_COLUMNS);
	if (measures & 1U << MEASURE_NET)
		print_column(out,
			     bytes < 0 ? "-"
			     : bytes   ? "+"
				       : "",
			     unknown ? unknown : units_bytes(llabs(bytes)).text, BYTES_COLUMNS);
	fputs_unlocked(highlighted ? " * " : "   ", out);
	if (line->depth >= INDENTED_LEVELS)
		fprintf(out, "+%u ", line->depth - line->depth % INDENTED_LEVELS);
	fwrite_unlocked(spaces, 1, 2 * (line->depth % INDENTED_LEVELS), out);
}

static void print_call(const struct replay_printer *printer, const struct replay_line *line)
{
	const struct site *site = line->site;
	const struct function *function = site->function;

	ansi_text(&printer->ansi, function->flags & FUNCTION_HIGHLIGHT ? COLOUR_MAGENTA : "",
		  line->kind == LINE_RETURN ? "end of " : "", function->label, "");
	if (line->text)
		ansi_text(&printer->ansi, COLOUR_GREEN, "  \"", line->text, "\"");
	if (*function->groups && line->kind != LINE_RETURN)
		ansi_text(&printer->ansi, COLOUR_CYAN, "  {", function->groups, "}");
	if (*site->file && line->kind != LINE_RETURN) {
		char number[24] = ":";

		*units_put_integer(number + 1, site->line) = '\0';
		ansi_text(&printer->ansi, COLOUR_FAINT, "  at ", site->file, number);
	}
	call_values_print(printer->ansi.out, line->values);
	if (line->flags & ~(CALL_CAPTIONED | CALL_MEASURED | CALL_KEPT | CALL_SLOW)) {
		ansi_colour(&printer->ansi, COLOUR_YELLOW);
		fputc(' ', printer->ansi.out);
		call_status_print(printer->ansi.out, line->flags);
		ansi_colour(&printer->ansi, COLOUR_PLAIN);
	}
}

void replay_print_line(struct replay_printer *printer, const struct thread *thread,
		       const struct replay_line *line)
{
	flockfile(printer->ansi.out);
	print_heading(printer, thread);
	print_margin(printer, line);
	if (line->site)
		print_call(printer, line);
	else
		ansi_text(&printer->ansi, COLOUR_CYAN, "-- ", line->text, "");
	putc_unlocked('\n', printer->ansi.out);
	funlockfile(printer->ansi.out);
}

char *replay_describe_last_stack(const struct call *call)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return NULL;
	for (uint32_t up = 0; up <= call->depth && up < LAST_STACK_LEVELS; up++)
		fprintf(out, "%s%s", up ? " < " : "", (call - up)->function->label);
	if (call->depth >= LAST_STACK_LEVELS)
		fprintf(out, " < %s more", units_count(call->depth + 1 - LAST_STACK_LEVELS).text);
	fclose(out);
	return text;
}

void replay_print_last_stack(struct replay_printer *printer, const struct thread *thread,
			     const char *last_stack)
{
	char death[STATUS_DEATH_BYTES];

	print_heading(printer, thread);
	ansi_colour(&printer->ansi, COLOUR_YELLOW);
	if (call_status_death(thread->process, death))
		fprintf(printer->ansi.out, "# %s; this thread", death);
	else
		fputs("# when its records end, this thread", printer->ansi.out);
	ansi_text(&printer->ansi, COLOUR_YELLOW, " stood in ", last_stack, "");
	fputc('\n', printer->ansi.out);
}

void replay_print_warnings(struct replay_printer *printer, const struct run *run)
{
	if (!run->complete)
		ansi_text(&printer->ansi, COLOUR_YELLOW, "\n", "# This trace is incomplete.", "\n");
	if (run->filter_note)
		ansi_text(&printer->ansi, COLOUR_YELLOW, "# ", run->filter_note, "\n");
	for (uint32_t i = 0; i < run->warning_count; i++)
		ansi_text(&printer->ansi, COLOUR_YELLOW, "# ", run->warnings[i], "\n");
}

char *replay_describe_instant(const struct instant *instant)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return NULL;
	fputs(instant->name, out);
	for (uint32_t i = 0; i < instant->field_count; i++)
		fprintf(out, "%s%s = %s", i ? ", " : "  ", instant->fields[i].name,
			instant->fields[i].value);
	fclose(out);
	return text;
}
