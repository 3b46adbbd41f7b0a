#include "converters/streams/heap_log.h"

#include <errno.h>
#include <stddef.h>

#include "common/base/array.h"
#include "common/base/spill_buffer.h"

enum {
	BATCH_CHANGES = 1 << 16,
	PAGE_BYTES = 4096,
	MAX_CHANGE_BYTES = 4 * 10, /* four numbers in LEB128 */
};

/* Each change is stored as its difference from the one before it in the page. */
struct page {
	uint32_t size;
	uint8_t bytes[PAGE_BYTES - sizeof(uint32_t)];
};

/* Pages whose changes are in order. */
struct sorted_run {
	uint64_t begin, end; /* in the spill buffer */
	/* While it is read. */
	uint64_t next_page;
	uint32_t at; /* in the page */
	struct block_change change;
	struct page *page;
};

struct batched_change {
	struct block_change change;
	uint32_t place; /* makes the sort stable */
};

struct heap_log {
	struct batched_change *batch; /* NULL once reading has begun */
	uint32_t batch_count;
	bool is_shuffled;   /* the batch is out of order */
	uint64_t last_time; /* of the last run */
	struct spill_buffer *spill;
	struct sorted_run *runs;
	uint32_t run_count;
	struct sorted_run **queue; /* a binary heap of the runs that have a change */
	uint32_t queue_count;
};

struct heap_log *heap_log_new(void)
{
	struct heap_log *log = calloc(1, sizeof *log);

	if (!log)
		return NULL;
	log->batch = malloc(BATCH_CHANGES * sizeof *log->batch);
	log->spill = malloc(sizeof *log->spill);
	/* Clearing the buffer too could cost more than a small log does. */
	if (log->spill)
		memset(log->spill, 0, offsetof(struct spill_buffer, buffer));
	if (log->batch && log->spill)
		return log;
	heap_log_free(log);
	return NULL;
}

void heap_log_free(struct heap_log *log)
{
	if (!log)
		return;
	if (log->spill)
		spill_buffer_close(log->spill);
	for (uint32_t i = 0; i < log->run_count; i++)
		free(log->runs[i].page);
	free(log->queue);
	free(log->runs);
	free(log->spill);
	free(log->batch);
	free(log);
}

int heap_log_failure(const struct heap_log *log)
{
	return log->spill->failure;
}

static void put_number(struct page *page, uint64_t number)
{
	uint8_t *at = page->bytes + page->size;

	for (; number > 0x7f; number >>= 7)
		*at++ = number | 0x80;
	*at++ = number;
	page->size = at - page->bytes;
}

static uint64_t take_number(struct sorted_run *run)
{
	const uint8_t *at = run->page->bytes + run->at;
	uint64_t number = *at & 0x7f;

	for (int shift = 7; *at++ > 0x7f; shift += 7)
		number |= (uint64_t)(*at & 0x7f) << shift;
	run->at = at - run->page->bytes;
	return number;
}

static void put_change(struct page *page, const struct block_change *change,
		       const struct block_change *before)
{
	uint64_t step = change->serial - before->serial;

	put_number(page, change->time - before->time);
	put_number(page, step << 1 ^ -(step >> 63)); /* small in either direction */
	put_number(page, change->bytes << 1 | change->is_free);
	put_number(page, change->owner);
}

static void take_change(struct sorted_run *run)
{
	struct block_change *change = &run->change;

	change->time += take_number(run);

	uint64_t step = take_number(run), size = take_number(run);

	change->serial += step >> 1 ^ -(step & 1);
	change->bytes = size >> 1;
	change->is_free = size & 1;
	change->owner = take_number(run);
}

static int compare_batched(const void *left, const void *right)
{
	const struct batched_change *a = left, *b = right;

	if (a->change.time != b->change.time)
		return a->change.time < b->change.time ? -1 : 1;
	return (a->place > b->place) - (a->place < b->place);
}

