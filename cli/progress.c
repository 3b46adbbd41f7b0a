#include "cli/progress.h"

#include <glib.h>
#include <unistd.h>

enum {
	QUIET_US = 500000,
	BAR_WIDTH = 30
};

static struct {
	const struct output *output;
	int64_t quiet_until_us;
	int percent; /* shown now, or -1 */
} bar = { .percent = -1 };

static void show(struct run *run)
{
	static const char full[BAR_WIDTH + 1] = "##############################";
	int percent = MIN(100 * run->bytes_read / MAX(run->bytes_to_read, 1), 100);

	/* Results may be on their way to the same terminal, as through a pager. */
	if (output_is_showing(bar.output)) {
		progress_end();
	} else if (percent != bar.percent && g_get_monotonic_time() > bar.quiet_until_us) {
		fprintf(stderr, "\rctrace: reading [%-*.*s] %3d%%", BAR_WIDTH,
			percent * BAR_WIDTH / 100, full, percent);
		bar.percent = percent;
	}
}

void progress_begin(struct run *run, const struct output *output)
{
	bar.output = output;
	bar.quiet_until_us = g_get_monotonic_time() + QUIET_US;
	if (isatty(STDERR_FILENO) && g_strcmp0(getenv("TERM"), "dumb") != 0)
		run->show_progress = show;
}

void progress_end(void)
{
	if (bar.percent >= 0)
		fputs("\r\x1b[K", stderr);
	bar.percent = -1;
}
