#include "helpers/sampler/cpu_timer.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "helpers/sampler/code_map.h"
#include "runtime/machine/machine.h"
#include "runtime/sys/perf_access.h"

enum {
	MAX_TIMERS = 64, /* their rings are locked memory, of which a user has little */
	RING_BYTES = 16 << 10,
	STACK_WORDS = UINT8_MAX,
	MAP_AGE_NS = 100000000, /* at which an unknown address may cause a new reading */
};

struct cpu_timer {
	int fd;
	uint32_t tid;
	uint64_t period_ns;
	struct perf_event_mmap_page *page;
	int segment;
	struct code_map map;
	uint64_t map_ns;
};

/* The words of the kernel's record. The last says how many bytes of the stack it could copy. */
enum {
	WORD_HEADER,
	WORD_ADDRESS,
	WORD_STACK_SIZE,
	WORD_STACK,
	WORD_COPIED_SIZE = WORD_STACK + STACK_WORDS,
};

static uint32_t timer_count;

static int open_event(uint32_t tid, uint32_t period_ns)
{
	return perf_open(
		(struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
					  .config = PERF_COUNT_SW_CPU_CLOCK,
					  .sample_period = period_ns,
					  .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_STACK_USER,
					  .sample_stack_user = STACK_WORDS * sizeof(uint64_t) },
		(int)tid, -1);
}

/* The kernel makes a ring of whole pages. */
static size_t ring_bytes(void)
{
	return MAX(machine_page_bytes(), RING_BYTES);
}

static size_t mapped_bytes(void)
{
	return machine_page_bytes() + ring_bytes();
}

struct cpu_timer *cpu_timer_open(uint32_t tid, int segment, uint32_t period_ns)
{
	struct cpu_timer *timer;

	if (timer_count == MAX_TIMERS || !(timer = malloc(sizeof *timer)))
		return NULL;
	timer_count++;
	*timer = (struct cpu_timer){ open_event(tid, period_ns), tid, period_ns, MAP_FAILED,
				     .segment = segment };
	if (timer->fd >= 0 && code_map_read(&timer->map, tid, segment) == SEGMENT_MAPPED)
		timer->page = mmap(NULL, mapped_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED,
				   timer->fd, 0);
	if (timer->page != MAP_FAILED)
		return timer;
	cpu_timer_close(timer);
	return NULL;
}

void cpu_timer_close(struct cpu_timer *timer)
{
	if (!timer)
		return;
	if (timer->page != MAP_FAILED)
		munmap(timer->page, mapped_bytes());
	if (timer->fd >= 0)
		close(timer->fd);
	free(timer->map.mappings);
	free(timer);
	timer_count--;
}

/* Of the oldest record, which may wrap around the ring's end. */
static uint64_t word_at(const struct cpu_timer *timer, uint32_t index)
{
	const uint64_t *words = (const void *)((const char *)timer->page + machine_page_bytes());

	return words[(timer->page->data_tail / sizeof *words + index) %
		     (ring_bytes() / sizeof *words)];
}

/* Only addresses of code leave the stack's copy, since other processes can read the block. */
static void take_sample(struct cpu_timer *timer, struct timer_sample *sample)
{
	uint32_t words = word_at(timer, WORD_STACK_SIZE)
				 ? word_at(timer, WORD_COPIED_SIZE) / sizeof(uint64_t)
				 : 0;
	uint32_t count = 0, index = 0;

	for (; index < MIN(words, STACK_WORDS) && count < MAX_STACKED_ADDRESSES; index++) {
		uint64_t word = word_at(timer, WORD_STACK + index);

		if (!code_map_has(&timer->map, word))
			continue;
		sample->stacked[count] = word;
		sample->indexes[count++] = index;
	}
	sample->address = word_at(timer, WORD_ADDRESS);
	sample->stacked_count = count;
	sample->words_seen = index;
}

/* The process may have loaded a library. One that has lost the buffers gets no more addresses. */
static void update_map(struct cpu_timer *timer, uint64_t address, uint64_t now_ns)
{
	if (code_map_has(&timer->map, address) || now_ns - timer->map_ns < MAP_AGE_NS)
		return;
	timer->map_ns = now_ns;
	if (code_map_read(&timer->map, timer->tid, timer->segment) != SEGMENT_MAPPED)
		timer->map.count = 0;
}

static uint64_t ring_head(const struct cpu_timer *timer)
{
	return __atomic_load_n(&timer->page->data_head, __ATOMIC_ACQUIRE);
}

void cpu_timer_drop_samples(struct cpu_timer *timer)
{
	__atomic_store_n(&timer->page->data_tail, ring_head(timer), __ATOMIC_RELEASE);
}

void cpu_timer_hand_over(struct cpu_timer *timer, struct counter_block *block, uint64_t now_ns)
{
	uint64_t head = ring_head(timer);
	uint32_t count = 0;

	while (timer->page->data_tail < head && count < MAX_TIMER_SAMPLES) {
		union {
			uint64_t word;
			struct perf_event_header fields;
		} record = { word_at(timer, WORD_HEADER) };

		if (record.fields.type == PERF_RECORD_SAMPLE) {
			update_map(timer, word_at(timer, WORD_ADDRESS), now_ns);
			take_sample(timer, &block->timer_samples[count++]);
		}
		__atomic_store_n(&timer->page->data_tail,
				 timer->page->data_tail + record.fields.size, __ATOMIC_RELEASE);
	}
	__atomic_store_n(&timer->page->data_tail, head, __ATOMIC_RELEASE);
	block->timer_sample_count = count;
	block->timer_period_ns = timer->period_ns;
}

void cpu_timer_set_period(struct cpu_timer *timer, uint32_t period_ns)
{
	uint64_t wanted_ns = period_ns;

	if (MAX(wanted_ns, timer->period_ns) > MIN(wanted_ns, timer->period_ns) * 5 / 4 &&
	    ioctl(timer->fd, PERF_EVENT_IOC_PERIOD, &wanted_ns) == 0)
		timer->period_ns = wanted_ns;
}
