/* What the processor, the kernel and the user's rights allow. */
#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/rseq.h>
#include <unistd.h>

#include "cli/doctor/doctor.h"
#include "cli/record/counters.h"
#include "runtime/sys/clock.h"
#include "runtime/sys/machine.h"

#define SYSTEM_DAEMON_SOCKET "/var/run/lttng/client-lttng-sessiond"

bool check_clock(struct examination *exam)
{
	const char *effect = "so probes read CLOCK_MONOTONIC, which costs more";
	struct trace_status status;

	clock_calibrate(&status);
	if (status.clock_source == CLOCK_SOURCE_TSC)
		return exam_pass(exam, "the cycle counter, at %.0f MHz",
				 (double)status.clock.ticks_per_second / 1e6);
	if (!machine_cycles_are_steady())
		return exam_fail(exam,
				 "in a virtual machine, pass the invariant TSC through (QEMU: -cpu "
				 "host,+invtsc); --summary reads no clock",
				 "the processor promises no steady cycle counter, %s", effect);
	return exam_fail(exam,
			 "mount /sys, and see what 'dmesg | grep -i tsc' says; --summary reads no "
			 "clock",
			 "the kernel does not list the cycle counter as a clock source, %s",
			 effect);
}

bool check_restartable_sequences(struct examination *exam)
{
	if (__rseq_size)
		return exam_pass(exam, "probes need no system call");
	return exam_fail(exam,
			 "take glibc.pthread.rseq=0 out of GLIBC_TUNABLES, and allow rseq in any "
			 "seccomp profile; it takes Linux 4.18",
			 "without restartable sequences every probe makes system calls");
}

bool check_counters(struct examination *exam)
{
	struct counter counter = counter_open(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS);

	if (counter.trouble)
		return exam_fail(exam,
				 "compile with -fplugin-arg-ctrace-instructions, which needs none",
				 "'ctrace stat' gets no hardware counter: %s",
				 counter.trouble == ENOENT ? "this machine shows none"
							   : strerror(counter.trouble));
	close(counter.descriptor);
	return exam_pass(exam, "'ctrace stat' gets the hardware's counts");
}

bool check_tracing_group(struct examination *exam)
{
	if (access(SYSTEM_DAEMON_SOCKET, R_OK | W_OK) == 0)
		return exam_pass(exam, "you may use the machine's LTTng daemon");
	if (errno != EACCES)
		return exam_pass(exam,
				 "no LTTng daemon serves the machine; 'lttng create' starts one");
	return exam_fail(
		exam, "sudo usermod -aG tracing \"$USER\", and log in again",
		"the machine's LTTng daemon is closed to you, so your sessions cannot have "
		"kernel events or other users' programs");
}