static void write_pages(struct heap_log *log)
{
	const struct batched_change *each = log->batch, *end = each + log->batch_count;

	while (each < end) {
		const struct block_change *before = &(struct block_change){ 0 };
		struct page page = { 0 };

		for (; each < end && page.size + MAX_CHANGE_BYTES <= sizeof page.bytes; each++) {
			put_change(&page, &each->change, before);
			before = &each->change;
		}
		spill_buffer_append(log->spill, &page, sizeof page);
		log->last_time = before->time;
	}
}

/* A batch that follows the last run in time continues it, so a long thread makes one run. */
static void store_batch(struct heap_log *log)
{
	if (log->is_shuffled)
		qsort(log->batch, log->batch_count, sizeof *log->batch, compare_batched);
	if (!log->run_count || log->batch->change.time < log->last_time) {
		if (array_make_room(&log->runs, log->run_count, sizeof *log->runs))
			log->runs[log->run_count++] =
				(struct sorted_run){ .begin = log->spill->size };
		else
			log->spill->failure = ENOMEM;
	}
	if (!heap_log_failure(log)) {
		write_pages(log);
		log->runs[log->run_count - 1].end = log->spill->size;
	}
	log->batch_count = 0;
	log->is_shuffled = false;
}

void heap_log_add(struct heap_log *log, const struct block_change *change)
{
	uint32_t place = log->batch_count++;

	log->is_shuffled |= place && change->time < log->batch[place - 1].change.time;
	log->batch[place] = (struct batched_change){ *change, place };
	if (log->batch_count == BATCH_CHANGES)
		store_batch(log);
}

/* Returns whether the run has another change. */
static bool step(struct heap_log *log, struct sorted_run *run)
{
	if (run->at == run->page->size) {
		if (run->next_page == run->end ||
		    !spill_buffer_read(log->spill, run->next_page, run->page, PAGE_BYTES))
			return false;
		run->next_page += PAGE_BYTES;
		run->at = 0;
		run->change = (struct block_change){ 0 };
	}
	take_change(run);
	return true;
}

static bool comes_first(const struct sorted_run *a, const struct sorted_run *b)
{
	return a->change.time != b->change.time ? a->change.time < b->change.time : a < b;
}

static void sift_down(struct heap_log *log, uint32_t at)
{
	struct sorted_run **queue = log->queue, *run = queue[at];

	for (uint32_t child; (child = 2 * at + 1) < log->queue_count; at = child) {
		child +=
			child + 1 < log->queue_count && comes_first(queue[child + 1], queue[child]);
		if (comes_first(run, queue[child]))
			break;
		queue[at] = queue[child];
	}
	queue[at] = run;
}

static void end_adding(struct heap_log *log)
{
	if (log->batch_count)
		store_batch(log);
	free(log->batch);
	log->batch = NULL;
	spill_buffer_rewind(log->spill);
	log->queue = calloc(log->run_count + 1, sizeof(void *));

	bool has_memory = log->queue;

	for (uint32_t i = 0; has_memory && i < log->run_count; i++)
		has_memory = (log->runs[i].page = malloc(sizeof(struct page)));
	if (!has_memory)
		log->spill->failure = ENOMEM;
}

void heap_log_rewind(struct heap_log *log)
{
	if (log->batch)
		end_adding(log);
	log->queue_count = 0;
	for (uint32_t i = 0; i < log->run_count && !heap_log_failure(log); i++) {
		struct sorted_run *run = &log->runs[i];

		run->next_page = run->begin;
		run->at = run->page->size = 0;
		if (step(log, run))
			log->queue[log->queue_count++] = run;
	}
	for (uint32_t i = log->queue_count / 2; i--;)
		sift_down(log, i);
}

bool heap_log_next(struct heap_log *log, struct block_change *change)
{
	if (!log->queue_count || heap_log_failure(log))
		return false;
	*change = log->queue[0]->change;
	if (!step(log, log->queue[0]))
		log->queue[0] = log->queue[--log->queue_count];
	sift_down(log, 0);
	return true;
}
