/* Which calls a process's --keep-slow and --min-duration keep beside its summary. */
#ifndef CTRACE_KEEP_RULES_H
#define CTRACE_KEEP_RULES_H

#include "converters/model/run.h"

#define NEVER_SLOW UINT64_MAX

struct keep_rules {
	struct keep_rule {
		char *glob;
		uint64_t slow_ns;
	} * all;
	uint32_t count; /* 0 for --min-duration alone */
	uint64_t min_duration_ns;
};

/* Takes them from process.options. Returns false when out of memory. Clear them either way. */
bool keep_rules_parse(struct keep_rules *rules, const char *options);
void keep_rules_clear(struct keep_rules *rules);

/* From how long on the function's calls are slow, or NEVER_SLOW. */
uint64_t keep_rules_slow_ns(const struct keep_rules *rules, const struct function *function);

#endif
