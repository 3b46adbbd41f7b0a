#include "converters/summary/kept.h"

#include <sys/param.h>

#include "converters/summary/allocate.h"

/* Years of calls, and centuries of time. */
#define MAX_CALLS (1ULL << 52)
#define MAX_NS (1ULL << 62)

/* The element to transfer: the next one, or a new one when reading. */
#define ELEMENT(transfer, array, count, i)                                                         \
	((transfer)->out ? &(array)[i]                                                             \
			 : (typeof(array))must_append(&(array), &(count), sizeof *(array)))

void kept_clear(struct kept *kept)
{
	for (uint32_t i = 0; i < kept->duration_count; i++) {
		if (kept->durations[i])
			histogram_clear(kept->durations[i]);
		free(kept->durations[i]);
	}
	for (uint32_t i = 0; i < kept->log_count; i++)
		call_log_clear(&kept->logs[i]);
	for (uint32_t i = 0; i < kept->waiting_count; i++)
		free(kept->waiting[i].excerpt.bytes);
	for (uint32_t i = 0; i < kept->ordinary_count; i++) {
		histogram_clear(&kept->ordinary[i].durations);
		for (int j = 0; j < ORDINARY_CALLS; j++)
			free(kept->ordinary[i].calls[j].excerpt.bytes);
	}
	free(kept->durations);
	free(kept->logs);
	free(kept->waiting);
	free(kept->ordinary);
	free(kept->pauses);
	free(kept->finished.bytes);
	*kept = (struct kept){ 0 };
}

struct histogram *kept_durations(struct kept *kept, uint32_t path)
{
	while (kept->duration_count <= path)
		must_append(&kept->durations, &kept->duration_count, sizeof(void *));
	if (!kept->durations[path])
		kept->durations[path] = must_have(calloc(1, sizeof(struct histogram)));
	return kept->durations[path];
}

static int compare_pauses(const void *left, const void *right)
{
	const struct kept_pause *a = left, *b = right;

	return (a->duration_ns < b->duration_ns) - (a->duration_ns > b->duration_ns);
}

void kept_add_pauses(struct kept *kept, const struct run *run)
{
	if (!run->pause_count)
		return;
	kept->pause_count += run->pause_count;
	kept->paused_ns += run->paused_ns;
	for (size_t i = 0; i < MIN(run->pause_count, KEPT_PAUSES); i++) {
		const struct pause *pause = &run->longest_pauses[i];

		*(struct kept_pause *)must_append(&kept->pauses, &kept->listed_pauses,
						  sizeof *kept->pauses) =
			(struct kept_pause){ pause->thread->tid,
					     pause->function ? pause->function->index + 1 : 0,
					     pause->begin_ns, pause->duration_ns };
	}
	qsort(kept->pauses, kept->listed_pauses, sizeof *kept->pauses, compare_pauses);
	kept->listed_pauses = MIN(kept->listed_pauses, KEPT_PAUSES);
}

static void transfer_values(struct transfer *transfer, struct histogram *histogram)
{
	for (uint64_t i = 0, count = transfer_count(transfer, histogram->count, 1); i < count;
	     i++) {
		struct histogram_bin bin = { 0 };

		histogram_bin(histogram, i, &bin);
		FIELD(transfer, bin.value);
		if (!transfer->out)
			histogram_add(histogram, MIN(bin.value, MAX_NS));
	}
}

static void transfer_histogram(struct transfer *transfer, struct histogram *histogram)
{
	if (!transfer_number(transfer, histogram->bucket_count != 0)) {
		transfer_values(transfer, histogram);
		return;
	}

	uint64_t min = transfer_number(transfer, histogram->min);
	uint64_t max = transfer_number(transfer, histogram->max);

	transfer->is_damaged |= min > max || max > MAX_NS;
	if (transfer->is_damaged)
		return;
	histogram_cover(histogram, min, max);
	histogram->count = 0;
	for (uint32_t i = 0; i < histogram->bucket_count; i++)
		histogram->count += FIELD(transfer, histogram->cells[i]);
	transfer->is_damaged |= !histogram->count || histogram->count > MAX_CALLS;
}

