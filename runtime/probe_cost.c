#include "runtime/probe_cost.h"

#include "runtime/clock.h"
#include "runtime/contexts.h"
#include "runtime/exclusive.h"
#include "runtime/guest.h"
#include "runtime/hooks.h"
#include "runtime/kernel.h"
#include "runtime/packet.h"
#include "runtime/sample.h"
#include "runtime/threads.h"

enum {
	ROUNDS = 9,
	CALLS = 128,
	PACKET_BYTES = 8 << 10,
	SUMMARY_ROOM = 16,
	THOUSANDTHS = 1000
};

struct ctrace_hooks sample_hooks;
struct ctrace_body sample_body;
static struct ctrace_function sample_function;

static __attribute__((noipa)) uint64_t time_calls(void)
{
	uint64_t start = clock_ticks();

	for (int i = 0; i < CALLS; i++)
		sample();
	return clock_ticks() - start;
}

/* Returns 0 if something other than short entries and exits was written. */
static uint64_t time_inside_calls(const struct trace_packet *packet)
{
	struct TRACE_PACKED call {
		uint16_t entry, site, exit;
	};
	const struct call *calls = (const struct call *)(packet + 1);
	uint64_t ticks = 0;

	if (packet->content_bits / 8 != sizeof *packet + CALLS * sizeof *calls)
		return 0;
	for (int i = 0; i < CALLS; i++)
		ticks += (uint16_t)(calls[i].exit - FORM_EXIT - (calls[i].entry - FORM_ENTRY)) >>
			 TRACE_FORM_BITS;
	return ticks;
}

static uint64_t ranked(uint64_t *values, int rank)
{
	for (int i = 1; i < ROUNDS; i++) {
		for (int at = i; at && values[at - 1] > values[at]; at--) {
			uint64_t lower = values[at];

			values[at] = values[at - 1];
			values[at - 1] = lower;
		}
	}
	return values[rank];
}

static void rewind_packet(struct recorder *recorder)
{
	struct step step;

	contexts_unfold(recorder);
	recorder->position = sizeof(struct trace_packet);
	step_begin_exclusive(&step, recorder, 0);
	step_end_exclusive(&step);
	recorder->stream.last_ticks = clock_ticks();
}

/* The sample's caller has no probes, so its site is told to trust any distance. */
static void make_sites_direct(struct sites *sites)
{
	for (size_t i = 0; i <= sites->mask; i++) {
		for (struct site *site = sites->buckets[i]; site; site = site->next) {
			site->direct_distance = -(uintptr_t)__builtin_frame_address(0) - INT32_MAX;
			site->direct_slack = UINT32_MAX;
		}
	}
}

static void measure(struct recorder *recorder)
{
	uint64_t plain[ROUNDS], total[ROUNDS], inside[ROUNDS];

	for (int i = 0; i < ROUNDS; i++)
		plain[i] = time_calls();
	hooks_install(&sample_hooks);
	time_calls();
	make_sites_direct(&recorder->sites);
	for (int i = 0; i < ROUNDS; i++) {
		rewind_packet(recorder);
		total[i] = time_calls();
		inside[i] = time_inside_calls(recorder->stream.packet);
	}

	/* Summary hooks overlap with the program's own work, so even their best round is dear. */
	int rank = process.settings.summary ? 0 : ROUNDS / 2;
	uint64_t added = ranked(total, rank) - MIN(ranked(plain, rank), ranked(total, rank));

	process.cost_total = MIN(added * THOUSANDTHS / CALLS, UINT32_MAX);
	process.cost_inside = MIN(ranked(inside, rank) * THOUSANDTHS / CALLS, process.cost_total);
	/* An entry's work is done before the sampler sees the callee, and a return's is slight. */
	if (process.settings.summary)
		process.cost_inside = process.cost_total / 8;
	else if (!process.cost_inside)
		process.cost_inside = process.cost_total / 2;
}

/* A stream and a summary in memory alone. */
struct scratch {
	struct context_table contexts;
	union {
		struct trace_packet packet;
		char bytes[PACKET_BYTES];
	};
	struct summary_path paths[SUMMARY_ROOM];
	uint64_t slots[SUMMARY_ROOM];
};

static void lend(struct recorder *recorder, struct scratch *scratch)
{
	scratch->packet = packet_unused(0, PACKET_BYTES);
	recorder->stream =
		(struct stream){ .packet = &scratch->packet, .mapped_bytes = PACKET_BYTES };
	recorder->position = sizeof scratch->packet;
	if (!process.settings.summary)
		return;
	recorder->summary = (struct summary){ .paths = scratch->paths,
					      .slots = scratch->slots,
					      .mask = SUMMARY_ROOM - 1,
					      .file_bytes = sizeof scratch->paths };
	summary_header(&recorder->summary)->path_count = 1;
	recorder->contexts.table = &scratch->contexts;
}

/* The thread starts afresh at its first real probe. */
static void take_back(struct recorder *recorder)
{
	recorder->stream = (struct stream){ 0 };
	recorder->summary = (struct summary){ 0 };
	recorder->contexts = (struct contexts){ 0 };
	recorder->tid = 0;
	recorder->position = 0;
	recorder->byte_limit = 0;
	recorder->missed_calls = false;
}

void probe_cost_measure(void)
{
	static const volatile int never;
	static const struct provider silent = { .wanted = { &never, &never, &never, &never } };
	const struct provider *provider = process.provider;
	struct settings settings = process.settings;
	struct recorder *recorder = threads_claim_recorder();
	struct scratch *scratch = recorder ? kernel_allocate(sizeof *scratch) : NULL;

	if (!scratch)
		return;
	/* The hooks are the real ones, but no session may see the sample, and no filter hide it. */
	process.provider = provider ? &silent : NULL;
	process.settings.inside.bytes = process.settings.not_inside.bytes = 0;
	sample_body.function =
		(ctrace_offset)((char *)&sample_function - (char *)&sample_body.function);
	current_recorder = recorder;
	lend(recorder, scratch);
	measure(recorder);
	take_back(recorder);
	kernel_free(scratch, sizeof *scratch);
	process.provider = provider;
	process.settings = settings;
}

static void send_nothing(void *unused)
{
	(void)unused;
}

/* Nearly all of it is three system calls and the vector registers. */
void probe_cost_measure_events(void)
{
	enum {
		NS_PER_SECOND = 1000000000
	};
	uint64_t ticks[ROUNDS];

	for (int i = 0; i < ROUNDS; i++) {
		uint64_t start = clock_ticks();
		uint64_t mask = signals_block();

		kernel_call(SYS_gettid);
		guest_call_libc(send_nothing, NULL);
		signals_restore(mask);
		ticks[i] = clock_ticks() - start;
	}
	process.event_cost_ns =
		ranked(ticks, ROUNDS / 2) * NS_PER_SECOND / collection_ticks_per_second();
}
