#include "converters/writers/diff/diff_phrases.h"

#include <math.h>

#include "converters/writers/labels.h"

enum {
	TELLING_PAIRS = 5, /* identical builds agree in all of so many once in 16 comparisons */
	MOST_GROWTH = 100  /* beyond so many times the old amount, a percentage says little */
};

__attribute__((format(printf, 1, 2))) static struct phrase phrase(const char *format, ...)
{
	struct phrase made;
	va_list arguments;

	va_start(arguments, format);
	g_vsnprintf(made.text, sizeof(made.text), format, arguments);
	va_end(arguments);
	return made;
}

static struct units percent_of_old(const struct change *change, int64_t amount)
{
	double size = fabs((double)amount), old = fabs((double)change->self.typical[SIDE_OLD]);
	struct units percent = units_percent(size, old), units;

	if (size >= old)
		g_snprintf(percent.text, sizeof(percent.text), "%.28s%%",
			   units_count((uint64_t)fmin(100 * size / old + 0.5, 0x1p63)).text);
	else if (strcmp(percent.text, "0.0%") == 0)
		percent = amount ? (struct units){ "<0.1%" } : (struct units){ "0%" };
	g_snprintf(units.text, sizeof(units.text), "%s%.30s",
		   amount < 0 ? "-"
		   : amount   ? "+"
			      : "",
		   percent.text);
	return units;
}

static bool dwarfs_old(const struct change *change)
{
	return fabs((double)change_amount(change)) >=
	       MOST_GROWTH * fabs((double)change->self.typical[SIDE_OLD]);
}

struct units diff_relative(const struct change *change)
{
	if (change->verdict == VERDICT_NEW)
		return (struct units){ "new" };
	if (change->verdict == VERDICT_GONE)
		return (struct units){ "gone" };
	if (!change->self.typical[SIDE_OLD])
		return change_amount(change) ? (struct units){ "was 0" } : (struct units){ "0%" };
	return percent_of_old(change, change_amount(change));
}

struct units diff_side(enum measure measure, const struct change *change, enum side side)
{
	int64_t amount = change->self.typical[side];

	return measure == MEASURE_CALLS ? label_calls(amount, change->calls_estimated)
					: label_amount(measure, amount);
}

struct phrase diff_interval(enum measure measure, const struct change *change)
{
	const struct estimate *self = &change->self;

	/* That a function is new or gone is a fact, whatever its amount. */
	if (self->lacks_noise || self->low == self->high || change->verdict == VERDICT_NEW ||
	    change->verdict == VERDICT_GONE)
		return (struct phrase){ "" };
	if (dwarfs_old(change))
		return phrase("%s to %s", label_change(measure, self->low).text,
			      label_change(measure, self->high).text);
	return phrase("%s to %s", percent_of_old(change, self->low).text,
		      percent_of_old(change, self->high).text);
}

struct phrase diff_went(enum measure measure, const struct change *change)
{
	struct phrase interval = diff_interval(measure, change);

	return phrase("from %s to %s (%s%s%s)", diff_side(measure, change, SIDE_OLD).text,
		      diff_side(measure, change, SIDE_NEW).text, diff_relative(change).text,
		      *interval.text                     ? ", interval "
		      : change->verdict == VERDICT_NOISE ? ", within noise"
							 : "",
		      interval.text);
}

struct phrase diff_headline(const struct comparison *comparison)
{
	const struct change *whole = &comparison->whole;
	bool is_time = comparison->measure == MEASURE_TIME, grew = change_amount(whole) > 0;
	const char *way = is_time ? (grew ? "slower" : "faster") : grew ? "more" : "less";
	uint32_t pairs = comparison->design.runs[SIDE_OLD];
	struct phrase went = phrase("%s went %s", measure_specs[comparison->measure].name,
				    diff_went(comparison->measure, whole).text);

	if (whole->self.lacks_noise || whole->verdict == VERDICT_SAME)
		return phrase("In all, %s.", went.text);
	if (change_is_real(whole))
		return phrase("%c%s: %s.", g_ascii_toupper(*way), way + 1, went.text);
	if (pairs >= TELLING_PAIRS && whole->self.agreed_sign == (grew ? 1 : -1))
		return phrase("Probably %s, as in all %u pairs: %s.", way, pairs, went.text);
	return phrase("No clear change in all: %s.", went.text);
}

struct phrase diff_method(const struct comparison *comparison)
{
	const struct design *design = &comparison->design;
	int sure = (int)lround(100 * (1 - ESTIMATE_RISK));

	if (!design_shows_noise(design))
		return (struct phrase){ "" };
	if (design->pairs)
		return phrase("Compared as %u pairs of runs, taken in turn, with %d%% confidence.",
			      design->runs[SIDE_OLD], sure);
	return phrase("Compared as two groups, of %u old and %u new runs, with %d%% confidence.%s",
		      design->runs[SIDE_OLD], design->runs[SIDE_NEW], sure,
		      measure_specs[comparison->measure].unit->is_noisy
			      ? " Runs in turn would cancel the machine's drift."
			      : "");
}
