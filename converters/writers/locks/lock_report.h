/* The outputs of `locks`, and the parts of them that `slowest` shows too. */
#ifndef CTRACE_LOCK_REPORT_H
#define CTRACE_LOCK_REPORT_H

#include "common/base/ansi.h"
#include "common/base/json.h"
#include "converters/analysis/locks/lock_profile.h"

/* Each lists the first `top` rows. */
void locks_write_text(FILE *out, const struct lock_profile *profile, uint32_t top,
		      const struct run *run, bool colour);
void locks_write_json(FILE *out, const struct lock_profile *profile, uint32_t top,
		      const struct run *run);

/* Ends a line with "held by thread 3 in query", and gives each of the wait's causes a line. */
void lock_holder_write(const struct ansi *ansi, const struct lock_wait *wait, int indent);

/* Writes the members "name" and "kind". */
void lock_name_json(struct json *json, const struct lock_span *span);

/* Writes the members "waits", "wait_ns" and "max_wait_ns". */
void wait_sum_json(struct json *json, const struct wait_sum *sum);

/* Writes the member "sites". */
void lock_sites_json(struct json *json, const struct lock_row *row, bool with_brief_names);

/* Writes the members "holder" and "cause", where they are known. */
void lock_holder_json(struct json *json, const struct lock_wait *wait);

#endif
