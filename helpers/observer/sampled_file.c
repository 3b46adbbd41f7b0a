#include "helpers/observer/sampled_file.h"

#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "common/format/clock.h"
#include "common/format/record.h"

enum {
	MAX_READS = 32, /* in one round, for all threads */
	MAX_UNCHANGED_READS = 4,
	NS_BETWEEN_READS = 1000,
	FIRST_MAPPED_PATHS = 1024,
	STREAM_HEAD_BYTES = TRACE_MAX_STRING_BYTES + 1024 /* for a command line */
};

/* Accessing the mapping of a truncated file raises SIGBUS. */
static sigjmp_buf bus_error_return;
static volatile sig_atomic_t is_accessing;

static void on_bus_error(int number)
{
	(void)number;
	if (!is_accessing)
		_exit(1);
	is_accessing = false;
	siglongjmp(bus_error_return, 1);
}

static __attribute__((constructor)) void catch_bus_errors(void)
{
	sigaction(SIGBUS, &(struct sigaction){ .sa_handler = on_bus_error, .sa_flags = SA_NODEFER },
		  NULL);
}

static void set_accessing(bool accessing)
{
	atomic_signal_fence(memory_order_seq_cst);
	is_accessing = accessing;
	atomic_signal_fence(memory_order_seq_cst);
}

static int open_numbered(const char *prefix, uint32_t number)
{
	char name[32];

	snprintf(name, sizeof name, "%s%u", prefix, number);
	return open(name, O_RDWR | O_NOFOLLOW | O_NONBLOCK);
}

/* Reads the writer's pid and image from the first record of its stream. */
static void find_writer(struct sampled_file *file)
{
	struct {
		struct trace_packet packet;
		uint8_t records[STREAM_HEAD_BYTES];
	} head;
	struct stream_start start;
	int fd = open_numbered(TRACE_STREAM_PREFIX, file->number);

	if (fd < 0)
		return;

	ssize_t bytes = read(fd, &head, sizeof head);

	close(fd);
	if (bytes > (ssize_t)sizeof head.packet &&
	    head.packet.content_bits / 8 > sizeof head.packet &&
	    record_read_start(head.records,
			      MIN(bytes, head.packet.content_bits / 8) - sizeof head.packet,
			      &start)) {
		file->pid = start.process.pid;
		file->image = start.process.begin_ticks;
	}
}

struct sampled_file *sampled_file_open(uint32_t number)
{
	struct summary_header header;
	int fd = open_numbered(SUMMARY_FILE_PREFIX, number);

	if (fd < 0)
		return NULL;

	const size_t bytes = FIRST_MAPPED_PATHS * sizeof(struct summary_path);
	bool is_ready =
		read(fd, &header, sizeof header) == sizeof header && header.magic == SUMMARY_MAGIC;
	struct sampled_file *file = is_ready ? malloc(sizeof *file) : NULL;
	void *paths =
		file ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0) : MAP_FAILED;

	close(fd);
	if (paths == MAP_FAILED) {
		free(file);
		return NULL;
	}
	*file = (struct sampled_file){
		.number = number, .paths = paths, .mapped_paths = FIRST_MAPPED_PATHS, .is_new = true
	};
	find_writer(file);
	return file;
}

void sampled_file_close(struct sampled_file *file)
{
	munmap(file->paths, file->mapped_paths * sizeof *file->paths);
	free(file);
}

static bool is_locked(const char *prefix, uint32_t number)
{
	int fd = open_numbered(prefix, number);

	if (fd < 0)
		return errno != ENOENT;

	bool locked = flock(fd, LOCK_EX | LOCK_NB) < 0;

	close(fd);
	return locked;
}

bool sampled_file_may_appear(uint32_t number)
{
	return is_locked(TRACE_STREAM_PREFIX, number);
}

bool sampled_file_is_held(const struct sampled_file *file)
{
	return is_locked(SUMMARY_FILE_PREFIX, file->number);
}

static bool map_through(struct sampled_file *file, uint32_t path)
{
	if (path < file->mapped_paths)
		return true;

	size_t count = 2 * (size_t)path;
	void *paths = mremap(file->paths, file->mapped_paths * sizeof *file->paths,
			     count * sizeof *file->paths, MREMAP_MAYMOVE);

	if (paths == MAP_FAILED)
		return false;
	file->paths = paths;
	file->mapped_paths = count;
	return true;
}

static enum activity poll_file(struct sampled_file *file)
{
	const struct summary_header *header = (const void *)file->paths;
	uint32_t path = __atomic_load_n(&header->running_path, __ATOMIC_RELAXED);

	if (header->magic != SUMMARY_MAGIC || path >= SUMMARY_MAX_PATHS || !map_through(file, path))
		return ACTIVITY_FILE_BROKEN;

	uint64_t calls = path ? __atomic_load_n(&file->paths[path].calls, __ATOMIC_RELAXED) : 0;
	bool moved = !file->is_new && (path != file->seen_path || calls != file->seen_calls);

	file->seen_path = path;
	file->is_busy = moved;
	file->seen_calls = calls;
	return moved ? ACTIVITY_MOVED : ACTIVITY_NONE;
}

enum activity sampled_file_poll(struct sampled_file *file)
{
	if (sigsetjmp(bus_error_return, false))
		return ACTIVITY_FILE_BROKEN;
	set_accessing(true);

	enum activity activity = poll_file(file);

	set_accessing(false);
	return activity;
}

/*
 * Takes more samples in one wake-up: waking disturbs the program more than reading does, and a busy
 * thread soon moves to another path. Fills `paths` from index 1, and returns its length.
 */
static int read_more_paths(const struct summary_header *header, uint32_t *paths, int max_reads)
{
	bool moves = false;

	for (int i = 1; i < max_reads; i++) {
		for (uint64_t until_ns = monotonic_ns() + NS_BETWEEN_READS;
		     monotonic_ns() < until_ns;)
			continue;
		paths[i] = __atomic_load_n(&header->running_path, __ATOMIC_RELAXED);
		moves |= paths[i] != paths[0];
		/* The thread may be waiting for the processor that we are on. */
		if (!moves && i == MAX_UNCHANGED_READS)
			return i + 1;
	}
	return max_reads;
}

static void charge(struct sampled_file *file, uint64_t elapsed_ns, int max_reads)
{
	uint32_t paths[MAX_READS] = { file->seen_path };
	int reads = read_more_paths((const void *)file->paths, paths, max_reads);

	for (int i = 0; i < reads; i++)
		if (paths[i] && paths[i] < SUMMARY_MAX_PATHS && map_through(file, paths[i]))
			file->paths[paths[i]].sampled_ns += elapsed_ns / reads;
}

void sampled_file_charge(struct sampled_file *file, uint64_t elapsed_ns, size_t file_count)
{
	if (sigsetjmp(bus_error_return, false))
		return;
	set_accessing(true);
	charge(file, elapsed_ns, file->is_busy ? (int)MAX(MAX_READS / file_count, 1) : 1);

	struct summary_header *header = (void *)file->paths;

	if (file->seen_path)
		header->samples++;
	set_accessing(false);
}