static void transfer_durations(struct transfer *transfer, struct kept *kept, uint32_t path_count)
{
	uint64_t count = transfer_count(transfer, MIN(kept->duration_count, path_count), 1);

	transfer->is_damaged |= count > path_count;
	for (uint32_t path = 0; path < count && !transfer->is_damaged; path++)
		if (transfer_number(transfer, transfer->out && kept->durations[path]))
			transfer_histogram(transfer, kept_durations(kept, path));
}

static void transfer_logs(struct transfer *transfer, struct kept *kept, uint32_t path_count)
{
	for (uint64_t i = 0, count = transfer_count(transfer, kept->log_count, 4); i < count; i++) {
		struct call_log *log = ELEMENT(transfer, kept->logs, kept->log_count, i);

		if (!transfer->out)
			*log = call_log_new(0, 0);
		FIELD(transfer, log->stream);
		FIELD(transfer, log->tid);
		FIELD(transfer, log->lag_ns);
		call_log_transfer(transfer, log);
		for (uint32_t at = log->innermost; at != NO_CALL; at = log->calls[at].parent)
			transfer->is_damaged |= log->calls[at].path >= path_count;
	}
}

static void transfer_waiting(struct transfer *transfer, struct kept *kept)
{
	for (uint64_t i = 0, count = transfer_count(transfer, kept->waiting_count, 3); i < count;
	     i++) {
		struct slow_call *call = ELEMENT(transfer, kept->waiting, kept->waiting_count, i);

		FIELD(transfer, call->begin_ns);
		FIELD(transfer, call->end_ns);
		FIELD(transfer, call->total_ns);
		transfer_records(transfer, &call->excerpt);
	}
}

static void transfer_ordinary(struct transfer *transfer, struct kept *kept)
{
	for (uint64_t i = 0, count = transfer_count(transfer, kept->ordinary_count, 6); i < count;
	     i++) {
		struct ordinary_calls *ordinary =
			ELEMENT(transfer, kept->ordinary, kept->ordinary_count, i);

		FIELD(transfer, ordinary->function);
		FIELD(transfer, ordinary->median_ns);
		FIELD(transfer, ordinary->next_count);
		FIELD(transfer, ordinary->renewals);
		transfer_histogram(transfer, &ordinary->durations);
		for (int j = 0; j < ORDINARY_CALLS; j++) {
			FIELD(transfer, ordinary->calls[j].total_ns);
			transfer_records(transfer, &ordinary->calls[j].excerpt);
		}
	}
}

static void transfer_pauses(struct transfer *transfer, struct kept *kept)
{
	FIELD(transfer, kept->pause_count);
	FIELD(transfer, kept->paused_ns);
	for (uint64_t i = 0, count = transfer_count(transfer, kept->listed_pauses, 4); i < count;
	     i++) {
		struct kept_pause *pause = ELEMENT(transfer, kept->pauses, kept->listed_pauses, i);

		FIELD(transfer, pause->tid);
		FIELD(transfer, pause->function);
		FIELD(transfer, pause->begin_ns);
		FIELD(transfer, pause->duration_ns);
		transfer->is_damaged |= !pause->duration_ns;
	}
	transfer->is_damaged |= kept->listed_pauses != MIN(kept->pause_count, KEPT_PAUSES);
}

void kept_transfer(struct transfer *transfer, struct kept *kept, uint32_t path_count)
{
	/* A plain summary ends here. */
	if (transfer->out ? !kept->next_serial : transfer->at == transfer->end)
		return;
	FIELD(transfer, kept->next_serial);
	FIELD(transfer, kept->origin_ns);
	FIELD(transfer, kept->dropped_calls);
	FIELD(transfer, kept->longest_dropped_ns);
	transfer_durations(transfer, kept, path_count);
	transfer_logs(transfer, kept, path_count);
	transfer_waiting(transfer, kept);
	transfer_ordinary(transfer, kept);
	transfer_pauses(transfer, kept);
	transfer_records(transfer, &kept->finished);
}
