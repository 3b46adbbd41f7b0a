"""Command prefixes that put a program on a machine unlike this one."""
import subprocess

WITHOUT_RSEQ = ["env", "GLIBC_TUNABLES=glibc.pthread.rseq=0"]
CLOCK_SOURCES = "/sys/devices/system/clocksource/clocksource0/available_clocksource"

FORBIDDER = """
    #include <errno.h>
    #include <linux/filter.h>
    #include <linux/seccomp.h>
    #include <sys/prctl.h>
    #include <sys/syscall.h>
    #include <unistd.h>
    int main(int argc, char **argv)
    {
        struct sock_filter rules[] = {
            BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
            BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, CALL, 0, 1),
            BPF_STMT(BPF_RET | BPF_K, ACTION),
            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        };
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ 4, rules });
        execv(argv[1], argv + 1);
    }
"""


def after_mounting(test, mount):
    """Runs in a mount namespace of its own. Skips the test where that is not allowed."""
    prefix = ["unshare", "--map-root-user", "--mount", "sh", "-c", f'{mount} && exec "$@"', "sh"]
    trial = subprocess.run([*prefix, "true"], capture_output=True, text=True, check=False)
    if trial.returncode:
        test.skipTest(f"no mount namespace: {trial.stderr.strip()}")
    return prefix


def without_cycle_counter(test):
    return after_mounting(test, f"mount --bind /dev/null {CLOCK_SOURCES}")


def without_system_call(test, name, error="EPERM"):
    """If `error` is None, the call kills."""
    action = f"SECCOMP_RET_ERRNO|{error}" if error else "SECCOMP_RET_KILL_PROCESS"
    test.compile(FORBIDDER, f"-DCALL=SYS_{name}", f"-DACTION={action}", name="forbid.c",
                 output="forbid", probes=False)
    return [test.dir / "forbid"]


def without_perf_events(test):
    """As in a container."""
    return without_system_call(test, "perf_event_open")


def needs_perf_events(test):
    trial = test.record("--cpu", "-o", "trial", "true", status=None)
    if "--cpu cannot watch" in trial.stderr:
        test.skipTest(trial.stderr)
