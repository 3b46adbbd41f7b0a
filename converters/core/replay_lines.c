#include "converters/core/replay_lines.h"

#include <stdlib.h>
#include <string.h>

#include "converters/core/marks.h"
#include "converters/core/text.h"
#include "converters/core/units.h"

enum {
	DURATION_COLUMNS = 9,
	INDENTED_LEVELS = 40, /* past these the indentation starts over, behind the depth */
	STAND_LEVELS = 12,
};

static const char spaces[] = "                                                                "
			     "                                ";

_Static_assert(sizeof(spaces) > 2 * INDENTED_LEVELS, "enough to indent with");

#define PLAIN "\x1b[0m"
#define BOLD "\x1b[1m"
#define FAINT "\x1b[2m"
#define HIGHLIGHT "\x1b[1;35m"
#define CAPTION "\x1b[32m"
#define GROUPS "\x1b[36m"
#define WARNING "\x1b[33m"

static void paint(const struct replay_printer *printer, const char *colour)
{
	if (printer->colour)
		fputs(colour, printer->out);
}

static void print_text(const struct replay_printer *printer, const char *colour, const char *before,
		       const char *text, const char *after)
{
	paint(printer, colour);
	fputs_unlocked(before, printer->out);
	text_write(printer->out, text, TEXT_TERMINAL);
	fputs_unlocked(after, printer->out);
	paint(printer, PLAIN);
}

static void print_heading(struct replay_printer *printer, const struct thread *thread)
{
	FILE *out = printer->out;
	const struct process *process = thread->process;

	if (printer->thread == thread)
		return;
	paint(printer, BOLD);
	fputs(printer->thread ? "\n# " : "# ", out);
	text_write(out, process->program, TEXT_TERMINAL);
	fprintf(out, ", pid %u, thread %u", process->pid, thread->tid);
	if (*thread->name && strcmp(thread->name, process->program) != 0)
		print_text(printer, BOLD, " (", thread->name, ")");
	paint(printer, PLAIN);
	fputc('\n', out);
	printer->thread = thread;
}

static void print_margin(const struct replay_printer *printer, const struct replay_line *line)
{
	FILE *out = printer->out;
	struct units duration = { "" };
	bool highlighted = line->site && (line->site->function->flags & FUNCTION_HIGHLIGHT);

	if (line->kind == LINE_OPEN_CALL)
		strcpy(duration.text, "...");
	else if (line->kind != LINE_INSTANT)
		duration = units_duration(line->total_ns);

	size_t length = strlen(duration.text);

	if (length < DURATION_COLUMNS)
		fwrite_unlocked(spaces, 1, DURATION_COLUMNS - length, out);
	fputs_unlocked(duration.text, out);
	fputs_unlocked(highlighted ? " * " : "   ", out);
	if (line->depth >= INDENTED_LEVELS)
		fprintf(out, "+%u ", line->depth - line->depth % INDENTED_LEVELS);
	fwrite_unlocked(spaces, 1, 2 * (line->depth % INDENTED_LEVELS), out);
}

static void print_call(const struct replay_printer *printer, const struct replay_line *line)
{
	const struct site *site = line->site;
	const struct function *function = site->function;

	print_text(printer, function->flags & FUNCTION_HIGHLIGHT ? HIGHLIGHT : "",
		   line->kind == LINE_RETURN ? "end of " : "", function->name, "");
	if (line->text)
		print_text(printer, CAPTION, "  \"", line->text, "\"");
	if (*function->groups && line->kind != LINE_RETURN)
		print_text(printer, GROUPS, "  {", function->groups, "}");
	if (*site->file && line->kind != LINE_RETURN) {
		char number[24] = ":";

		*units_put_integer(number + 1, site->line) = '\0';
		print_text(printer, FAINT, "  at ", site->file, number);
	}
	if (line->flags & ~CALL_CAPTIONED) {
		paint(printer, WARNING);
		fputc(' ', printer->out);
		marks_print(printer->out, line->flags);
		paint(printer, PLAIN);
	}
}

void replay_print_line(struct replay_printer *printer, const struct thread *thread,
		       const struct replay_line *line)
{
	flockfile(printer->out);
	print_heading(printer, thread);
	print_margin(printer, line);
	if (line->site)
		print_call(printer, line);
	else
		print_text(printer, GROUPS, "-- ", line->text, "");
	putc_unlocked('\n', printer->out);
	funlockfile(printer->out);
}

char *replay_describe_stand(const struct call *call)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return NULL;
	for (uint32_t up = 0; up <= call->depth && up < STAND_LEVELS; up++)
		fprintf(out, "%s%s", up ? " < " : "", (call - up)->function->name);
	if (call->depth >= STAND_LEVELS)
		fprintf(out, " < %s more", units_count(call->depth + 1 - STAND_LEVELS).text);
	fclose(out);
	return text;
}

void replay_print_stand(struct replay_printer *printer, const struct thread *thread,
			const char *stand)
{
	char death[MARKS_DEATH_BYTES];

	print_heading(printer, thread);
	paint(printer, WARNING);
	if (marks_death(thread->process, death))
		fprintf(printer->out, "# %s; this thread", death);
	else
		fputs("# when its records end, this thread", printer->out);
	print_text(printer, WARNING, " stood in ", stand, "");
	fputc('\n', printer->out);
}

void replay_print_warnings(struct replay_printer *printer, const struct run *run)
{
	if (!run->complete)
		print_text(printer, WARNING, "\n", "# This trace is incomplete.", "\n");
	for (uint32_t i = 0; i < run->warning_count; i++)
		print_text(printer, WARNING, "# ", run->warnings[i], "\n");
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
