#include "tests/unit/support/synthetic.h"

#include <ftw.h>
#include <stdio.h>

#include "common/format/counter_format.h"
#include "converters/readers/traces.h"

enum {
	PADDING_BYTES = 24,
	SAMPLE_INTERVAL_NS = 1000
};

struct builder {
	struct synthetic *trace;
	GString *file;
	GString *packet;
	uint32_t sequence;
	uint64_t now;
	uint64_t last; /* the time of the last record */
	GHashTable *functions;
	GHashTable *sites;
	GHashTable *counters;
	GArray *values; /* uint64_t, by counter */
	bool is_counting;
	uint32_t timer_period_ns;
};

static void save(const struct synthetic *trace, const char *name, const void *bytes, size_t size)
{
	g_autofree char *path = g_build_filename(trace->recording, name, NULL);

	if (!g_file_set_contents_full(path, bytes, size, G_FILE_SET_CONTENTS_NONE, 0666, NULL))
		g_error("cannot write %s", path);
}

static void save_status(const struct synthetic *trace)
{
	g_autoptr(GString) bytes = g_string_new_len((char *)&trace->status, sizeof trace->status);

	g_string_append_len(bytes, trace->notes->data,
			    trace->notes->len * sizeof(struct trace_note));
	save(trace, TRACE_STATUS_FILE, bytes->str, bytes->len);
}

struct synthetic *synthetic_new(void)
{
	static const char metadata[] =
		"/* CTF 1.8 */\nenv {\n" TRACE_METADATA_TRACER
		"\n" TRACE_METADATA_VERSION G_STRINGIFY(TRACE_FORMAT_VERSION) ";\n};\n";
	const struct trace_clock clock = { 1000000000, 1700000000000000000 };
	struct synthetic *trace = g_new(struct synthetic, 1);

	*trace = (struct synthetic){
		.path = g_dir_make_tmp("ctrace-XXXXXX", NULL),
		.process = { .pid = 100, .parent_pid = 1, .clock = clock },
		.mode.previous_stream = TRACE_NO_STREAM,
		.last_state = PACKET_LAST,
		.status = { TRACE_STATUS_MAGIC, TRACE_FORMAT_VERSION, .clock = clock,
			    .modules = 1 },
		.notes = g_array_new(FALSE, FALSE, sizeof(struct trace_note)),
		.declared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
	};
	trace->recording = g_build_filename(trace->path, "boot-v1", NULL);
	g_mkdir_with_parents(trace->recording, 0777);
	save(trace, TRACE_METADATA_FILE, metadata, strlen(metadata));
	save_status(trace);
	return trace;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *walk)
{
	(void)facts;
	(void)kind;
	(void)walk;
	return remove(path);
}

