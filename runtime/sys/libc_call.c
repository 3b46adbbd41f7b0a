#include "runtime/sys/libc_call.h"

#include <errno.h>

#include "runtime/machine/machine.h"

void libc_call(void (*run)(void *), void *argument)
{
	int saved_errno = errno;

	machine_run_keeping_vectors(argument, run);
	errno = saved_errno;
}
