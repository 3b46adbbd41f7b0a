#include "runtime/lttng/definitions.h"

#include <sys/mman.h>
#include <sys/param.h>

#include "common/format/source_path.h"
#include "runtime/lttng/call_events.h"
#include "runtime/sys/kernel.h"

enum {
	FIRST_BYTES = 16 << 10
};

static bool grow(struct vector *vector, size_t bytes)
{
	size_t room = roundup(2 * bytes, FIRST_BYTES);
	long items = vector->items ? kernel_call(SYS_mremap, vector->items, vector->room_bytes,
						 room, MREMAP_MAYMOVE)
				   : kernel_call(SYS_mmap, NULL, room, PROT_READ | PROT_WRITE,
						 MAP_PRIVATE | MAP_ANONYMOUS, -1);

	if (items < 0)
		return false;
	vector->items = (void *)items;
	vector->room_bytes = room;
	return true;
}

bool vector_reach(struct vector *vector, size_t count, size_t item_bytes)
{
	if (count <= vector->count)
		return true;
	if (count * item_bytes > vector->room_bytes) {
		uint64_t mask = signals_mask();
		bool has_grown = grow(vector, count * item_bytes);

		signals_restore(mask);
		if (!has_grown)
			return false;
	}
	memset((char *)vector->items + vector->count * item_bytes, 0,
	       (count - vector->count) * item_bytes);
	vector->count = count;
	return true;
}

/* Copies all of the record's strings. */
static bool keep_texts(struct vector *texts, const struct record *record, size_t *offsets)
{
	for (int i = 0; i < record->layout->strings; i++) {
		size_t bytes = strlen(record->strings[i]) + 1;

		offsets[i] = texts->count;
		if (!vector_reach(texts, texts->count + bytes, 1))
			return false;
		memcpy((char *)texts->items + offsets[i], record->strings[i], bytes);
	}
	return true;
}

static size_t as_given(size_t offset, const char *path)
{
	return offset + (source_path_as_given(path) - path);
}

static bool ends_process(const char *name)
{
	static const char *const names[] = { "raise",   "kill",     "execl",  "execle",
					     "execlp",  "execv",    "execve", "execvp",
					     "execvpe", "execveat", "fexecve" };

	for (size_t i = 0; i < sizeof names / sizeof *names; i++)
		if (strcmp(name, names[i]) == 0)
			return true;
	return false;
}

static bool add_function(struct definitions *definitions, const struct record *record)
{
	const struct trace_function *fields = &record->function;
	const char *const *strings = record->strings;
	size_t at[FUNCTION_STRINGS] = { 0 };

	if (!keep_texts(&definitions->texts, record, at) ||
	    !vector_reach(&definitions->functions, fields->id + 1, sizeof(struct sent_function)))
		return false;

	size_t empty = at[STRING_BARE_NAME] - 1;
	bool has_alias = *strings[STRING_ALIAS];

	((struct sent_function *)definitions->functions.items)[fields->id] = (struct sent_function){
		.name = at[has_alias ? STRING_ALIAS : STRING_NAME],
		.source_name = has_alias ? at[STRING_NAME] : empty,
		.bare_name = strcmp(strings[STRING_BARE_NAME], strings[STRING_NAME]) != 0
				     ? at[STRING_BARE_NAME]
				     : empty,
		.symbol = at[STRING_SYMBOL],
		.path = at[STRING_FILE],
		.file = as_given(at[STRING_FILE], strings[STRING_FILE]),
		.groups = at[STRING_GROUPS],
		.pattern = at[STRING_CAPTION],
		.line = fields->line,
		.source_hash = fields->source_hash,
		.flags = fields->flags,
		.has_caption = *strings[STRING_CAPTION],
		.has_values = strstr(strings[STRING_CAPTION], "#{"),
		.shows_result = strstr(strings[STRING_CAPTION], "#{>"),
		.ends_process =
			fields->flags & FUNCTION_LIBRARY && ends_process(strings[STRING_NAME]),
	};
	return true;
}

static bool add_site(struct definitions *definitions, const struct record *record)
{
	const struct trace_site *fields = &record->site;
	size_t file[FUNCTION_STRINGS] = { 0 };

	if (!keep_texts(&definitions->texts, record, file) ||
	    !vector_reach(&definitions->sites, fields->id + 1, sizeof(struct sent_site)))
		return false;
	*defined_site(definitions, fields->id) =
		(struct sent_site){ .function = fields->function,
				    .line = fields->line,
				    .continues_caller = fields->flags & SITE_CONTINUES_CALLER,
				    .file = as_given(file[0], record->strings[0]) };
	return true;
}

static bool add_counter(struct definitions *definitions, const struct trace_counter *fields)
{
	const struct sent_site *site = defined_site(definitions, fields->site);

	if (!vector_reach(&definitions->counters, fields->counter + 1, sizeof(struct sent_counter)))
		return false;

	struct sent_counter *counter =
		(struct sent_counter *)definitions->counters.items + fields->counter;
	uint64_t sent = MAX(counter->defined.value, fields->value);

	*counter = (struct sent_counter){ *fields, !site->continues_caller ||
							   site->function != fields->caller };
	counter->defined.value = sent;
	return true;
}

bool definitions_add(struct definitions *definitions, const struct record *record)
{
	if (record->type == RECORD_FUNCTION)
		return add_function(definitions, record);
	return record->type == RECORD_SITE ? add_site(definitions, record)
					   : add_counter(definitions, &record->counter);
}

void definitions_clear(struct definitions *definitions)
{
	definitions->texts.count = definitions->functions.count = 0;
	definitions->sites.count = definitions->counters.count = 0;
}

void definitions_name(const struct definitions *definitions, uint32_t number,
		      struct named_function *named)
{
	if (number == TRACE_NO_CALLER) {
		*named = (struct named_function){ "", "", "", "", "", "", "", 0, 0, 0 };
		return;
	}

	const struct sent_function *function = defined_function(definitions, number);
	const char *texts = definitions->texts.items;

	*named = (struct named_function){ .function = texts + function->name,
					  .file = texts + function->file,
					  .path = texts + function->path,
					  .groups = texts + function->groups,
					  .symbol = texts + function->symbol,
					  .source_name = texts + function->source_name,
					  .bare_name = texts + function->bare_name,
					  .line = function->line,
					  .source_hash = function->source_hash,
					  .flags = function->flags };
}
