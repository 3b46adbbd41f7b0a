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

#include "common/format/record.h"
#include "helpers/observer/role_lock.h"

enum {
	MOST_LOOKS = 32, /* in one round, for all threads */
	MOST_LOOKS_IN_VAIN = 4,
	NS_BETWEEN_LOOKS = 1000,
	FIRST_MAPPED_PATHS = 1024,
	STREAM_HEAD_BYTES = TRACE_MAX_STRING_BYTES + 1024 /* for a command line */
};

/* A file that is cut raises SIGBUS where it is touched. */
static sigjmp_buf escape;
static volatile sig_atomic_t is_touching;

static void on_bus_error(int number)
{
	(void)number;
	if (!is_touching)
		_exit(1);
	is_touching = false;
	siglongjmp(escape, 1);
}

static __attribute__((constructor)) void catch_bus_errors(void)
{
	sigaction(SIGBUS, &(struct sigaction){ .sa_handler = on_bus_error, .sa_flags = SA_NODEFER },
		  NULL);
}

static void set_touching(bool touching)
{
	atomic_signal_fence(memory_order_seq_cst);
	is_touching = touching;
	atomic_signal_fence(memory_order_seq_cst);
}

static int open_numbered(const char *prefix, uint32_t number)
{
	char name[32];

	snprintf(name, sizeof name, "%s%u", prefix, number);
	return open(name, O_RDWR | O_NOFOLLOW | O_NONBLOCK);
}

/* From the first record of its stream. */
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

bool sampled_file_may_come(uint32_t number)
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

static enum sighting look(struct sampled_file *file)
{
	const struct summary_header *header = (const void *)file->paths;
	uint32_t path = __atomic_load_n(&header->running_path, __ATOMIC_RELAXED);

	if (header->magic != SUMMARY_MAGIC || path >= SUMMARY_MAX_PATHS || !map_through(file, path))
		return SIGHTING_BROKEN;

	uint64_t calls = path ? __atomic_load_n(&file->paths[path].calls, __ATOMIC_RELAXED) : 0;
	bool moved = !file->is_new && (path != file->seen_path || calls != file->seen_calls);

	file->seen_path = path;
	file->is_busy = moved;
	file->seen_calls = calls;
	return moved ? SIGHTING_MOVED : SIGHTING_STILL;
}

enum sighting sampled_file_look(struct sampled_file *file)
{
	if (sigsetjmp(escape, false))
		return SIGHTING_BROKEN;
	set_touching(true);

	enum sighting sighting = look(file);

	set_touching(false);
	return sighting;
}

/*
 * Waking costs the program more than looking does, and a busy thread soon stands elsewhere.
 * Fills `paths` after the first, and returns how many it then holds.
 */
static int look_again(const struct summary_header *header, uint32_t *paths, int most_looks)
{
	bool moves = false;

	for (int i = 1; i < most_looks; i++) {
		for (uint64_t until_ns = monotonic_ns() + NS_BETWEEN_LOOKS;
		     monotonic_ns() < until_ns;)
			continue;
		paths[i] = __atomic_load_n(&header->running_path, __ATOMIC_RELAXED);
		moves |= paths[i] != paths[0];
		/* The thread may be waiting for this very processor. */
		if (!moves && i == MOST_LOOKS_IN_VAIN)
			return i + 1;
	}
	return most_looks;
}

static void charge(struct sampled_file *file, uint64_t elapsed_ns, int most_looks)
{
	uint32_t paths[MOST_LOOKS] = { file->seen_path };
	int looks = look_again((const void *)file->paths, paths, most_looks);

	for (int i = 0; i < looks; i++)
		if (paths[i] && paths[i] < SUMMARY_MAX_PATHS && map_through(file, paths[i]))
			file->paths[paths[i]].sampled_ns += elapsed_ns / looks;
}

void sampled_file_charge(struct sampled_file *file, uint64_t elapsed_ns, size_t file_count)
{
	if (sigsetjmp(escape, false))
		return;
	set_touching(true);
	charge(file, elapsed_ns, file->is_busy ? (int)MAX(MOST_LOOKS / file_count, 1) : 1);

	struct summary_header *header = (void *)file->paths;

	if (file->seen_path)
		header->samples++;
	set_touching(false);
}
