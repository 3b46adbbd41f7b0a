/* misfortune WHAT: makes 1,000 calls in each of two threads, brings WHAT about, and goes on. */
#define _GNU_SOURCE
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define TRACED __attribute__((noipa))

enum {
	FEW = 1000,
	MANY = 300000,
	NOBODY = 65534
};

static pthread_barrier_t turn;

TRACED int step(int n)
{
	return n & 1;
}

TRACED void work(int steps)
{
	int sum = 0;

	errno = EDOM;
	for (int n = 0; n < steps; n++)
		sum += step(n);
	if (sum != steps / 2 || errno != EDOM)
		_exit(1);
}

TRACED void stand_by(void)
{
	pthread_barrier_wait(&turn);
	pthread_barrier_wait(&turn);
}

TRACED void *colleague(void *unused)
{
	work(FEW);
	stand_by();
	work(MANY);
	return unused;
}

TRACED void *latecomer(void *unused)
{
	work(FEW);
	return unused;
}

TRACED int limit(int resource, rlim_t most)
{
	return setrlimit(resource, &(struct rlimit){ most, most });
}

TRACED int kill_recorder(void)
{
	pid_t recorder = getppid();

	kill(recorder, SIGKILL);
	while (getppid() == recorder)
		usleep(1000);
	return 0;
}

#define ALLOW(name)                                                                                \
	BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##name, 0, 1),                                     \
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

/* What this program needs for its threads and its child, with getpid and gettid. */
TRACED int allow_list(void)
{
	struct sock_filter rules[] = { BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
				       ALLOW(write),
				       ALLOW(exit),
				       ALLOW(exit_group),
				       ALLOW(mmap),
				       ALLOW(munmap),
				       ALLOW(madvise),
				       ALLOW(rt_sigprocmask),
				       ALLOW(futex),
				       ALLOW(clone),
				       ALLOW(clone3),
				       ALLOW(rseq),
				       ALLOW(set_robust_list),
				       ALLOW(wait4),
				       ALLOW(getpid),
				       ALLOW(gettid),
				       BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS) };
	struct sock_fprog filter = { sizeof rules / sizeof *rules, rules };

	return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	       syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &filter);
}

TRACED void bring_about(const char *what)
{
	int failed = 0;

	if (!strcmp(what, "_exit"))
		_exit(3);
	else if (!strcmp(what, "abort"))
		abort();
	else if (!strcmp(what, "segfault"))
		failed = *(volatile int *)8;
	else if (!strcmp(what, "kill"))
		raise(SIGKILL);
	else if (!strcmp(what, "kill-record"))
		failed = kill_recorder();
	else if (!strcmp(what, "no-descriptors"))
		failed = limit(RLIMIT_NOFILE, 3);
	else if (!strcmp(what, "no-memory"))
		failed = limit(RLIMIT_AS, 0);
	else if (!strcmp(what, "no-file-size"))
		failed = limit(RLIMIT_FSIZE, 0);
	else if (!strcmp(what, "drop-privileges"))
		failed = setgid(NOBODY) || setuid(NOBODY);
	else if (!strcmp(what, "change-root"))
		failed = mkdir("jail", 0755) || chroot("jail");
	else if (!strcmp(what, "close-descriptors"))
		closefrom(3);
	else if (!strcmp(what, "open-umask"))
		umask(0);
	else if (!strcmp(what, "new-namespaces"))
		failed = unshare(CLONE_NEWIPC | CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWUTS);
	else if (!strcmp(what, "allow-list"))
		failed = allow_list();
	else
		failed = system(what);
	if (failed)
		_exit(2);
}

TRACED int main(int argc, char **argv)
{
	pthread_t thread;
	int status;

	pthread_barrier_init(&turn, NULL, 2);
	pthread_create(&thread, NULL, colleague, NULL);
	work(FEW);
	pthread_barrier_wait(&turn);
	bring_about(argc > 1 ? argv[1] : "true");
	pthread_barrier_wait(&turn);
	work(MANY);
	pthread_join(thread, NULL);
	if (pthread_create(&thread, NULL, latecomer, NULL))
		return 4;
	pthread_join(thread, NULL);
	if (fork() == 0) {
		work(FEW);
		return 0;
	}
	wait(&status);
	return status || write(STDOUT_FILENO, "unharmed\n", 9) < 0;
}
