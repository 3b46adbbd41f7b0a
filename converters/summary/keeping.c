#include "converters/summary/keeping.h"

#include <sys/param.h>

#include "common/events/events.h"
#include "converters/summary/allocate.h"
#include "converters/summary/excerpts.h"

enum {
	MAX_WATCHED_CALLEES = 1250000, /* more than the first million calls, which are all timed */
	EXCERPT_CALLS = 1 << 16,       /* under --min-duration */
	/* A record may reach its file, and a new stream be found, this long after its time. */
	SETTLING_NS = 100000000,
	MAX_ORDINARY_BYTES = 4 << 20, /* they are saved again with each batch */
	MEDIAN_STEPS = 8,             /* for each doubling of the calls, about */
	LEAST_CALLS_TO_RENEW = 1024,
	NOT_WHOLE = CALL_RESUMED | CALL_REENTRY | CALL_SUSPENDED,
};

struct watch {
	bool is_judged;
	uint32_t ordinary; /* its index in kept.ordinary and 1, or 0 */
	uint64_t slow_ns;
};

static struct watch *watch_at(struct keeping *keeping, uint32_t function)
{
	while (keeping->watch_count <= function)
		must_append(&keeping->watches, &keeping->watch_count, sizeof *keeping->watches);
	return &keeping->watches[function];
}

static inline struct watch *watch_of(struct keeping *keeping, const struct function *function)
{
	if (function->index < keeping->watch_count && keeping->watches[function->index].is_judged)
		return &keeping->watches[function->index];

	struct watch *watch = watch_at(keeping, function->index);

	watch->is_judged = true;
	watch->slow_ns = keep_rules_slow_ns(&keeping->rules, function);
	return watch;
}

static void take_rules(struct keeping *keeping, const struct process *process)
{
	struct keep_rules *rules = &keeping->rules;
	uint64_t least_ns = NEVER_SLOW;

	must_have(keep_rules_parse(rules, process->options) ? rules : NULL);
	for (uint32_t i = 0; i < rules->count; i++)
		least_ns = MIN(least_ns, rules->all[i].slow_ns);
	keeping->grain_ns = MAX(rules->min_duration_ns,
				rules->count ? MAX(least_ns / MEANWHILE_DIVISOR, 1) : 0);
	keeping->key = (struct summary_key){ process->image, process->pid };
	keeping->kept->origin_ns = process->begin_ns;
	keeping->has_rules = true;
}

static void count_watched(struct keeping *keeping)
{
	const struct call_log *log = keeping->log;

	keeping->watched = 0;
	for (uint32_t at = log->innermost; at != NO_CALL; at = log->calls[at].parent) {
		if (log->calls[at].flags & LOGGED_WATCHED) {
			keeping->watched++;
			keeping->outermost = at;
		}
	}
}

static void begin_thread(struct consumer *self, struct thread *thread)
{
	struct keeping *keeping = (struct keeping *)self;
	struct kept *kept = keeping->kept;
	struct call_log *log = NULL;

	if (!keeping->has_rules)
		take_rules(keeping, thread->process);
	for (uint32_t i = 0; i < kept->log_count && !log; i++)
		if (kept->logs[i].stream == keeping->stream && kept->logs[i].tid == thread->tid)
			log = &kept->logs[i];
	if (!log) {
		log = must_append(&kept->logs, &kept->log_count, sizeof *log);
		*log = call_log_new(keeping->stream, thread->tid);
	}
	keeping->log = log;
	keeping->lag_ns = log->lag_ns;
	keeping->resumes = log->innermost == NO_CALL ? 0 : log->calls[log->innermost].depth + 1;
	count_watched(keeping);
}

static void end_thread(struct consumer *self, struct thread *thread)
{
	struct keeping *keeping = (struct keeping *)self;

	(void)thread;
	keeping->log->lag_ns = keeping->lag_ns;
}

/* For the callees of the innermost open call. */
static inline uint64_t grain_of(const struct keeping *keeping)
{
	const struct call_log *log = keeping->log;

	return log->innermost == NO_CALL ? keeping->grain_ns : log->calls[log->innermost].grain_ns;
}

