#include "runtime/lttng/sender.h"

#include "runtime/lttng/app.h"
#include "runtime/sys/kernel.h"

enum {
	MAX_DEBT_TICKS = 256 /* so the correction's noise evens out, but an error does not add up */
};

static struct sender *_Atomic first_sender;

struct sender *senders_first(void)
{
	return first_sender;
}

void senders_forget(void)
{
	first_sender = NULL;
}

void senders_add(struct sender *sender)
{
	if (sender->listed_pid == app.pid)
		return;
	sender->listed_pid = app.pid;
	sender->next = first_sender;
	while (!atomic_compare_exchange_weak(&first_sender, &sender->next, sender))
		continue;
}

struct sender *sender_new(struct event_queue *queue)
{
	struct sender *sender = kernel_allocate(sizeof *sender);

	if (sender)
		sender->queue = queue;
	return sender;
}

uint64_t sender_program_ns(struct sender *sender, uint64_t ticks)
{
	if (sender->spent_ticks + sender->program_ticks > ticks + MAX_DEBT_TICKS)
		sender->spent_ticks = ticks + MAX_DEBT_TICKS - sender->program_ticks;
	if (ticks > sender->spent_ticks + sender->program_ticks)
		sender->program_ticks = ticks - sender->spent_ticks;
	return sender_ns(sender, sender->program_ticks);
}
