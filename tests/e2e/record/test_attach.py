"""`record -p`: attaching to a process that was started with nothing set."""
import os
import random
import re
import signal
import time
from pathlib import Path

from api_harness import LIBRARY
from harness import CTRACE, ROOT, arcs_of, calls_of
from lttng_harness import LttngCase
from service_harness import SERVICE, Service, served, wait_until
from surroundings import without_system_call

ROUNDS = int(os.environ.get("CTRACE_TEST_ATTACHMENTS", 25))
TWICE = "unsigned long twice(unsigned long n) { return 2 * n; }"
FAMILY = r"""
    #include <dlfcn.h>
    #include <pthread.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <sys/wait.h>
    #include <unistd.h>
    unsigned long twice(unsigned long);
    void *in_thread(void *unused) { return (void *)twice(0); }
    void in_child(void) { twice(0); }
    void handle(void)
    {
        pthread_t thread;

        pthread_create(&thread, NULL, in_thread, NULL), pthread_join(thread, NULL);
        ((void (*)(void))dlsym(dlopen("./late.so", RTLD_NOW), "late"))();
        if (fork() == 0)
            in_child(), _exit(0);
        wait(NULL);
    }
    int main(void)
    {
        for (char line[32]; puts("ready") >= 0 && !fflush(stdout) && fgets(line, 32, stdin);)
            for (int left = atoi(line); left > 0; left--)
                handle();
    }
"""