/* Doubles the grain of the open watched calls, until half of the room for their callees is free. */
static void make_room(struct keeping *keeping)
{
	struct call_log *log = keeping->log;
	uint32_t first = keeping->outermost;
	uint32_t open_calls = log->calls[log->innermost].depth - log->calls[first].depth;
	uint64_t grain_ns = log->calls[first].grain_ns;

	while (log->count - first - open_calls > MAX_WATCHED_CALLEES / 2) {
		grain_ns = MAX(2 * grain_ns, 1);
		call_log_thin(log, first, grain_ns, true);
	}
	for (uint32_t at = log->innermost; at != log->calls[first].parent;
	     at = log->calls[at].parent)
		log->calls[at].grain_ns = MAX(log->calls[at].grain_ns, grain_ns);
}

static inline struct logged_call *log_event(struct keeping *keeping, uint32_t flags,
					    uint64_t time_ns, uint64_t lag_ns)
{
	struct call_log *log = keeping->log;
	uint32_t depth = log->innermost == NO_CALL ? 0 : log->calls[log->innermost].depth + 1;

	if (keeping->watched && log->count - keeping->outermost > MAX_WATCHED_CALLEES + depth)
		make_room(keeping);

	struct logged_call *logged = call_log_append(log);

	*logged = (struct logged_call){
		keeping->kept->next_serial++, time_ns, lag_ns, .flags = flags, .depth = depth,
		.parent = log->innermost
	};
	return logged;
}

static bool is_recursive(const struct call *call)
{
	for (uint32_t up = 1; up <= call->depth; up++)
		if ((call - up)->function == call->function)
			return true;
	return false;
}

static void enter(struct consumer *self, struct thread *thread, struct call *call)
{
	struct keeping *keeping = (struct keeping *)self;
	struct call_log *log = keeping->log;

	(void)thread;
	if (call->flags & CALL_ESTIMATED)
		return;
	if (keeping->resumes) {
		keeping->resumes--;
		return;
	}

	struct logged_call *logged =
		log_event(keeping, call->flags | LOGGED_OPEN, call->begin_ns,
			  log->lag_ns + call->begin_ns - call->corrected_begin_ns);

	logged->site = call->site->index;
	logged->path = keeping->summing->counting_path;
	logged->grain_ns = grain_of(keeping);
	log->innermost = log->count - 1;
	/* As in `slowest`, an inner call is a part of the outer one. */
	if (watch_of(keeping, call->function)->slow_ns == NEVER_SLOW ||
	    call->flags & CALL_INHERITED || (keeping->watched && is_recursive(call)))
		return;
	logged->flags |= LOGGED_WATCHED;
	logged->grain_ns = keeping->rules.min_duration_ns;
	if (!keeping->watched++)
		keeping->outermost = log->innermost;
}

static void copy_caption(struct logged_call *logged, const struct call *call)
{
	if (call->flags & CALL_CAPTIONED && !logged->caption) {
		size_t size = sizeof *call->caption + call->caption->size + 1;

		logged->caption = memcpy(must_have(malloc(size)), call->caption, size);
	}
}

/* A call that began in an earlier batch has its caption only in the log. */
static void recaption(struct consumer *self, struct thread *thread, struct call *call,
		      const struct extension *cause)
{
	struct call_log *log = ((struct keeping *)self)->log;

	(void)thread;
	if (log->innermost == NO_CALL || !log->calls[log->innermost].caption)
		return;

	struct logged_call *logged = &log->calls[log->innermost];
	struct call_caption *caption = call_caption_after(logged->caption, call->function, cause);

	if (caption) {
		free(logged->caption);
		logged->caption = caption;
	}
}

/* Those of this batch. */
static void add_amounts(struct logged_call *logged, const struct call *call)
{
	if (!(call->flags & CALL_MEASURED))
		return;
	if (!logged->amounts)
		logged->amounts = must_have(calloc(AMOUNT_COUNT, sizeof *logged->amounts));
	for (int i = FIRST_CHARGED_MEASURE; i < AMOUNT_COUNT; i++)
		logged->amounts[i] += call_total(call, i);
}

