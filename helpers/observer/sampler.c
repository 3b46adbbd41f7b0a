#include "helpers/observer/sampler.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "common/format/clock.h"
#include "helpers/observer/sampled_file.h"

enum {
	SHORTEST_INTERVAL_NS = 400000,
	LONGEST_INTERVAL_NS = 2000000, /* unless threads are many */
	INTERVALS_PER_AGE = 1000,      /* between the two, it is this share of the run so far */
	INTERVAL_NS_PER_FILE = 4000,   /* some forty times what a look takes */
	INTERVAL_NS_PER_CHECK = 100000,
	GRACE_NS = 1000000000, /* for the files of a stream whose number has been claimed */
	LONGEST_RETRY_NS = 50000000,
};

/* A program image. Its files end together, so asking after one is enough. */
struct writer {
	struct writer *next;
	struct sampled_file *files;
	uint32_t pid; /* 0 if it is not known, or not to be trusted */
	uint64_t image;
	uint64_t alive_round; /* of checks: the last in which it was known to live */
	bool is_dead;
};

struct awaited {
	struct awaited *next;
	uint32_t number;
	uint64_t since_ns;
	uint64_t retry_ns;
};

struct sampler {
	const struct post *post;
	struct writer *writers;
	struct awaited *awaited;
	uint32_t next_stream;
	size_t file_count;
	uint64_t round;
	uint64_t busy_since_ns;
	uint64_t now_ns;
	uint64_t interval_ns;
};

static bool adopt(struct sampler *sampler, uint32_t number)
{
	struct sampled_file *file = sampled_file_open(number);
	struct writer *writer = sampler->writers;

	if (!file)
		return false;
	/* What is there already may have ended long ago. */
	if (!sampled_file_is_held(file)) {
		sampled_file_close(file);
		return true;
	}
	while (writer && !(file->pid && writer->pid == file->pid && writer->image == file->image))
		writer = writer->next;
	if (!writer) {
		if (!(writer = malloc(sizeof *writer)))
			exit(1);
		*writer = (struct writer){ .next = sampler->writers,
					   .pid = file->pid,
					   .image = file->image };
		sampler->writers = writer;
	}
	file->next = writer->files;
	writer->files = file;
	if (!sampler->file_count++)
		sampler->busy_since_ns = sampler->now_ns;
	return true;
}

static bool is_still_awaited(struct sampler *sampler, struct awaited *awaited)
{
	uint64_t waited_ns = sampler->now_ns - awaited->since_ns;

	if (sampler->now_ns < awaited->retry_ns)
		return true;
	awaited->retry_ns = sampler->now_ns + MIN(waited_ns / 8, LONGEST_RETRY_NS);

	bool may_come = waited_ns < GRACE_NS || sampled_file_may_come(awaited->number);

	return !adopt(sampler, awaited->number) && may_come;
}

static void find_new_files(struct sampler *sampler)
{
	uint32_t claimed =
		__atomic_load_n(&sampler->post->status->streams_claimed, __ATOMIC_RELAXED);

	for (; sampler->next_stream < claimed; sampler->next_stream++) {
		struct awaited *awaited = malloc(sizeof *awaited);

		if (!awaited)
			exit(1);
		*awaited = (struct awaited){ sampler->awaited, sampler->next_stream,
					     sampler->now_ns, 0 };
		sampler->awaited = awaited;
	}
	for (struct awaited **link = &sampler->awaited, *awaited; (awaited = *link);) {
		if (is_still_awaited(sampler, awaited)) {
			link = &awaited->next;
		} else {
			*link = awaited->next;
			free(awaited);
		}
	}
}

static void drop_file(struct sampler *sampler, struct sampled_file **link)
{
	struct sampled_file *file = *link;

	*link = file->next;
	sampled_file_close(file);
	sampler->file_count--;
}

static void look_at(struct sampler *sampler, struct writer *writer)
{
	for (struct sampled_file **link = &writer->files, *file; (file = *link);) {
		enum sighting sighting = sampled_file_look(file);

		if (sighting == SIGHTING_BROKEN) {
			drop_file(sampler, link);
			continue;
		}
		if (sighting == SIGHTING_MOVED) {
			/* The pid was then one of another namespace. */
			if (writer->is_dead)
				writer->pid = 0;
			writer->is_dead = false;
			writer->alive_round = sampler->round;
		}
		link = &file->next;
	}
}