def status_of(pid, name):
    return int(re.search(rf"{name}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


class Attach(LttngCase):
    def setUp(self):
        super().setUp()
        self.compile(SERVICE, "-O2")

    def attach(self, pids, *options, env=None):
        recorder = self.start(CTRACE, "record", "-p", pids, *options, env=env)
        lines = iter(recorder.stderr.readline, "")
        self.assertIn("ctrace: attached; press Ctrl-C to stop\n", lines)
        return recorder

    def detach(self, recorder):
        recorder.send_signal(signal.SIGINT)
        closing_line = recorder.communicate(timeout=60)[1]
        self.assertEqual(recorder.returncode, 0, closing_line)
        self.assertNotIn("INCOMPLETE", closing_line)
        return closing_line

    def check_window(self, service, requests, *options):
        service.serve(3)
        recorder = self.attach(service.process.pid, *options)
        service.serve(requests)
        self.detach(recorder)
        service.serve(5)
        report = self.report()
        self.assertEqual((calls_of(report), report["complete"]), (served(requests), True))

    def refusal(self, pid, *options, launcher=()):
        run = self.execute(*launcher, CTRACE, "record", "-p", pid, *options, status=125)
        self.assertFalse((self.dir / "ctrace.data").exists())
        return run.stderr

    def test_just_that_stretch_with_its_callers(self):
        service = self.start_service()
        self.check_window(service, 7)
        self.assertEqual(set(self.stacks()) - {"main", "main;serve"},
                         {f"main;serve;handle{inner}" for inner in ("", ";parse", ";store")})
        self.assertRegex(self.replay(), "request 3\"(.*\n)*.*request 9\"")
        self.execute("babeltrace2", "ctrace.data", "-c", "sink.utils.dummy")
        self.assertEqual(service.finish(), (0, ""))

    def test_again_in_every_mode(self):
        service = self.start_service()
        for mode in (["--every-call"], ["--summary"], [], ["--last=64M"], ["--depth=9"],
                     ["--keep-slow=handle:1ms"], ["--lttng=packed"], []):
            with self.subTest(mode):
                self.check_window(service, 400000, *mode)
        self.assertEqual(service.finish(), (0, ""))

    def test_memory_does_not_grow(self):
        service, sizes = self.start_service(), []
        for _ in range(8):
            self.check_window(service, 400000)
            sizes.append([status_of(service.process.pid, name) for name in ("VmSize", "VmRSS")])
        self.assertEqual(sizes[-1][0], sizes[2][0])
        self.assertLess(sizes[-1][1] - sizes[2][1], 50, sizes)

    def test_threads_libraries_and_children(self):
        self.compile(TWICE, "-shared", "-fPIC", output="twice.so")
        self.compile("void late(void) {}", "-shared", "-fPIC", output="late.so")
        self.compile(FAMILY, "./twice.so")
        service = self.start_service()
        for _ in range(2):
            recorder = self.attach(service.process.pid)
            service.serve(3)
            self.detach(recorder)
            report = self.report()
            self.assertEqual(calls_of(report),
                             {"handle": 3, "in_thread": 3, "in_child": 3, "late": 3, "twice": 6})
            self.assertEqual(arcs_of(report)["handle>in_child"], 3)

    def test_several_processes(self):
        services = [self.start_service() for _ in range(2)]
        recorder = self.attach(",".join(str(service.process.pid) for service in services))
        for service in services:
            service.serve(4)
            service.finish()
        self.assertIn("24 calls", recorder.communicate(timeout=60)[1])

    def test_a_process_that_has_the_runtime(self):
        for flags in LIBRARY, ["-static", *LIBRARY[:1], "-lctrace"]:
            self.compile(SERVICE, "-Wl,--no-as-needed", *flags)
            service = self.start_service()
            self.check_window(service, 2)
            self.check_window(service, 6)

    def test_a_process_whose_recording_is_over(self):
        service = self.start_service(env={"CTRACE_OUTPUT": "first"})
        self.assertIn("already being recorded", self.refusal(service.process.pid))
        os.kill(self.helper("write"), signal.SIGKILL)
        wait_until(lambda: not self.helper("write"), "the writer to end")
        self.check_window(service, 2)

    def test_a_process_that_only_waits(self):
        service = self.start_service()
        run = self.record("-p", service.process.pid, "--duration=100ms")
        self.assertIn("entered no function", run.stderr)
        self.check_window(service, 2)

    def test_pausing(self):
        service = self.start_service()
        recorder = self.attach(service.process.pid, "--paused")
        for requests, command in (1, "resume"), (20, "pause"), (300, "resume"):
            service.serve(requests)
            self.ctrace(command)
        self.detach(recorder)
        self.assertEqual(calls_of(self.report()), served(20))

    def test_another_user_in_other_namespaces(self):
        self.needs_root()
        service = self.start_service("unshare", "--ipc", "--pid", "--mount", "--fork",
                                     "setpriv", "--reuid=nobody")
        pid = Path(f"/proc/{service.process.pid}/task/{service.process.pid}/children").read_text()
        recorder = self.attach(pid)
        service.serve(4)
        self.detach(recorder)
        self.assertEqual(calls_of(self.report()), served(4))

    def test_what_is_refused(self):
        service = self.start_service()
        pid = service.process.pid
        self.assertIn("has no probes", self.refusal(self.start("cat").pid))
        self.assertIn("there is no process", self.refusal(1 << 30))
        self.assertIn("not both", self.refusal(pid, "./prog"))
        self.assertIn("--memory", self.refusal(pid, "--memory"))
        self.assertIn("--lttng=packed", self.refusal(pid, "--lttng=events"))
        recorder = self.attach(pid, "-o", "first")
        for _ in range(2):
            self.assertIn("already being recorded", self.refusal(pid))
            service.serve(1)
        self.detach(recorder)

    def test_a_process_that_may_not_be_debugged(self):
        self.needs_root()
        without_rights = ["setpriv", "--bounding-set=-sys_ptrace"]
        pid = self.start_service("setpriv", "--reuid=nobody").process.pid
        self.assertRegex(self.refusal(pid, launcher=without_rights), "may not debug.*sudo")

    def test_a_process_with_a_seccomp_filter(self):
        service = self.start_service(*without_system_call(self, "reboot"))
        self.assertIn("--trust-seccomp", self.refusal(service.process.pid))
        self.check_window(service, 2, "--trust-seccomp")
        service = self.start_service(*without_system_call(self, "memfd_create"))
        recorder = self.attach(service.process.pid, "--trust-seccomp")
        service.serve(1)
        self.assertIn("a sandbox keeps it", recorder.communicate(timeout=60)[1])
        self.assertEqual((recorder.returncode, service.finish()), (125, (0, "")))

    def start_restless(self):
        self.compile(TWICE, "-shared", "-fPIC", output="twice.so")
        self.compile(ROOT / "tests/programs/restless.c", "-O2")
        return Service(self.start("./prog", "./twice.so"))

    def test_wherever_the_threads_stand(self):
        service = self.start_restless()
        pid, seen = service.process.pid, set()
        for _ in range(ROUNDS):
            self.record("-p", pid, "--duration=50ms", timeout=60)
            report = self.report()
            self.assertTrue(report["complete"], report.get("warnings"))
            seen |= calls_of(report).keys()
        self.assertLessEqual({"allocate", "twice", "on_signal", "live_briefly"}, seen)
        before = status_of(pid, "RssAnon")
        time.sleep(1)
        self.assertLess(status_of(pid, "RssAnon") - before, 100)
        self.assertEqual(service.finish(), (0, ""))

    def test_killing_record_at_any_moment(self):
        service = self.start_restless()
        pid, moments = service.process.pid, random.Random(17)
        for turn in range(ROUNDS):
            recorder = self.start(CTRACE, "record", "-p", pid, "-o", f"killed-{turn}")
            time.sleep(moments.uniform(0, 0.04))
            recorder.kill()
            recorder.communicate()
            wait_until(lambda: not self.helper("write"), "the writer to end")
        self.record("-p", pid, "--duration=200ms")
        self.assertIn("allocate", calls_of(self.report()))
        self.assertEqual(service.finish(), (0, ""))