/* Captions are copied late, since most calls are dropped. `call` has just ended. */
static void copy_callers_captions(struct call_log *log, const struct call *call)
{
	for (uint32_t at = log->innermost, up = 1; at != NO_CALL && up <= call->depth;
	     at = log->calls[at].parent)
		copy_caption(&log->calls[at], call - up++);
}

static void cut_out(struct keeping *keeping, struct record_list *out, uint32_t at,
		    const struct call *call, enum excerpt_kind kind)
{
	copy_caption(&keeping->log->calls[at], call);
	copy_callers_captions(keeping->log, call);
	excerpt_call(out, keeping->key, keeping->log, at, kind);
}

static uint64_t distance(uint64_t a, uint64_t b)
{
	return a > b ? a - b : b - a;
}

static void forget(struct keeping *keeping, struct ordinary_call *call)
{
	keeping->ordinary_bytes -= call->excerpt.size;
	call->excerpt.size = 0;
}

static struct ordinary_calls *add_duration(struct keeping *keeping, const struct call *call,
					   uint64_t total_ns)
{
	struct kept *kept = keeping->kept;
	struct watch *watch = watch_of(keeping, call->function);

	if (!watch->ordinary) {
		must_append(&kept->ordinary, &kept->ordinary_count, sizeof *kept->ordinary);
		watch->ordinary = kept->ordinary_count;
		kept->ordinary[watch->ordinary - 1].function = call->function->index;
	}

	struct ordinary_calls *ordinary = &kept->ordinary[watch->ordinary - 1];

	histogram_add(&ordinary->durations, total_ns);

	uint64_t count = ordinary->durations.count;

	if (count < ordinary->next_count)
		return ordinary;
	ordinary->median_ns = histogram_percentile(&ordinary->durations, 50);
	ordinary->next_count = count + count / MEDIAN_STEPS + 1;
	/* So that they are not from the warm-up. */
	if (count >= LEAST_CALLS_TO_RENEW)
		forget(keeping, &ordinary->calls[ordinary->renewals++ % ORDINARY_CALLS]);
	return ordinary;
}

/* The place for a call that is nearer to the median than one of those kept, or NULL. */
static struct ordinary_call *place_for(struct ordinary_calls *ordinary, uint64_t total_ns)
{
	uint64_t furthest_ns = distance(total_ns, ordinary->median_ns);
	struct ordinary_call *place = NULL;

	for (int i = 0; i < ORDINARY_CALLS; i++) {
		struct ordinary_call *call = &ordinary->calls[i];

		if (!call->excerpt.size)
			return call;
		if (distance(call->total_ns, ordinary->median_ns) > furthest_ns) {
			furthest_ns = distance(call->total_ns, ordinary->median_ns);
			place = call;
		}
	}
	return place;
}

static void keep_slow(struct keeping *keeping, uint32_t at, const struct call *call)
{
	const struct logged_call *logged = &keeping->log->calls[at];
	struct kept *kept = keeping->kept;

	if (logged->total_ns < keeping->limits.least_ns) {
		kept_note_dropped(kept, logged->total_ns);
		return;
	}

	struct slow_call *slow = must_append(&kept->waiting, &kept->waiting_count, sizeof *slow);

	*slow = (struct slow_call){ logged->begin_ns, logged_end_ns(logged),
				    .total_ns = logged->total_ns };
	cut_out(keeping, &slow->excerpt, at, call, EXCERPT_SLOW);
}

