#include "converters/analysis/slowest/call_kinds.h"

#define SPACES " \t\n\r"

enum {
	BUCKETS_PER_EXAMPLE = 8 /* of a kind, since there may be many kinds */
};

/* One of the calls in a range of durations. */
struct example {
	uint64_t count;
	struct kept_call call;
};

static void clear_example(void *example)
{
	kept_call_clear(&((struct example *)example)->call);
}

static GArray *examples_new(void)
{
	GArray *examples = g_array_new(FALSE, TRUE, sizeof(struct example));

	g_array_set_clear_func(examples, clear_example);
	return examples;
}

static void clear_kind(struct call_kind *kind)
{
	histogram_clear(&kind->durations);
	g_array_unref(kind->examples);
}

static void free_kind(void *kind)
{
	clear_kind(kind);
	g_free(kind);
}

static guint hash_kind(const void *key)
{
	const struct call_kind *kind = key;

	return g_str_hash(kind->word) + kind->function->index;
}

static gboolean are_same_kind(const void *left, const void *right)
{
	const struct call_kind *a = left, *b = right;

	return a->function == b->function && strcmp(a->word, b->word) == 0;
}

void call_kinds_init(struct call_kinds *kinds)
{
	*kinds = (struct call_kinds){
		.all.examples = examples_new(),
		.kinds = g_hash_table_new_full(hash_kind, are_same_kind, free_kind, NULL),
	};
}

static void give_up_kinds(struct call_kinds *kinds)
{
	g_clear_pointer(&kinds->kinds, g_hash_table_unref);
	kinds->latest = NULL;
}

void call_kinds_clear(struct call_kinds *kinds)
{
	clear_kind(&kinds->all);
	give_up_kinds(kinds);
}

/* Only `function` and `word` are set. `caption` may be NULL. */
static struct call_kind key_of(const struct function *function, const char *caption)
{
	struct call_kind key = { .function = function };

	for (const char *at = caption ?: ""; *at; at += strcspn(at, SPACES)) {
		at += strspn(at, SPACES);

		size_t size = strcspn(at, SPACES G_CSET_DIGITS);

		if (!g_ascii_isdigit(at[size])) {
			memcpy(key.word, at, MIN(size, sizeof key.word - 1));
			break;
		}
	}
	return key;
}

/* NULL if there are too many. */
static struct call_kind *find_or_add(struct call_kinds *kinds, const struct call_kind *key)
{
	if (!kinds->kinds || (kinds->latest && are_same_kind(kinds->latest, key)))
		return kinds->latest;
	if ((kinds->latest = g_hash_table_lookup(kinds->kinds, key)))
		return kinds->latest;
	if (g_hash_table_size(kinds->kinds) == MAX_KINDS) {
		give_up_kinds(kinds);
		return NULL;
	}
	kinds->latest = g_memdup2(key, sizeof *key);
	kinds->latest->examples = examples_new();
	g_hash_table_add(kinds->kinds, kinds->latest);
	return kinds->latest;
}

static uint32_t example_index(const struct call_kind *kind, uint64_t duration_ns)
{
	return histogram_bucket(duration_ns) / (kind->function ? BUCKETS_PER_EXAMPLE : 1);
}

static struct example *example_at(const struct call_kind *kind, uint32_t index)
{
	if (index >= kind->examples->len)
		g_array_set_size(kind->examples, index + 1);
	return &g_array_index(kind->examples, struct example, index);
}

static void add_call(struct call_kind *kind, const struct call_watch *watch,
		     const struct thread *thread, const struct call *call)
{
	struct example *example = example_at(kind, example_index(kind, call->total_ns));

	if (!(call->flags & CALL_KEPT))
		histogram_add(&kind->durations, call->total_ns);
	example->count++;
	/* It is replaced at each power of two, so it is cheap, and not from the warm-up. */
	if (!(example->count & (example->count - 1))) {
		kept_call_clear(&example->call);
		example->call = call_watch_keep(watch, thread, call);
	}
}

void call_kinds_add(struct call_kinds *kinds, const struct call_watch *watch,
		    const struct thread *thread, const struct call *call)
{
	char buffer[CAPTION_TEXT_BYTES];

	add_call(&kinds->all, watch, thread, call);
	/* Calls that were kept as slow say nothing of what is usual for their kind. */
	if (!kinds->kinds || (call->flags & (CALL_KEPT | CALL_ORDINARY)) == CALL_KEPT)
		return;

	struct call_kind key = key_of(
		call->function, call->flags & CALL_CAPTIONED ? call_caption(call, buffer) : NULL);
	struct call_kind *kind = find_or_add(kinds, &key);

	if (kind)
		add_call(kind, watch, thread, call);
}

static void merge_kind(struct call_kind *into, const struct call_kind *from)
{
	histogram_merge(&into->durations, &from->durations);
	for (guint i = 0; i < from->examples->len; i++) {
		struct example *ours = example_at(into, i), *theirs = example_at(from, i);

		if (theirs->count > ours->count) {
			kept_call_clear(&ours->call);
			kept_call_leave_shard(&theirs->call);
			ours->call = theirs->call;
			theirs->call = (struct kept_call){ 0 };
		}
		ours->count += theirs->count;
	}
}

void call_kinds_merge(struct call_kinds *into, struct call_kinds *from)
{
	GHashTableIter each;

	merge_kind(&into->all, &from->all);
	if (!from->kinds) {
		give_up_kinds(into);
		return;
	}
	g_hash_table_iter_init(&each, from->kinds);
	for (void *member; g_hash_table_iter_next(&each, &member, NULL);) {
		const struct call_kind *theirs = member;
		struct call_kind key = key_of(theirs->function->merged_into, theirs->word);
		struct call_kind *ours = find_or_add(into, &key);

		if (ours)
			merge_kind(ours, theirs);
	}
}

const struct call_kind *call_kinds_find(const struct call_kinds *kinds,
					const struct kept_call *call)
{
	struct call_kind key = key_of(call->site->function, call->caption);

	return kinds->kinds ? g_hash_table_lookup(kinds->kinds, &key) : NULL;
}

const struct kept_call *call_kind_median(const struct call_kind *kind)
{
	const struct example *examples = (const struct example *)kind->examples->data;
	const struct histogram *durations = &kind->durations;
	uint32_t median =
		durations->count ? example_index(kind, histogram_percentile(durations, 50)) : 0;
	const struct kept_call *nearest = NULL;
	uint32_t least_distance = UINT32_MAX;

	for (uint32_t i = 0; i < kind->examples->len; i++) {
		uint32_t distance = i > median ? i - median : median - i;

		if (examples[i].count && distance < least_distance &&
		    ((durations->count && !distance) || examples[i].call.flags & CALL_ORDINARY)) {
			nearest = &examples[i].call;
			least_distance = distance;
		}
	}
	return nearest;
}