void synthetic_free(struct synthetic *trace)
{
	nftw(trace->path, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
	g_free(trace->path);
	g_free(trace->recording);
	g_array_unref(trace->notes);
	g_hash_table_unref(trace->declared);
	g_free(trace);
}

void synthetic_declare(struct synthetic *trace, const char *word, const struct function *function)
{
	g_hash_table_insert(trace->declared, g_strdup(word), g_memdup2(function, sizeof *function));
}

void synthetic_note(struct synthetic *trace, const struct trace_note *note)
{
	g_array_append_vals(trace->notes, note, 1);
	save_status(trace);
}

static void put(struct builder *builder, const void *bytes, size_t size)
{
	g_string_append_len(builder->packet, bytes, size);
}

static void put_number(struct builder *builder, uint64_t number, size_t size)
{
	put(builder, &number, size);
}

static void put_string(struct builder *builder, const char *text, const char *otherwise)
{
	put(builder, text ? text : otherwise, strlen(text ? text : otherwise) + 1);
}

static void begin_packet(struct builder *builder)
{
	struct trace_packet header = { .magic = TRACE_PACKET_MAGIC,
				       .stream = builder->trace->status.streams_claimed,
				       .sequence = builder->sequence,
				       .begin_ticks = builder->last };

	g_string_truncate(builder->packet, 0);
	put(builder, &header, sizeof header);
}

static void end_packet(struct builder *builder, enum trace_packet_state state)
{
	static const char padding[PADDING_BYTES];
	struct trace_packet *header = (struct trace_packet *)builder->packet->str;

	header->state = state;
	header->content_bits = builder->packet->len * 8;
	header->packet_bits = header->content_bits + sizeof padding * 8;
	header->checksum = state == PACKET_OPEN ? 0 : trace_packet_checksum(header);
	builder->sequence += builder->packet->len > sizeof *header;
	g_string_append_len(builder->file, builder->packet->str, builder->packet->len);
	g_string_append_len(builder->file, padding, sizeof padding);
	begin_packet(builder);
}

static void put_header(struct builder *builder, enum trace_record_type type)
{
	uint64_t time = builder->now << TRACE_FORM_BITS;

	if (builder->now - builder->last >= TRACE_SHORT_TIME_SPAN) {
		put_number(builder, type << TRACE_FORM_BITS, 1);
		put_number(builder, builder->now, 8);
	} else if (type == RECORD_ENTRY || type == RECORD_EXIT) {
		put_number(builder, time | (type == RECORD_ENTRY ? FORM_ENTRY : FORM_EXIT), 2);
	} else {
		put_number(builder, time | FORM_SHORT, 2);
		put_number(builder, type, 1);
	}
	builder->last = builder->now;
}

/* Gives `key` its number. Returns true if that is new. */
static bool number_anew(GHashTable *numbers, const char *key, uint32_t *number)
{
	void *known;

	if (g_hash_table_lookup_extended(numbers, key, NULL, &known)) {
		*number = GPOINTER_TO_UINT(known);
		return false;
	}
	*number = g_hash_table_size(numbers);
	return g_hash_table_insert(numbers, g_strdup(key), GUINT_TO_POINTER(*number));
}

static uint32_t define_function(struct builder *builder, const char *word)
{
	static const struct function undeclared;
	const struct function *declared = g_hash_table_lookup(builder->trace->declared, word);
	const struct function *function = declared ? declared : &undeclared;
	const char *name = function->source_name ? function->source_name : word;
	g_autofree char *file = g_strconcat(word, ".c", NULL);
	uint32_t id;

	if (!number_anew(builder->functions, word, &id))
		return id;

	struct trace_function fixed = { id, function->line ? function->line : 1, function->flags,
					function->source_hash };

	put_header(builder, RECORD_FUNCTION);
	put(builder, &fixed, sizeof fixed);
	put_string(builder, name, "");
	put_string(builder, function->bare_name, name);
	put_string(builder, function->symbol, name);
	put_string(builder, function->alias, "");
	put_string(builder, function->file, file);
	put_string(builder, function->groups, "");
	put_string(builder, function->caption_template, "");
	return id;
}

static uint32_t define_site(struct builder *builder, const char *word, uint32_t line,
			    uint32_t flags)
{
	uint32_t function = define_function(builder, word);
	g_autofree char *key = g_strdup_printf("%u %u %u", function, line, flags);
	uint32_t id;

	if (number_anew(builder->sites, key, &id)) {
		struct trace_site fixed = { id, function, line, flags };

		put_header(builder, RECORD_SITE);
		put(builder, &fixed, sizeof fixed);
		put_string(builder, line ? "caller.c" : "", "");
	}
	return id;
}

static void put_entry(struct builder *builder, const char *word)
{
	char mark = strchr("~^*", *word) ? *word++ : 0;
	uint32_t flags = *word == '+' ? SITE_CONTINUES_CALLER : 0;

	word += !!flags;

	g_autofree char *name = g_strndup(word, strcspn(word, ":({"));
	const char *rest = word + strlen(name);
	uint32_t line = *rest == ':' ? strtoul(rest + 1, NULL, 10) : 0;
	uint32_t site = define_site(builder, name, line, flags);
	enum trace_record_type type = site > UINT16_MAX ? RECORD_WIDE_ENTRY : RECORD_ENTRY;
	const char *caption = strchr(rest, '(');

	if (mark == '~' || mark == '^')
		type = mark == '~' ? RECORD_RESUME : RECORD_REENTRY;
	if (mark == '*')
		type = RECORD_COUNTED_CALL;
	put_header(builder, type);
	put_number(builder, site, type == RECORD_ENTRY ? 2 : 4);
	if (caption) {
		size_t size = strrchr(caption, ')') - caption - 1;

		/* The values of a template that has one #{s}. */
		put_header(builder, RECORD_CAPTION);
		put_number(builder, size + 3, 2);
		put_number(builder, size << 8, 3);
		put(builder, caption + 1, size);
	}
}

static void put_thread(struct builder *builder, uint32_t tid)
{
	put_header(builder, RECORD_THREAD);
	put_number(builder, tid, 4);
	put_string(builder, "prog", "");
}

static uint64_t second_number(const char *word, uint64_t otherwise)
{
	const char *comma = strchr(word, ',');

	return comma ? strtoull(comma + 1, NULL, 10) : otherwise;
}

static void put_counting(struct builder *builder, bool is_counting, uint32_t unit_ticks)
{
	builder->is_counting = is_counting;
	builder->trace->status.counter_files_claimed = builder->trace->status.streams_claimed + 1;
	put_header(builder, RECORD_COUNTING);
	put(builder, &(struct trace_counting){ !is_counting, unit_ticks * 1000 },
	    sizeof(struct trace_counting));
}

static void define_counter(struct builder *builder, const char *word, uint32_t counter)
{
	g_autofree char *caller = g_strndup(word, strcspn(word, ">"));
	const char *callee = word + strlen(caller) + 1;
	uint32_t flags = *callee == '+' ? SITE_CONTINUES_CALLER : 0;

	callee += !!flags;

	g_autofree char *name = g_strndup(callee, strcspn(callee, ":="));
	const char *rest = callee + strlen(name);
	struct trace_counter fixed = { counter, .work = 1, .value = second_number(word, 0) };

	fixed.caller = *caller ? define_function(builder, caller) : TRACE_NO_CALLER;
	fixed.site =
		define_site(builder, name, *rest == ':' ? strtoul(rest + 1, NULL, 10) : 0, flags);
	g_array_set_size(builder->values, counter + 1);
	g_array_index(builder->values, uint64_t, counter) = fixed.value;
	put_header(builder, RECORD_COUNTER);
	put(builder, &fixed, sizeof fixed);
}

static void put_count(struct builder *builder, const char *word)
{
	g_autofree char *arc = g_strndup(word, strcspn(word, "="));
	uint32_t number;

	if (number_anew(builder->counters, arc, &number))
		define_counter(builder, word, number + 1);

	uint64_t *value = &g_array_index(builder->values, uint64_t, number + 1);

	*value += strtoull(word + strlen(arc) + 1, NULL, 10);
	if (g_str_has_suffix(word, "!"))
		return;
	put_header(builder, RECORD_COUNT);
	put(builder, &(struct trace_count){ number + 1, *value }, sizeof(struct trace_count));
}

static void save_counters(const struct builder *builder)
{
	uint32_t number = builder->trace->status.streams_claimed;
	struct counter_file_header header = { COUNTER_FILE_MAGIC, builder->values->len };
	g_autoptr(GString) bytes = g_string_new_len((char *)&header, sizeof header);
	g_autofree char *name = g_strdup_printf(COUNTER_FILE_PREFIX "%u", number);

	g_string_append_len(bytes, builder->values->data, builder->values->len * sizeof(uint64_t));
	save(builder->trace, name, bytes->str, bytes->len);
}

static void put_word(struct builder *builder, const char *word)
{
	uint64_t number = strtoull(word + strcspn(word, "0123456789"), NULL, 10);

	if (*word == '@') {
		builder->now = number;
	} else if (g_str_has_prefix(word, "thread=")) {
		put_thread(builder, number);
	} else if (g_str_has_prefix(word, "pause=")) {
		put_header(builder, number > UINT16_MAX ? RECORD_PAUSE : RECORD_SHORT_PAUSE);
		put_number(builder, number, number > UINT16_MAX ? 8 : 2);
	} else if (g_str_has_prefix(word, "counting=")) {
		put_counting(builder, !g_str_has_suffix(word, "off"), number);
	} else if (g_str_has_prefix(word, "work=")) {
		put_header(builder, number > UINT16_MAX ? RECORD_WIDE_WORK : RECORD_WORK);
		put_number(builder, number, number > UINT16_MAX ? 8 : 2);
	} else if (g_str_has_prefix(word, "sample=")) {
		put_header(builder, RECORD_SAMPLE);
		put_number(builder, second_number(word, SAMPLE_INTERVAL_NS), 4);
		put_number(builder, number, 4);
		put_number(builder, builder->timer_period_ns != 0, 4);
	} else if (g_str_has_prefix(word, "timer=")) {
		builder->timer_period_ns = number;
	} else if (g_str_has_prefix(word, "found=")) {
		uint32_t function = define_function(builder, strchr(word, '=') + 1);

		put_header(builder, RECORD_TIMER_SAMPLE);
		put_number(builder, function, 4);
		put_number(builder, builder->timer_period_ns, 4);
	} else if (strchr(word, '>') && !strchr(word, '{')) {
		put_count(builder, word);
	} else if (g_str_has_prefix(word, "cost=")) {
		put_header(builder, RECORD_COST);
		put_number(builder, number * 1000, 4);
		put_number(builder, second_number(word, 0) * 1000, 4);
	} else if (g_str_has_prefix(word, "alloc=") || g_str_has_prefix(word, "free=")) {
		put_header(builder, *word == 'a' ? RECORD_ALLOCATE : RECORD_FREE);
		put_number(builder, number, 8);
		put_number(builder, second_number(word, 0), 8);
	} else if (g_str_has_prefix(word, "executed=")) {
		put_header(builder, RECORD_INSTRUCTIONS);
		put_number(builder, number, 4);
	} else if (g_str_has_prefix(word, "extension=")) {
		uint16_t size = second_number(word, 0);

		put_header(builder, RECORD_EXTENSION);
		put(builder, &(struct trace_extension){ number, size },
		    sizeof(struct trace_extension));
		for (uint16_t i = 0; i < size; i++)
			put_number(builder, i, 1);
	} else if (g_str_has_prefix(word, "define=")) {
		define_function(builder, word + strlen("define="));
	} else if (strcmp(word, "end") == 0) {
		put_header(builder, RECORD_THREAD_END);
	} else if (strcmp(word, "|") == 0) {
		end_packet(builder, PACKET_CONTINUED);
	} else if (strcmp(word, "}") == 0) {
		put_header(builder, RECORD_EXIT);
	} else if (*word == '}') {
		put_header(builder, word[1] == '?' ? RECORD_INFERRED_EXIT : RECORD_SUSPEND);
	} else if (*word) {
		put_entry(builder, word);
	}
}

void synthetic_stream(struct synthetic *trace, const char *script)
{
	g_autoptr(GString) file = g_string_new(NULL);
	g_autoptr(GString) packet = g_string_new(NULL);
	g_autoptr(GHashTable) functions =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) sites = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) counters =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GArray) values = g_array_new(FALSE, TRUE, sizeof(uint64_t));
	g_autofree char *words = g_strdup(script);
	g_autofree char *name =
		g_strdup_printf(TRACE_STREAM_PREFIX "%u", trace->status.streams_claimed);
	uint64_t begin = trace->mode.open_calls ? strtoull(script + 1, NULL, 10)
						: trace->process.begin_ticks;
	struct builder builder = { trace,     file,  packet,   0,      begin, begin,
				   functions, sites, counters, values, false, 0 };

	begin_packet(&builder);
	put_header(&builder, RECORD_PROCESS);
	put(&builder, &trace->process, sizeof trace->process);
	put(&builder, "host\0prog\0./prog", sizeof "host\0prog\0./prog");
	if (trace->mode.flags) {
		put_header(&builder, RECORD_MODE);
		put(&builder, &trace->mode, sizeof trace->mode);
		put_string(&builder, "--options", "");
	}
	if (!g_str_has_prefix(script, "thread="))
		put_thread(&builder, trace->process.pid);
	for (char *rest = words; rest;)
		put_word(&builder, strsep(&rest, " "));
	end_packet(&builder, trace->last_state);
	save(trace, name, file->str, file->len);
	if (builder.is_counting)
		save_counters(&builder);
	trace->status.streams_claimed++;
	trace->status.streams_created++;
	save_status(trace);
}

int read_as_commands_do(struct run *run, const char *const *paths, const struct filter *filter,
			struct consumer *consumer, struct error *error)
{
	struct prepass heap = heap_prepass();
	struct prepass *prepasses[] = { &heap, NULL };

	if (!filter || filter_keeps_all(filter))
		return traces_read(run, paths, prepasses, consumer, error);

	struct consumer *filtering = filter_open(filter, consumer);
	int result = traces_read(run, paths, prepasses, filtering, error)
			     ?: filter_finish(filtering, run, error);

	filter_close(filtering);
	return result;
}

struct run *synthetic_read(const struct synthetic *trace, const struct filter *filter,
			   struct consumer *consumer)
{
	struct run *run = run_new();
	struct error error;

	if (read_as_commands_do(run, (const char *[]){ trace->path, NULL }, filter, consumer,
				&error) < 0)
		g_error("%s", error.message);
	return run;
}

struct run *synthetic_play(const char *script, struct consumer *consumer)
{
	struct synthetic *trace = synthetic_new();

	synthetic_stream(trace, script);

	struct run *run = synthetic_read(trace, NULL, consumer);

	synthetic_free(trace);
	return run;
}
