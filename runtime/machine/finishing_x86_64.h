/* Lets a signal handler finish the code that it has interrupted, before it goes on itself. */
#ifndef CTRACE_FINISHING_X86_64_H
#define CTRACE_FINISHING_X86_64_H

#include <stdbool.h>
#include <stdint.h>

enum {
	MACHINE_FINISHING_BYTES = 64 << 10 /* the most that the frames below that code may take */
};

/* False under a shadow stack. */
bool machine_can_finish(void);

/*
 * While it runs, `*mark` is an address on the stack, above its frames. Afterwards it is NULL. The
 * code may change the signal mask only by blocking all signals, and then putting it back.
 */
void machine_run_finishably(void *argument, void (*run)(void *), uintptr_t **mark);

/*
 * For the handler whose frame that is, with signals masked. Afterwards the handler returns to the
 * end of machine_run_finishably(). The memory is for a copy of the stack, and for a side stack.
 *
 * It does nothing if the signal has interrupted another handler, which is on its way here.
 * `is_handlers_code` says which code such a handler may be running.
 */
void machine_finish(uintptr_t *mark, uintptr_t handler_frame,
		    bool (*is_handlers_code)(uintptr_t address), char *memory, char *memory_end);

#endif
