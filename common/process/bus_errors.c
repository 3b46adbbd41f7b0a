#include "common/process/bus_errors.h"

#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

static volatile sig_atomic_t has_struck;

static void replace_page(int number, siginfo_t *info, void *context)
{
	size_t bytes = getpagesize();
	void *page = (void *)((uintptr_t)info->si_addr & -bytes);
	void *copy = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	(void)number, (void)context;
	process_vm_readv(getpid(), &(struct iovec){ copy, bytes }, 1,
			 &(struct iovec){ page, bytes }, 1, 0);
	if (mremap(copy, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, page) == MAP_FAILED)
		_exit(1);
	has_struck = true;
}

void bus_errors_survive(void)
{
	sigset_t only;

	sigaction(SIGBUS,
		  &(struct sigaction){ .sa_sigaction = replace_page, .sa_flags = SA_SIGINFO },
		  NULL);
	sigemptyset(&only);
	sigaddset(&only, SIGBUS);
	sigprocmask(SIG_UNBLOCK, &only, NULL);
}

bool bus_errors_have_struck(void)
{
	return has_struck;
}
