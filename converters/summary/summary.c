#include "converters/summary/summary.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "converters/summary/allocate.h"
#include "converters/summary/transfer.h"

/* Far above any real amount, and low enough that a summary's sums cannot overflow. */
#define MAX_AMOUNT (1ULL << 58)
#define FILE_NAME SUMMARY_FILE_PREFIX "%" PRIu64 "-%" PRIu32

void summary_clear(struct summary *summary)
{
	for (uint32_t i = 0; i < summary->bookmark_count; i++)
		free(summary->bookmarks[i].preamble.bytes);
	free(summary->bookmarks);
	free(summary->definitions.bytes);
	free(summary->blocks.slots);
	free(summary->waiting_changes);
	paths_clear(&summary->paths);
	kept_clear(&summary->kept);
	*summary = (struct summary){ 0 };
}

struct bookmark *summary_bookmark(const struct summary *summary, uint32_t stream)
{
	for (uint32_t i = 0; i < summary->bookmark_count; i++)
		if (summary->bookmarks[i].stream == stream)
			return &summary->bookmarks[i];
	return NULL;
}

bool summary_parse_name(const char *name, struct summary_key *key)
{
	char *end, again[NAME_MAX];

	if (strncmp(name, SUMMARY_FILE_PREFIX, strlen(SUMMARY_FILE_PREFIX)) != 0)
		return false;
	key->image = strtoull(name + strlen(SUMMARY_FILE_PREFIX), &end, 10);
	key->pid = *end ? strtoul(end + 1, NULL, 10) : 0;
	snprintf(again, sizeof again, FILE_NAME, key->image, key->pid);
	return strcmp(name, again) == 0;
}

int summary_compare_keys(const void *left, const void *right)
{
	const struct summary_key *a = left, *b = right;

	if (a->image != b->image)
		return a->image < b->image ? -1 : 1;
	return (a->pid > b->pid) - (a->pid < b->pid);
}

static void transfer_bookmarks(struct transfer *transfer, struct summary *summary)
{
	for (uint64_t i = 0, count = transfer_count(transfer, summary->bookmark_count, 9);
	     i < count; i++) {
		struct bookmark *bookmark =
			transfer->out ? &summary->bookmarks[i]
				      : must_append(&summary->bookmarks, &summary->bookmark_count,
						    sizeof *bookmark);

		FIELD(transfer, bookmark->stream);
		FIELD(transfer, bookmark->is_done);
		FIELD(transfer, bookmark->has_counter_file);
		FIELD(transfer, bookmark->sequence);
		FIELD(transfer, bookmark->offset);
		FIELD(transfer, bookmark->record_bytes);
		FIELD(transfer, bookmark->ticks);
		FIELD(transfer, bookmark->until_ticks);
		transfer_records(transfer, &bookmark->preamble);
	}
}

static void transfer_paths(struct transfer *transfer, struct paths *paths)
{
	for (uint64_t i = 0, count = transfer_count(transfer, paths->count, 4 + SUM_COUNT);
	     i < count; i++) {
		struct path *path = transfer->out ? &paths->all[i] : paths_append(paths);

		FIELD(transfer, path->parent);
		FIELD(transfer, path->function);
		FIELD(transfer, path->folds_to);
		FIELD(transfer, path->flags);
		for (int sum = 0; sum < SUM_COUNT; sum++)
			FIELD(transfer, path->sums[sum]);
	}
}

static void transfer_blocks(struct transfer *transfer, struct summary *summary)
{
	struct open_blocks *blocks = &summary->blocks;
	uint64_t count = transfer_count(transfer, blocks->count, 2);

	open_blocks_reserve(blocks, count);
	for (struct open_block *slot = blocks->slots; count--;) {
		while (transfer->out && !slot->is_used)
			slot++;

		struct open_block block = *slot++;

		FIELD(transfer, block.serial);
		FIELD(transfer, block.path);
		if (!transfer->out)
			transfer->is_damaged |=
				(block.path >= summary->paths.count &&
				 block.path != BLOCK_RELEASED) ||
				open_blocks_match(blocks, block.serial, block.path, &block.path);
	}
}

static void transfer_waiting_changes(struct transfer *transfer, struct summary *summary)
{
	uint64_t last_ticks = 0;

	for (uint64_t i = 0, count = transfer_count(transfer, summary->waiting_change_count, 5);
	     i < count; i++) {
		struct block_change *change =
			transfer->out ? &summary->waiting_changes[i]
				      : must_append(&summary->waiting_changes,
						    &summary->waiting_change_count, sizeof *change);

		last_ticks = FIELD_AFTER(transfer, change->time, last_ticks);
		FIELD(transfer, change->serial);
		FIELD(transfer, change->bytes);
		FIELD(transfer, change->owner);
		FIELD(transfer, change->is_free);
		transfer->is_damaged |= change->owner >= summary->paths.count;
	}
}

