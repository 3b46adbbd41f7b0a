#include "converters/readers/ctf/summary.h"

#include <errno.h>
#include <unistd.h>

#include "converters/readers/ctf/folder.h"
#include "converters/streams/tracker.h"

/* Far above any real amount, and low enough that a file's sums cannot overflow. */
#define MAX_FILE_AMOUNT (1ULL << 58)

struct branch {
	uint32_t first_child;
	uint32_t next_sibling;
	uint64_t cost_ps; /* of the probes that ran on this path */
};

struct playing {
	const struct summary_path *paths;
	struct branch *branches;
	const struct decoder *decoder;
	struct run *run;
	struct tracker *tracker;
	uint64_t now_ns;
};

GArray *summary_load(int descriptor, struct error *error)
{
	struct summary_header header;
	off_t size = pread(descriptor, &header, sizeof header, 0);

	if (size != sizeof header || header.magic != SUMMARY_MAGIC || !header.path_count ||
	    header.path_count > SUMMARY_MAX_PATHS) {
		error_set(error, size < 0 ? errno : 0, "its header cannot be read");
		return NULL;
	}
	size = lseek(descriptor, 0, SEEK_END);

	GArray *paths = g_array_new(FALSE, FALSE, sizeof(struct summary_path));

	g_array_set_size(paths, CLAMP(size / (off_t)sizeof header, 1, header.path_count));
	size = pread(descriptor, paths->data, paths->len * sizeof header, 0);
	memcpy(paths->data, &header, sizeof header);
	return g_array_set_size(paths, MAX(size / (off_t)sizeof header, 1));
}

static uint32_t count_valid_paths(const GArray *paths, const struct decoder *decoder)
{
	uint64_t sum = 0;

	for (uint32_t i = 1; i < paths->len; i++) {
		const struct summary_path *path = &g_array_index(paths, struct summary_path, i);

		sum += MIN(path->calls | path->sampled_ns | path->allocated_bytes |
				   path->freed_bytes | path->leaked_bytes | path->instructions,
			   MAX_FILE_AMOUNT);
		if (path->parent >= i || path->folds_to >= i || sum >= MAX_FILE_AMOUNT ||
		    !decoder_function(decoder, path->function))
			return i;
	}
	return paths->len;
}

/* As in a full trace, part of a call's cost lies in the callee and the rest in the caller. */
static struct branch *make_branches(const struct summary_path *paths, uint32_t count,
				    const struct process *process)
{
	struct branch *branches = g_new0(struct branch, count);
	uint64_t inside_ps = MIN(process->cost_inside_ps, process->cost_total_ps);

	for (uint32_t i = count - 1; i; i--) {
		const struct summary_path *path = &paths[i];

		branches[i].next_sibling = branches[path->parent].first_child;
		branches[path->parent].first_child = i;
		branches[path->folds_to ? path->folds_to : i].cost_ps += path->calls * inside_ps;
		branches[path->parent].cost_ps +=
			path->calls * (process->cost_total_ps - inside_ps);
	}
	return branches;
}

static void charge(const struct playing *playing, enum measure measure, int64_t amount)
{
	if (amount)
		tracker_charge(playing->tracker, measure, amount, playing->now_ns);
}

/* The header, as path 0, has the amounts outside all calls in the same places. */
static void charge_amounts(const struct playing *playing, const struct summary_path *path)
{
	playing->run->allocated.bytes += path->allocated_bytes;
	playing->run->freed.bytes += path->freed_bytes;
	playing->run->leaked.bytes += path->leaked_bytes;
	charge(playing, MEASURE_ALLOCATED, path->allocated_bytes);
	charge(playing, MEASURE_FREED, path->freed_bytes);
	charge(playing, MEASURE_NET, path->allocated_bytes - path->freed_bytes);
	charge(playing, MEASURE_LEAKED, path->leaked_bytes);
	charge(playing, MEASURE_INSTRUCTIONS, path->instructions);
}

_Static_assert(offsetof(struct summary_header, allocated_bytes) ==
		       offsetof(struct summary_path, allocated_bytes),
	       "see charge_amounts()");

static bool enter_path(struct playing *playing, uint32_t index)
{
	const struct summary_path *path = &playing->paths[index];
	struct site like = { .function = decoder_function(playing->decoder, path->function) };
	struct tracker_entry entry = { .site = run_site(playing->run, &like),
				       .flags = CALL_SUMMED,
				       .count = path->calls };
	uint64_t cost_ns = playing->run->raw ? 0 : playing->branches[index].cost_ps / 1000;

	if (!entry.site || tracker_enter(playing->tracker, &entry, playing->now_ns) < 0)
		return false;
	if (path->flags & PATH_DETACHED)
		run_warn(playing->run, "there were more call paths than a summary keeps: counts "
				       "are exact, but some time is shown without its callers and "
				       "is missing from its callers' totals");
	charge_amounts(playing, path);
	tracker_discount(playing->tracker, MIN(cost_ns, path->sampled_ns));
	playing->now_ns += path->sampled_ns;
	return true;
}

/* Depth first, without recursion. */
static bool play_paths(struct playing *playing)
{
	const struct branch *branches = playing->branches;

	charge_amounts(playing, &playing->paths[0]);
	for (uint32_t at = branches[0].first_child; at;) {
		if (!enter_path(playing, at))
			return false;
		if (branches[at].first_child) {
			at = branches[at].first_child;
			continue;
		}
		for (; at && !branches[at].next_sibling; at = playing->paths[at].parent)
			tracker_leave(playing->tracker, 0, playing->now_ns);
		tracker_leave(playing->tracker, 0, playing->now_ns);
		at = branches[at].next_sibling;
	}
	return true;
}

int summary_play(GArray *paths, const struct decoder *decoder, struct run *run,
		 struct consumer *consumer, struct error *error)
{
	const struct summary_header *header = (const struct summary_header *)paths->data;
	struct process *process = decoder_thread(decoder)->process;
	struct thread *thread =
		run_thread(run, &(struct thread){ .process = process, .name = "summary" });
	uint32_t count = count_valid_paths(paths, decoder);
	struct playing playing = { .paths = (const struct summary_path *)paths->data,
				   .decoder = decoder,
				   .run = run,
				   .now_ns = process->begin_ns };

	if (thread)
		playing.tracker = tracker_new(run, thread, consumer, playing.now_ns);
	if (!playing.tracker)
		return error_set(error, ENOMEM, "it cannot be read");
	playing.branches = make_branches(playing.paths, count, process);

	bool played = play_paths(&playing);

	tracker_finish(playing.tracker, playing.now_ns);
	g_free(playing.branches);
	run->samples += header->samples;
	if (!played)
		return error_set(error, ENOMEM, "it cannot be read");
	if (count < header->path_count)
		return error_set(error, 0, "it is damaged; %u of its %u call paths were skipped",
				 header->path_count - count, header->path_count - 1);
	return 0;
}

struct sampler_state summary_sampler_state(const char *folder)
{
	struct sampler_state state = { 0 };
	struct flock lock = observer_lock(ROLE_SAMPLER, F_RDLCK);
	int descriptor = folder_open(folder, OBSERVER_FILE);

	if (descriptor < 0)
		return state;

	/* Tests the lock first, because a sampler notes that it has finished before it unlocks. */
	bool at_work = fcntl(descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;

	if (pread(descriptor, &state, sizeof state, 0) != sizeof state)
		state = (struct sampler_state){ 0 };
	state.finished += at_work && state.finished < state.begun;
	close(descriptor);
	return state;
}