/* Zombies too. */
static bool has_died(uint32_t pid)
{
	struct pollfd process = { .fd = (int)syscall(SYS_pidfd_open, pid, 0), .events = POLLIN };

	if (process.fd < 0)
		return errno == ESRCH;

	bool died = poll(&process, 1, 0) > 0;

	close(process.fd);
	return died;
}

static bool has_later_image(const struct sampler *sampler, const struct writer *writer)
{
	for (const struct writer *later = sampler->writers; later != writer; later = later->next)
		if (later->pid == writer->pid && later->image > writer->image)
			return true;
	return false;
}

/* A forked child may keep the locks of a writer that has died. */
static void check_on(struct sampler *sampler, struct writer *writer)
{
	while (writer->files && !sampled_file_is_held(writer->files))
		drop_file(sampler, &writer->files);
	if (writer->files && writer->pid && !writer->is_dead &&
	    (has_died(writer->pid) || has_later_image(sampler, writer))) {
		look_at(sampler, writer); /* its last moves are no sign of life */
		writer->is_dead = true;
	}
	writer->alive_round = sampler->round;
}

static void charge(const struct sampler *sampler, struct writer *writer, uint64_t elapsed_ns)
{
	for (struct sampled_file *file = writer->files; file; file = file->next) {
		/* However late this sample is, a new file's writer may have only just begun. */
		uint64_t share_ns =
			file->is_new ? MIN(elapsed_ns, 2 * sampler->interval_ns) : elapsed_ns;

		if (!writer->is_dead)
			sampled_file_charge(file, share_ns, sampler->file_count);
		file->is_new = false;
	}
}

/* A check costs system calls, so writers that show no sign of life take turns. */
static void sample(struct sampler *sampler, uint64_t elapsed_ns)
{
	uint64_t checks_left = 1 + elapsed_ns / INTERVAL_NS_PER_CHECK;
	bool all_are_checked = true;

	for (struct writer *writer = sampler->writers; writer; writer = writer->next)
		look_at(sampler, writer);
	for (struct writer **link = &sampler->writers, *writer; (writer = *link);) {
		if (writer->alive_round < sampler->round && checks_left) {
			check_on(sampler, writer);
			checks_left--;
		}
		all_are_checked &= writer->alive_round == sampler->round;
		charge(sampler, writer, elapsed_ns);
		if (writer->files) {
			link = &writer->next;
		} else {
			*link = writer->next;
			free(writer);
		}
	}
	sampler->round += all_are_checked;
}

/* For a random time, so as not to keep step with the program. */
static void rest(struct sampler *sampler)
{
	uint64_t by_age_ns = (sampler->now_ns - sampler->busy_since_ns) / INTERVALS_PER_AGE;

	sampler->interval_ns = MAX(MIN(MAX(by_age_ns, SHORTEST_INTERVAL_NS), LONGEST_INTERVAL_NS),
				   sampler->file_count * INTERVAL_NS_PER_FILE);

	uint64_t rest_ns = sampler->interval_ns / 2 + random() % sampler->interval_ns;

	nanosleep(&(struct timespec){ rest_ns / NS_PER_SECOND, rest_ns % NS_PER_SECOND }, NULL);
}

static bool save(const struct post *post, const struct sampler_state *state)
{
	return pwrite(post->meeting_place, state, sizeof *state, 0) == sizeof *state;
}

void sampler_run(const struct post *post)
{
	struct sampler_state state;

	if (pread(post->meeting_place, &state, sizeof state, 0) != sizeof state)
		state = (struct sampler_state){ 0 };
	state.begun++;
	save(post, &state);

	struct sampler sampler = { .post = post, .next_stream = state.first_stream, .round = 1 };

	sampler.now_ns = sampler.busy_since_ns = monotonic_ns();
	srandom(sampler.now_ns);
	post_answer("");
	while (sampler.writers || !post_is_deserted(post)) {
		uint64_t before_ns = sampler.now_ns;

		rest(&sampler);
		sampler.now_ns = monotonic_ns();
		find_new_files(&sampler);
		sample(&sampler, sampler.now_ns - before_ns);
	}
	for (struct awaited *awaited; (awaited = sampler.awaited); free(awaited))
		sampler.awaited = awaited->next;
	state.first_stream = sampler.next_stream;
	state.finished++;
	save(post, &state);
}
