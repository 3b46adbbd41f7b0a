#include "runtime/store/summary.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/uio.h>

#include "runtime/store/files.h"
#include "runtime/store/process.h"
#include "runtime/sys/kernel.h"

enum {
	GROWTH_BYTES = 4 * MACHINE_PAGE_BYTES,
	FIRST_MAPPED_BYTES = 256 << 10,
	FIRST_SLOTS = 512,
	SLOTS_PER_PATH = 4,
	/* No full path has this parent, so it keys the detached roots. */
	DETACHED_PARENT = SUMMARY_MAX_PATHS - 1,
};

/* Earlier mappings stay, and show the same file: leaks and interrupted probes point into them. */
static long write_and_map(struct summary *summary, long fd)
{
	static const char zeros[GROWTH_BYTES];
	const struct summary_header first = { .magic = SUMMARY_MAGIC, .path_count = 1 };
	struct iovec parts[] = { { (void *)&first, summary->file_bytes ? 0 : sizeof first },
				 { (void *)zeros,
				   sizeof zeros - (summary->file_bytes ? 0 : sizeof first) } };
	size_t bytes = summary->file_bytes + GROWTH_BYTES;

	if (bytes > kernel_file_size_limit())
		return -EFBIG;
	kernel_call(SYS_flock, fd, LOCK_SH | LOCK_NB);

	long written = kernel_call(SYS_pwritev, fd, parts, 2, summary->file_bytes);

	if (written != GROWTH_BYTES)
		return written < 0 ? written : -ENOSPC;
	if (bytes > summary->mapped_bytes) {
		size_t mapped_bytes =
			summary->mapped_bytes ? summary->mapped_bytes * 4 : FIRST_MAPPED_BYTES;
		struct summary_path *paths = kernel_map(mapped_bytes, MAP_SHARED, (int)fd, 0);

		if (!paths)
			return -ENOMEM;
		summary->paths = paths;
		summary->mapped_bytes = mapped_bytes;
	}
	summary->file_bytes = bytes;
	return 0;
}

static enum trace_loss grow_file(struct summary *summary)
{
	if (!files_claim_room(GROWTH_BYTES, GROWTH_BYTES))
		return LOSS_MAX_SIZE;

	long fd = files_open(SUMMARY_FILE_PREFIX, summary->number,
			     summary->file_bytes ? 0 : O_CREAT | O_EXCL);
	long result = fd < 0 ? fd : write_and_map(summary, fd);

	if (fd >= 0)
		kernel_call(SYS_close, fd);
	return result ? loss_of_errno((int)-result) : 0;
}

static void place(uint64_t *slots, size_t mask, uint64_t slot)
{
	size_t at = summary_hash(slot >> SUMMARY_PATH_BITS);

	while (slots[at & mask])
		at++;
	slots[at & mask] = slot;
}

static bool grow_table(struct summary *summary, size_t size)
{
	uint64_t *slots = arena_allocate(&summary->arena, size * sizeof *slots);

	if (!slots)
		return false;
	for (size_t i = 0; summary->slots && i <= summary->mask; i++)
		if (summary->slots[i])
			place(slots, size - 1, summary->slots[i]);
	summary->slots = slots;
	summary->mask = size - 1;
	return true;
}

enum trace_loss summary_begin(struct summary *summary, uint32_t stream)
{
	summary->paths = NULL;
	summary->file_bytes = summary->mapped_bytes = 0;
	summary->number = stream;
	if (summary->slots)
		__builtin_memset(summary->slots, 0, (summary->mask + 1) * sizeof *summary->slots);
	else if (!grow_table(summary, FIRST_SLOTS))
		return LOSS_NO_MEMORY;
	return grow_file(summary);
}

static enum trace_loss append(struct summary *summary, uint32_t key_parent,
			      const struct summary_path *path, uint32_t *index)
{
	uint32_t count = summary_header(summary)->path_count;
	enum trace_loss loss = 0;

	if (count == DETACHED_PARENT)
		return LOSS_FORMAT_LIMIT;
	if ((count + 1) * sizeof *path > summary->file_bytes && (loss = grow_file(summary)))
		return loss;
	if ((size_t)count * SLOTS_PER_PATH > summary->mask &&
	    !grow_table(summary, (summary->mask + 1) * 2))
		return LOSS_NO_MEMORY;
	summary->paths[count] = *path;
	/* Release: readers and the sampler trust every path below the count. */
	__atomic_store_n(&summary_header(summary)->path_count, count + 1, __ATOMIC_RELEASE);
	place(summary->slots, summary->mask,
	      summary_key(key_parent, path->function) << SUMMARY_PATH_BITS | count);
	*index = count;
	return 0;
}

static bool is_on_path(const struct summary_path *paths, uint32_t path, uint32_t function)
{
	while (path && paths[path].function != function)
		path = paths[path].parent;
	return path;
}

/*
 * A recursive call reuses the path of its function's outer call, unless some function has joined
 * the path since then. Returns that path, or 0.
 */
static uint32_t ancestor_to_fold_to(const struct summary_path *paths, uint32_t parent,
				    uint32_t function)
{
	if (!is_on_path(paths, parent, function))
		return 0;

	uint32_t ancestor = parent;

	while (paths[ancestor].function != function)
		ancestor = paths[ancestor].parent;
	for (uint32_t path = parent; path != ancestor; path = paths[path].parent)
		if (!is_on_path(paths, ancestor, paths[path].function))
			return 0;
	return ancestor;
}

static enum trace_loss find_detached_root(struct summary *summary, uint32_t function,
					  uint32_t *root)
{
	*root = summary_find(summary, DETACHED_PARENT, function);
	return *root ? 0
		     : append(summary, DETACHED_PARENT,
			      &(struct summary_path){ .function = function,
						      .flags = PATH_DETACHED },
			      root);
}

static bool is_full(const struct summary *summary)
{
	return summary_header(summary)->path_count >= SUMMARY_MAX_FULL_PATHS;
}

uint32_t summary_find_anywhere(const struct summary *summary, uint32_t parent, uint32_t function)
{
	uint32_t path = summary_find(summary, parent, function);

	if (path || !parent || !is_full(summary))
		return path;

	uint32_t root = summary_find(summary, DETACHED_PARENT, summary->paths[parent].function);

	return root ? summary_find(summary, root, function) : 0;
}

/* Once the paths are full, the summary grows only by one path for each function and each arc. */
enum trace_loss summary_extend(struct summary *summary, uint32_t parent, uint32_t function,
			       uint32_t *path)
{
	struct summary_path added = { .parent = parent, .function = function };
	enum trace_loss loss = 0;

	if (!is_full(summary))
		added.folds_to = ancestor_to_fold_to(summary->paths, parent, function);
	else if (!(loss = find_detached_root(summary, function, &added.folds_to)) && parent)
		loss = find_detached_root(summary, summary->paths[parent].function, &added.parent);
	return loss ? loss : append(summary, added.parent, &added, path);
}

void summary_abandon(struct summary *summary)
{
	kernel_free(summary->paths, summary->mapped_bytes);
	summary->paths = NULL;
}
