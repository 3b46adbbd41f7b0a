"""`record -p`: attaching to a process that was started with nothing set."""
import json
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
USED_KEYS = """
    #include <pthread.h>
    static void *look(void *unused)
    {
        pthread_key_t keys[6];

        for (int i = 0; i < 6; i++)
            pthread_key_create(&keys[i], NULL), pthread_setspecific(keys[i], (void *)8);
        for (int i = 0; i < 6; i++)
            pthread_key_delete(keys[i]);
        return serve(), unused;
    }
    static void *tick(void *unused) { for (;; usleep(1000)) parse(0); }
    int main(void)
    {
        pthread_t thread;

        pthread_create(&thread, NULL, tick, NULL), look(NULL);
    }
"""
DEEP = """
    TRACED static void descend(int depth) { depth ? descend(depth - 1) : serve(); sum++; }
    int main(void) { descend(1000); }
"""
WITHOUT_FIRST_THREAD = """
    #include <pthread.h>
    static void *run(void *unused) { return usleep(50000), serve(), unused; }
    int main(void) { pthread_t other; pthread_create(&other, NULL, run, NULL), pthread_exit(0); }
"""
SECOND_LIBC = """
    #include <dlfcn.h>
    void *dlmopen(long, const char *, int);
    int main(void) { void *c = dlmopen(-1, "libc.so.6", RTLD_NOW); serve(), dlclose(c), handle(0); }
"""
DAEMON = "int main(void) { serve(); clearerr(stdin); if (fork() == 0) usleep(300000), handle(0); }"
REPLACED = 'int main(void) { serve(); execlp("sleep", "sleep", "60", NULL); }'
AGAIN = r"""
    #include <poll.h>
    int main(void)
    {
        if (puts("ready") < 0 || !freopen("/dev/null", "w", stdout))
            return 1;
        while (!poll(&(struct pollfd){ 0, POLLIN }, 1, 0))
            for (int i = 0; i < 10; i++)
                once();
    }
"""
HOST = r"""
    #include <dlfcn.h>
    #include <stdio.h>
    int main(void)
    {
        for (char line[32];;) {
            void *library = dlopen("./twice.so", RTLD_NOW);

            if (puts("ready") < 0 || fflush(stdout) || !fgets(line, 32, stdin))
                return 0;
            ((long (*)(long))dlsym(library, "twice"))(1), dlclose(library);
        }
    }
"""


def status_of(pid, name):
    return int(re.search(rf"{name}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


class Attach(LttngCase):
    def setUp(self):
        super().setUp()
        self.compile(SERVICE, "-O2")

    def attach(self, pids, *options, env=None, launcher=()):
        recorder = self.start(*launcher, CTRACE, "record", "-p", pids, *options, env=env)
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

    def start_with_main(self, source):
        self.compile("#include <unistd.h>\n" + SERVICE.replace("int main", "int unused") + source)
        return self.start_service()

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

    def test_no_call_is_lost_while_a_slow_recorder_waits_for_the_first(self):
        service = self.start_service()
        slowly = ["strace", "-D", "-o/dev/null", "-e", "inject=pwrite64:delay_exit=100ms"]
        recorder = self.attach(service.process.pid, launcher=slowly)
        time.sleep(0.15)
        service.serve(7)
        self.detach(recorder)
        self.assertEqual(calls_of(self.report()), served(7))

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

    def test_callers_at_any_depth(self):
        self.check_window(self.start_with_main(DEEP), 3, "--inside=main")

    def test_a_call_that_was_waiting_has_its_time(self):
        service = self.start_service()
        for mode in [], ["--keep-slow=serve:10ms"]:
            recorder = self.attach(service.process.pid, *mode)
            time.sleep(0.3)
            service.serve(1)
            self.detach(recorder)
            self.assertGreater(self.stacks()["main;serve"], 0.29e9)
            call, = json.loads(self.ctrace("slowest", "--format=json", "serve").stdout)["slowest"]
            self.assertGreater(call["total_ns"], 0.29e9)

    def test_a_process_that_has_deleted_pthread_keys(self):
        service = self.start_with_main(USED_KEYS)
        recorder = self.attach(service.process.pid)
        time.sleep(0.1)
        service.serve(3)
        self.detach(recorder)
        self.assertEqual(calls_of(self.report())["handle"], 3)

    def test_a_second_c_library_that_goes_away(self):
        service = self.start_with_main(SECOND_LIBC)
        recorder = self.attach(service.process.pid)
        service.finish()
        recorder.communicate(timeout=60)
        self.assertEqual(sum(calls_of(self.report()).values()), 3)
        self.assertEqual(service.process.returncode, 0)

    def test_a_process_whose_first_thread_has_ended(self):
        self.check_window(self.start_with_main(WITHOUT_FIRST_THREAD), 3)

    def test_a_child_that_outlives_the_process(self):
        service = self.start_with_main(DAEMON)
        recorder = self.attach(service.process.pid)
        service.serve(1)
        service.finish()
        recorder.communicate(timeout=60)
        self.assertEqual(calls_of(self.report()), served(2))

    def test_a_process_that_unloads_all_its_probes(self):
        self.compile(TWICE, "-shared", "-fPIC", output="twice.so")
        self.compile(HOST, probes=False)
        service = self.start_service()
        recorder = self.attach(service.process.pid)
        service.serve(1)
        wait_until(lambda: not self.report()["complete"], "the loss")
        service.finish()
        self.assertIn("unloaded all its code", recorder.communicate(timeout=60)[1])

    def test_a_process_that_executes_another_program(self):
        for is_early in False, True:
            with self.subTest("before record has read its answer" if is_early else "after"):
                service = self.start_with_main(REPLACED)
                name = Path(f"/proc/{service.process.pid}/comm")
                recorder = self.attach(service.process.pid)
                if is_early:
                    time.sleep(0.1)
                    recorder.send_signal(signal.SIGSTOP)
                service.serve(2)
                time.sleep(0 if is_early else 0.5)
                service.process.stdin.close()
                wait_until(lambda name=name: name.read_text() == "sleep\n", "the new program")
                recorder.send_signal(signal.SIGCONT)
                self.assertIn("executed another program", recorder.communicate(timeout=20)[1])
                report = self.report()
                self.assertEqual((calls_of(report), report["complete"]), (served(2), False))

    def test_two_at_once(self):
        pid = self.start_service().process.pid
        recorders = [self.start(CTRACE, "record", "-p", pid, "-o", name, "--duration=1s")
                     for name in "ab"]
        self.assertEqual({recorder.wait(60) for recorder in recorders}, {0, 125})

    def test_several_processes(self):
        services = [self.start_service() for _ in range(2)]
        recorder = self.attach(",".join(str(service.process.pid) for service in services))
        for service in services:
            service.serve(4)
            service.finish()
        recorder.communicate(timeout=60)
        self.assertEqual(sum(calls_of(self.report()).values()), 24)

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
        warning, = self.report()["warnings"]
        self.assertIn("entered no function", warning)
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

    def test_programs_with_awkward_control_flow(self):
        for name in "fibers_by_hand", "fibers_thousands", "longjmp_frames", "tail_calls":
            source, = ROOT.glob(f"tests/cases/*/{name}/main.c")
            self.compile(f'#define main once\n#include "{source}"\n#undef main\n{AGAIN}', "-O2")
            service = Service(self.start("./prog"))
            for _ in range(ROUNDS):
                self.record("-p", service.process.pid, "--duration=5ms")
                self.assertTrue(self.report()["complete"], name)
            self.assertEqual(service.finish(), (0, ""), name)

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