static void transfer_summary(struct transfer *transfer, struct summary *summary)
{
	FIELD(transfer, summary->duration_ns);
	FIELD(transfer, summary->samples);
	FIELD(transfer, summary->timer_samples);
	FIELD(transfer, summary->cost_ps);
	FIELD(transfer, summary->probe_ns);
	FIELD(transfer, summary->function_count);
	transfer_records(transfer, &summary->definitions);
	transfer_bookmarks(transfer, summary);
	transfer_paths(transfer, &summary->paths);
	transfer_blocks(transfer, summary);
	transfer_waiting_changes(transfer, summary);
	kept_transfer(transfer, &summary->kept, summary->paths.count);
}

uint32_t summary_valid_paths(const struct summary *summary)
{
	uint64_t total = 0;

	for (uint32_t i = 0; i < summary->paths.count; i++) {
		const struct path *path = &summary->paths.all[i];
		uint64_t largest = 0;

		for (int sum = 0; sum < SUM_COUNT; sum++)
			largest |= path->sums[sum] < 0 ? ~path->sums[sum] : path->sums[sum];
		total += MIN(largest, MAX_AMOUNT);
		if (total >= MAX_AMOUNT || path->sums[SUM_TIMED_CALLS] < 0 ||
		    path->sums[SUM_COUNTED_CALLS] < 0 ||
		    (i && (path->parent >= i || path->folds_to >= i ||
			   path->function >= summary->function_count)))
			return i;
	}
	return summary->paths.count;
}

bool summary_parse(struct summary *summary, const uint8_t *bytes, size_t size)
{
	uint64_t magic, checksum;

	if (size < sizeof magic + sizeof checksum)
		return false;

	struct transfer transfer = { .at = bytes + sizeof magic,
				     .end = bytes + size - sizeof checksum };

	memcpy(&magic, bytes, sizeof magic);
	memcpy(&checksum, transfer.end, sizeof checksum);
	if (magic != SUMMARY_MAGIC || checksum != summary_checksum(bytes, transfer.end - bytes))
		return false;
	transfer_summary(&transfer, summary);
	summary->file_bytes = size;
	return !transfer.is_damaged && transfer.at == transfer.end &&
	       summary->paths.count <= SUMMARY_MAX_PATHS && summary->duration_ns < MAX_AMOUNT &&
	       summary_valid_paths(summary) == summary->paths.count;
}

int summary_load(struct summary *summary, const char *folder, struct summary_key key,
		 struct error *error)
{
	char path[PATH_MAX];
	struct stat facts;

	*summary = (struct summary){ 0 };
	snprintf(path, sizeof path, "%s/" FILE_NAME, folder, key.image, key.pid);

	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (fd < 0)
		return errno == ENOENT ? 0 : error_set(error, errno, "cannot read %s", path);

	uint8_t *bytes = fstat(fd, &facts) == 0 ? malloc(facts.st_size + 1) : NULL;
	bool is_valid = bytes && read(fd, bytes, facts.st_size) == facts.st_size &&
			summary_parse(summary, bytes, facts.st_size);

	close(fd);
	free(bytes);
	if (is_valid)
		return 0;
	summary_clear(summary);
	return error_set(error, 0, "%s is damaged; the calls of its process are left out", path);
}

int summary_write_draft(struct summary *summary, const char *folder)
{
	struct record_list content = { 0 };
	char path[PATH_MAX];

	record_list_add_bytes(&content, &(uint64_t){ SUMMARY_MAGIC }, sizeof(uint64_t));
	transfer_summary(&(struct transfer){ .out = &content }, summary);
	record_list_add_bytes(&content,
			      &(uint64_t){ summary_checksum(content.bytes, content.size) },
			      sizeof(uint64_t));
	summary->file_bytes = content.size;
	snprintf(path, sizeof path, "%s/" SUMMARY_DRAFT_FILE, folder);

	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);

	if (fd >= 0)
		errno = ENOSPC; /* for a short write */

	bool is_written =
		fd >= 0 && write(fd, content.bytes, content.size) == (ssize_t)content.size;

	is_written &= fd >= 0 && close(fd) == 0;

	int cause = errno;

	free(content.bytes);
	if (!is_written)
		unlink(path);
	errno = cause;
	return is_written ? 0 : -1;
}

int summary_publish_draft(const char *folder, struct summary_key key)
{
	char draft[PATH_MAX], path[PATH_MAX];

	snprintf(draft, sizeof draft, "%s/" SUMMARY_DRAFT_FILE, folder);
	snprintf(path, sizeof path, "%s/" FILE_NAME, folder, key.image, key.pid);
	return rename(draft, path);
}
