"""An LTTng daemon that records nothing leaves a program alone, and a session crashes none."""
import os
import signal
from pathlib import Path

from harness import calls_of
from lttng_harness import LttngCase, side_by_side
from service_harness import SERVICE, served

load_tests = side_by_side

CONFINED = r"""
    #define _GNU_SOURCE
    #include <linux/filter.h>
    #include <linux/seccomp.h>
    #include <sched.h>
    #include <string.h>
    #include <sys/prctl.h>
    #include <sys/resource.h>
    #include <sys/syscall.h>
    #include <sys/wait.h>
    #include <unistd.h>
    __attribute__((noipa)) void step(void) {}
    static int allow_only_exit(void)
    {
        struct sock_filter rules[] = {
            BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
            BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        };
        return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
               prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ 4, rules });
    }
    int main(int argc, char **argv)
    {
        int status = 0;
        if (strstr(argv[1], "chroot") && (chroot("jail") || chdir("/")))
            return 1;
        if (strstr(argv[1], "descriptors") && setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 0 }))
            return 1;
        if (strstr(argv[1], "seccomp") && allow_only_exit())
            return 1;
        if (strstr(argv[1], "unshare") && unshare(CLONE_NEWUSER))
            return 1;
        if (strstr(argv[1], "fork") && fork())
            wait(&status);
        step();
        return status != 0;
    }
"""


class Daemon(LttngCase):
    def setUp(self):
        super().setUp()
        (self.dir / "jail").mkdir()
        self.compile(SERVICE)
        self.compile(CONFINED, name="confined.c", output="confined")
        if self.intrusions():
            self.assertTrue(Path("/var/run/lttng/lttng-sessiond.pid").exists())
            self.skipTest("the machine's own daemon has a session")
        self.daemon = self.start_daemon()

    def intrusions(self, **env):
        """The threads, libraries and descriptors that a running program would not have plain."""
        process = Path(f"/proc/{self.start_service(env=env).process.pid}")
        files = {line.split()[-1] for line in (process / "maps").read_text().splitlines()}
        return ([Path(path).name for path in files if Path(path).name.startswith(
                    ("libctrace", "liblttng"))] +
                os.listdir(process / "task")[1:] + os.listdir(process / "fd")[3:])

    def confine(self, *ways):
        for way in ways:
            prefix = self.namespace("--mount") if "chroot" in way else []
            self.assertEqual(self.execute(*prefix, "./confined", way, timeout=30).stderr, "")

    def test_a_daemon_that_never_had_a_session(self):
        self.assertEqual(self.intrusions(), [])
        self.confine("descriptors", "seccomp", "chroot", "unshare")

    def test_sessions_that_are_not_started_stopped_or_gone(self):
        self.session(start=False)
        self.assertEqual(self.intrusions(), [])
        self.lttng("start")
        self.assertIn("libctrace-lttng.so.1", self.intrusions())
        self.assertEqual(self.intrusions(CTRACE_LTTNG="0"), [])
        for command in "stop", "destroy":
            self.lttng(command)
            self.assertEqual(self.intrusions(), [])
        self.confine("descriptors", "seccomp", "chroot", "unshare")

    def test_a_session_that_tracks_other_processes(self):
        self.session()
        self.lttng("track", "--userspace", "--vpid=1")
        self.assertEqual(self.intrusions(), [])

    def test_a_recording_to_files_gets_no_thread(self):
        self.assertEqual(sorted(self.intrusions(CTRACE_OUTPUT="trace")),
                         ["libctrace-lttng-query.so.1", "libctrace.so.1"])

    def test_a_daemon_that_is_frozen_or_dead_is_not_waited_for(self):
        self.session()
        self.lttng("destroy")
        for signal_number in signal.SIGSTOP, signal.SIGKILL:
            os.killpg(self.daemon.pid, signal_number)
            os.waitid(os.P_PID, self.daemon.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
            calls = self.execute("strace", "-e", "trace=ppoll,clone,clone3", "./confined", "none")
            self.assertEqual(calls.stderr, "+++ exited with 0 +++\n")

    def test_many_libraries_ask_once(self):
        self.session()
        self.lttng("destroy")
        for name in "abc":
            self.compile(f"void {name}(void) {{}}", "-shared", "-fPIC", output=f"lib{name}.so")
        self.compile("int main(void) { return 0; }", "-Wl,--no-as-needed", "./liba.so",
                     "./libb.so", "./libc.so", output="several")
        calls = self.execute("strace", "-e", "trace=connect", "./several").stderr
        self.assertEqual(calls.count(f"{self.dir}/.lttng"), 2)

    def test_programs_that_start_at_once_all_find_the_session(self):
        self.session(channel=["--subbuf-size=256K"])
        self.execute("sh", "-c", "for i in $(seq 24); do echo 2 | ./prog & done; wait")
        self.lttng("destroy")
        self.assertEqual(calls_of(self.report("s")),
                         {name: 24 * calls for name, calls in served(2, whole=True).items()})

    def test_a_session_crashes_no_confined_program(self):
        self.session()
        self.confine("descriptors", "descriptors fork", "chroot", "chroot fork")
        self.lttng("destroy")
        self.assertGreaterEqual(calls_of(self.report("s"))["step"], 4)