/* Slowness is judged by the clock, as the program and its clients felt it. */
static void leave_watched(struct keeping *keeping, uint32_t at, const struct call *call)
{
	const struct logged_call *logged = &keeping->log->calls[at];
	struct ordinary_calls *ordinary =
		logged->flags & NOT_WHOLE ? NULL : add_duration(keeping, call, logged->total_ns);
	struct ordinary_call *place;

	keeping->watched--;
	if (logged->elapsed_ns >= watch_of(keeping, call->function)->slow_ns) {
		keep_slow(keeping, at, call);
	} else if (ordinary && (place = place_for(ordinary, logged->total_ns)) &&
		   (place->excerpt.size || keeping->ordinary_bytes < MAX_ORDINARY_BYTES)) {
		forget(keeping, place);
		place->total_ns = logged->total_ns;
		cut_out(keeping, &place->excerpt, at, call, EXCERPT_ORDINARY);
		keeping->ordinary_bytes += place->excerpt.size;
	}
}

/* The log's calls stay open, so `resumes` counts those that have been passed. */
static void interrupt(struct keeping *keeping, const struct call *call)
{
	struct call_log *log = keeping->log;

	if (!keeping->resumes++)
		keeping->interrupted = log->innermost;
	if (keeping->interrupted == NO_CALL)
		return;

	struct logged_call *logged = &log->calls[keeping->interrupted];

	copy_caption(logged, call);
	add_amounts(logged, call);
	keeping->interrupted = logged->parent;
}

static inline void count_duration(struct keeping *keeping, const struct logged_call *logged)
{
	struct kept *kept = keeping->kept;
	struct histogram *durations =
		logged->path < kept->duration_count && kept->durations[logged->path]
			? kept->durations[logged->path]
			: kept_durations(kept, logged->path);

	if (!(logged->flags & NOT_WHOLE))
		histogram_add(durations, logged->total_ns);
}

/* Drops the call that has just ended, or the callees that its caller would not keep. */
static inline void thin(struct keeping *keeping, uint32_t at, const struct call *call)
{
	struct call_log *log = keeping->log;
	struct logged_call *logged = &log->calls[at];
	uint64_t grain_ns = grain_of(keeping);
	bool is_remarkable = grain_ns > keeping->rules.min_duration_ns;

	if (logged->total_ns < grain_ns && !(logged->flags & LOGGED_RELEASES)) {
		call_log_cut(log, at);
		if (is_remarkable)
			call_log_mark_thinned(log, log->innermost);
		return;
	}
	copy_caption(logged, call);
	if (logged->flags & LOGGED_WATCHED && is_remarkable)
		call_log_thin(log, at + 1, grain_ns, false);
}

static void leave(struct consumer *self, struct thread *thread, struct call *call)
{
	struct keeping *keeping = (struct keeping *)self;
	struct call_log *log = keeping->log;
	uint32_t at = log->innermost;

	(void)thread;
	if (call->flags & CALL_ESTIMATED || at == NO_CALL)
		return;
	keeping->lag_ns = log->lag_ns + call->end_ns - call->corrected_begin_ns - call->total_ns;
	if (keeping->will_resume) {
		interrupt(keeping, call);
		return;
	}

	struct logged_call *logged = &log->calls[at];

	log->innermost = logged->parent;
	logged->flags &= ~LOGGED_OPEN;
	logged->flags |= call->flags & (CALL_INFERRED | CALL_SUSPENDED | CALL_UNFINISHED);
	logged->elapsed_ns = call->end_ns - MIN(logged->begin_ns, call->end_ns);
	logged->total_ns =
		logged->elapsed_ns - MIN(keeping->lag_ns - logged->lag_ns, logged->elapsed_ns);
	add_amounts(logged, call);
	if (!keeping->rules.count || watch_of(keeping, call->function)->slow_ns != NEVER_SLOW)
		count_duration(keeping, logged);
	if (logged->flags & LOGGED_WATCHED)
		leave_watched(keeping, at, call);
	thin(keeping, at, call);
	if (!keeping->rules.count && log->count > EXCERPT_CALLS + call->depth) {
		copy_callers_captions(log, call);
		excerpt_ended_calls(&keeping->kept->finished, keeping->key, log);
	}
}

/* Those that are not calls take the lag of the entry before them, which is cheap to write. */
static struct logged_call *log_between_calls(struct keeping *keeping, uint32_t flags,
					     uint64_t time_ns)
{
	const struct call_log *log = keeping->log;

	return log_event(keeping, flags, time_ns,
			 log->count ? log->calls[log->count - 1].lag_ns : 0);
}

