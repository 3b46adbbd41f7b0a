/* Checks what the processor, the kernel and the user's permissions allow. */
#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/rseq.h>
#include <unistd.h>

#include "cli/doctor/doctor.h"
#include "cli/record/usage_meter.h"
#include "runtime/machine/machine.h"
#include "runtime/sys/clock.h"

#define SYSTEM_DAEMON_SOCKET "/var/run/lttng/client-lttng-sessiond"

bool check_clock(struct doctor *doctor)
{
	const char *effect = "so probes read CLOCK_MONOTONIC, which costs more";
	struct trace_status status;

	clock_calibrate(&status);
	if (status.clock_source == CLOCK_SOURCE_TSC)
		return doctor_pass(doctor, "the cycle counter, at %.0f MHz",
				   (double)status.clock.ticks_per_second / 1e6);
	if (!machine_cycles_are_steady())
		return doctor_fail(
			doctor,
			"in a virtual machine, pass the invariant TSC through (QEMU: -cpu "
			"host,+invtsc)",
			"the processor's cycle counter is not invariant, %s", effect);
	return doctor_fail(doctor, "mount /sys, and see what 'dmesg | grep -i tsc' says",
			   "the kernel does not list the cycle counter as a clock source, %s",
			   effect);
}

bool check_restartable_sequences(struct doctor *doctor)
{
	if (__rseq_size)
		return doctor_pass(doctor, "probes need no system call");
	return doctor_fail(doctor,
			   "take glibc.pthread.rseq=0 out of GLIBC_TUNABLES, and allow rseq in any "
			   "seccomp profile; it needs Linux 4.18",
			   "without restartable sequences every probe makes system calls");
}

bool check_counters(struct doctor *doctor)
{
	struct counter counter = counter_open(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS);

	if (counter.error)
		return doctor_fail(
			doctor, "compile with -fplugin-arg-ctrace-instructions, which needs none",
			"'ctrace stat' gets no hardware counter: %s",
			counter.error == ENOENT ? "this machine has none"
						: strerror(counter.error));
	close(counter.fd);
	return doctor_pass(doctor, "'ctrace stat' gets the hardware's counts");
}

bool check_tracing_group(struct doctor *doctor)
{
	if (access(SYSTEM_DAEMON_SOCKET, R_OK | W_OK) == 0)
		return doctor_pass(doctor, "you may use the machine's LTTng daemon");
	if (errno != EACCES)
		return doctor_pass(doctor,
				   "no LTTng daemon serves the machine; 'lttng create' starts one");
	return doctor_fail(
		doctor, "sudo usermod -aG tracing \"$USER\", and log in again",
		"you may not use the machine's LTTng daemon, so your sessions cannot have "
		"kernel events or other users' programs");
}