static void take_sample(struct consumer *self, struct thread *thread,
			const struct thread_sample *sample)
{
	struct keeping *keeping = (struct keeping *)self;

	(void)thread;
	if (!keeping->watched || grain_of(keeping))
		return;

	struct logged_call *logged = log_between_calls(keeping, LOGGED_SAMPLE, sample->time_ns);

	logged->site = sample->opened;
	logged->total_ns = sample->interval_ns;
}

static void take_pause(struct consumer *self, struct thread *thread, const struct instant *pause)
{
	struct keeping *keeping = (struct keeping *)self;

	(void)thread;
	if (pause->pause_ns < grain_of(keeping))
		return;

	struct logged_call *logged = log_between_calls(keeping, LOGGED_PAUSE, pause->time_ns);

	logged->elapsed_ns = logged->total_ns = pause->pause_ns;
}

static bool ends_long_wait(const struct keeping *keeping, const struct extension *given)
{
	struct lock_event lock;

	return lock_event_read(given->kind, given->bytes, given->size, &lock) &&
	       lock.fields.action != LOCK_WAITS && lock.fields.since_ns >= keeping->grain_ns;
}

static void take_extension(struct consumer *self, struct thread *thread,
			   const struct extension *given)
{
	struct keeping *keeping = (struct keeping *)self;
	struct call_log *log = keeping->log;
	struct logged_call *logged = log_between_calls(keeping, LOGGED_EXTENSION, given->time_ns);

	(void)thread;
	logged->site = given->kind;
	logged->caption = must_have(calloc(1, sizeof *logged->caption + given->size + 1));
	logged->caption->size = given->size;
	memcpy(logged->caption->bytes, given->bytes, given->size);
	if (ends_long_wait(keeping, given))
		for (uint32_t at = log->innermost;
		     at != NO_CALL && !(log->calls[at].flags & LOGGED_RELEASES);
		     at = log->calls[at].parent)
			log->calls[at].flags |= LOGGED_RELEASES;
}

void keeping_begin(struct keeping *keeping, const struct summing *summing,
		   struct keep_limits limits)
{
	struct kept *kept = &summing->summary->kept;

	*keeping = (struct keeping){ { .begin_thread = begin_thread,
				       .enter = enter,
				       .leave = leave,
				       .recaption = recaption,
				       .sample = take_sample,
				       .pause = take_pause,
				       .extension = take_extension,
				       .end_thread = end_thread,
				       .takes_sums = true },
				     .summing = summing,
				     .kept = kept,
				     .limits = limits };
	for (uint32_t i = 0; i < kept->ordinary_count; i++) {
		if (kept->ordinary[i].function < summing->summary->function_count)
			watch_at(keeping, kept->ordinary[i].function)->ordinary = i + 1;
		for (int j = 0; j < ORDINARY_CALLS; j++)
			keeping->ordinary_bytes += kept->ordinary[i].calls[j].excerpt.size;
	}
}

static void drop_empty_logs(struct kept *kept)
{
	for (uint32_t i = kept->log_count; i--;) {
		if (!kept->logs[i].count) {
			call_log_clear(&kept->logs[i]);
			kept->logs[i] = kept->logs[--kept->log_count];
		}
	}
}

void keeping_end(struct keeping *keeping, const struct run *run, uint64_t known_ns)
{
	struct kept *kept = keeping->kept;

	if (keeping->rules.count)
		excerpts_settle(kept, known_ns - MIN(known_ns, SETTLING_NS),
				keeping->limits.most_bytes ?: UINT64_MAX);
	for (uint32_t i = 0; keeping->has_rules && !keeping->rules.count && i < kept->log_count;
	     i++)
		excerpt_ended_calls(&kept->finished, keeping->key, &kept->logs[i]);
	drop_empty_logs(kept);
	kept_add_pauses(kept, run);
	keep_rules_clear(&keeping->rules);
	free(keeping->watches);
}
