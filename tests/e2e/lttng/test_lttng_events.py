"""Plain events: without system calls, beside signals, under filters, and with counted calls."""
import collections
import json
import os
import platform
import re
import signal
import time

from harness import CTRACE, NO_LIBRARY_CALLS, ROOT, arcs_of, calls_of
from lttng_harness import LttngCase, side_by_side
from service_harness import SERVICE, served, wait_until

load_tests = side_by_side

LOSSLESS = ["--subbuf-size=1M", "--num-subbuf=8", "--blocking-timeout=inf"]

# The timer's signals mostly arrive inside an event. With small buffers, many also arrive while
# LTTng-UST has changed the signal mask.
JUMPER = r"""
    #include <setjmp.h>
    #include <signal.h>
    #include <stdio.h>
    #include <sys/time.h>
    #define TRACED __attribute__((noipa))
    static sigjmp_buf top;
    static volatile int alarms, others;
    static char room[1 << 16];

    TRACED void step(void) {}
    TRACED void note(void) { alarms++; }
    TRACED void landed(void) {}
    TRACED void on_other(int number) { others++; }
    HANDLER void on_alarm(int number)
    {
        note();
        if (alarms % 2)
            siglongjmp(top, 1);
    }

    int main(void)
    {
        struct sigaction action = { .sa_handler = on_alarm, .sa_flags = FLAGS };
        sigset_t mask;
        sigaltstack(&(stack_t){ .ss_sp = room, .ss_size = sizeof room }, NULL);
        sigaction(SIGALRM, &action, NULL);
        while (alarms < 1000) {
            int before = alarms;
            if (sigsetjmp(top, 1)) {
                landed();
                continue;
            }
            setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = 30 }, NULL);
            while (alarms == before)
                step();
        }
        sigprocmask(SIG_BLOCK, NULL, &mask);
        return sigismember(&mask, SIGPIPE) || sigismember(&mask, SIGALRM);
    }
"""


class Session(LttngCase):
    def setUp(self):
        super().setUp()
        self.start_daemon()
        self.env["LTTNG_UST_ALLOW_BLOCKING"] = "1"

    def event_names(self, trace):
        text = self.execute("babeltrace2", trace).stdout
        return collections.Counter(re.findall(r" ctrace:(\w+): ", text))


class Sending(Session):
    def test_an_event_takes_no_system_call(self):
        self.compile("""
            #include <pthread.h>
            #include <signal.h>
            static volatile int sum;
            __attribute__((noipa)) void on_term(int number) { sum++; }
            /** @ProfileCaption("#n") */
            __attribute__((noipa)) void step(int n) { while (n--) sum++; }
            int main(void)
            {
                signal(SIGTERM, on_term);
                pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
                for (int i = 0; i < 20000; i++)
                    step(i % 2 * 10000);
            }
        """, "-O2")
        self.session(channel=LOSSLESS)
        self.execute("strace", "-o", "calls", "./prog")
        self.lttng("destroy")
        self.assertEqual(calls_of(self.report("s"))["step"], 20000)
        self.assertLess(len((self.dir / "calls").read_text().splitlines()), 10000)

    def test_a_small_stack_without_a_guard_page_is_not_overrun(self):
        self.compile("""
            #include <pthread.h>
            #include <string.h>
            static char memory[1 << 17] __attribute__((aligned(4096)));
            __attribute__((noipa)) void step(void) {}
            void *work(void *unused)
            {
                char *here = __builtin_frame_address(0);
                volatile char filler[here - (memory + (1 << 16)) - 4000];
                filler[0] = 0;
                for (int i = 0; i < 100; i++)
                    step();
                return unused;
            }
            int main(void)
            {
                pthread_attr_t attributes;
                pthread_t thread;
                memset(memory, 7, 1 << 16);
                pthread_attr_init(&attributes);
                pthread_attr_setstack(&attributes, memory + (1 << 16), 1 << 16);
                pthread_create(&thread, &attributes, work, NULL);
                pthread_join(thread, NULL);
                return memcmp(memory, memory + 1, (1 << 16) - 1) != 0;
            }
        """, "-O2")
        self.session()
        self.execute("./prog")
        self.lttng("destroy")
        self.assertEqual(calls_of(self.report("s"))["step"], 100)

    def check_jumps(self, handler, flags):
        self.compile(JUMPER, "-O2", f"-DHANDLER={handler}", f"-DFLAGS={flags}")
        self.session(channel=["--subbuf-size=64K", "--num-subbuf=256", "--blocking-timeout=inf"])
        self.execute("./prog", env={"CTRACE_OPTIONS": "--every-call"}, timeout=60)
        self.lttng("destroy", timeout=20)
        report = self.report("s")
        calls = calls_of(report)
        self.assertEqual((calls["note"], calls["landed"], report["complete"]), (1000, 500, True))

    def test_a_handler_jumps_out_of_events(self):
        self.check_jumps("TRACED", "0")

    def test_a_handler_on_its_own_stack_jumps_out_of_events(self):
        self.check_jumps("TRACED", "SA_ONSTACK")

    def test_a_handler_without_probes_jumps_out_of_events(self):
        self.check_jumps("__attribute__((no_instrument_function))", "0")

    def test_signals_that_come_close_together_keep_their_order_and_their_stack(self):
        self.compile("""
            #include <signal.h>
            #include <sys/wait.h>
            #include <unistd.h>
            static volatile int last, disorder;
            static char room[1 << 17];
            __attribute__((noipa)) void step(void) {}
            __attribute__((noipa)) void take(int number, siginfo_t *info, void *context)
            {
                disorder |= info->si_value.sival_int != ++last;
            }
            int main(void)
            {
                struct sigaction action = { .sa_sigaction = take,
                                            .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART };
                sigaltstack(&(stack_t){ .ss_sp = room, .ss_size = sizeof room }, NULL);
                sigaction(SIGRTMIN, &action, NULL);
                if (fork() == 0) {
                    for (int i = 1; i <= 2000; i++) {
                        sigqueue(getppid(), SIGRTMIN, (union sigval){ i });
                        if (i % 2 == 0)
                            usleep(20);
                    }
                    _exit(0);
                }
                while (last < 2000)
                    step();
                wait(NULL);
                return disorder;
            }
        """, "-O2")
        self.session(channel=["--subbuf-size=4K", "--num-subbuf=512"])
        self.execute("./prog", env={"CTRACE_OPTIONS": "--every-call"}, timeout=60)

    def test_a_process_ends_with_its_last_thread(self):
        self.compile("""
            #include <pthread.h>
            #include <stdio.h>
            #include <stdlib.h>
            #include <unistd.h>
            void at_end(void) { puts("ended"); }
            void *work(void *first)
            {
                pthread_join((pthread_t)first, NULL);
                usleep(200000);
                puts("worked");
                return NULL;
            }
            int main(void)
            {
                pthread_t thread;
                atexit(at_end);
                pthread_create(&thread, NULL, work, (void *)pthread_self());
                pthread_exit(NULL);
            }
        """)
        self.session()
        self.assertEqual(self.execute("./prog", timeout=20).stdout, "worked\nended\n")
        self.lttng("destroy")
        self.assertEqual(calls_of(self.report("s")), {"main": 1, "work": 1, "at_end": 1})

    def test_a_handler_that_exits_loses_nothing(self):
        self.compile("""
            #include <signal.h>
            #include <stdlib.h>
            #include <unistd.h>
            __attribute__((noipa)) void step(void) {}
            __attribute__((noipa)) void on_alarm(int number) { _exit(0); }
            int main(void)
            {
                signal(SIGALRM, on_alarm);
                ualarm(300, 0);
                for (;;)
                    step();
            }
        """, "-O2")
        self.session(channel=LOSSLESS)
        for _ in range(10):
            self.execute("./prog")
        self.lttng("destroy", timeout=20)
        self.assertEqual(calls_of(self.report("s"))["on_alarm"], 10)

    def test_the_registers_of_avx512_are_kept(self):
        if platform.machine() != "x86_64":
            self.skipTest("the program is written for x86-64")
        self.compile(ROOT / "tests/programs/avx512_registers.c", "-O2")
        if self.execute("./prog", status=None).returncode == 77:
            self.skipTest("needs a processor with AVX-512")
        for arguments in [], ["low registers too"]:
            self.record("--lttng=events", "./prog", *arguments)
            self.assertEqual(calls_of(self.report())["leaf"], 10000)


class Filters(Session):
    def test_one_site_is_kept_at_one_depth_and_dropped_at_others(self):
        self.compile("""
            static volatile int sum;
            __attribute__((noipa)) void dive(int n) { if (n) dive(n - 1); sum++; }
            int main(void) { for (int i = 0; i < 2000; i++) dive(200); }
        """, "-O2")
        self.session(channel=LOSSLESS, rule=["--filter", "depth == 5 || depth == 133"])
        self.execute("./prog")
        self.lttng("destroy")
        self.assertEqual(self.event_names("s")["function_exit"], 4000)
        self.assertEqual(calls_of(self.report("s")), {"dive": 4000})

    def test_a_caption_is_judged_each_time_and_a_new_rule_takes_effect(self):
        self.compile(SERVICE)
        self.session(channel=LOSSLESS, rule=["--filter", 'caption == "*77"'])
        service = self.start_service()
        service.serve(1000)
        self.lttng("enable-event", "--userspace", "--channel=calls", "ctrace:*", "--filter",
                   'function == "parse"')
        time.sleep(0.01)
        service.serve(50)
        service.finish()
        self.lttng("destroy")
        self.assertEqual(calls_of(self.report("s")), {"handle": 10, "parse": 50})


class Counts(Session):
    def setUp(self):
        super().setUp()
        self.env["CTRACE_COUNTING"] = "all"
        self.compile(SERVICE, "-O2", NO_LIBRARY_CALLS)

    def settled(self, trace, save):
        """Saves the trace until it has the counts of the service, which is quiet."""
        def report():
            save()
            found = self.report(trace())
            return "last counts" not in str(found.get("warnings")) and found

        return wait_until(report, "the counts")

    def test_the_first_million_calls_are_events_and_the_rest_counts(self):
        del self.env["CTRACE_COUNTING"]
        self.session(create=["--snapshot"], channel=["--subbuf-size=1M"])
        for options, is_counted in ("", True), ("--every-call", False):
            service = self.start_service(env={"CTRACE_OPTIONS": options})
            for requests, expected in (300000, False), (100000, is_counted):
                self.lttng("clear")
                service.serve(requests)
                self.lttng("snapshot", "record", f"--name=n{is_counted}{requests}")
                trace, = (self.dir / "s").glob(f"n{is_counted}{requests}*")
                self.assertEqual("count" in self.event_names(trace), expected)
            service.finish()

    def test_a_whole_run_is_exact_also_in_two_channels(self):
        self.session(channel=LOSSLESS, start=False)
        self.lttng("enable-channel", "--userspace", "again", *LOSSLESS)
        self.lttng("enable-event", "--userspace", "--channel=again", "ctrace:count*,ctrace:sample")
        self.lttng("start")
        self.session("plain", channel=LOSSLESS)
        service = self.start_service()
        service.serve(5000)
        self.assertEqual(service.finish(), (0, ""))
        self.lttng("destroy", "--all")
        for trace in "s", "plain":
            report = self.report(trace)
            self.assertEqual((calls_of(report), report.get("warnings")),
                             (served(5000, whole=True), None))

    def test_rotated_chunks_add_up(self):
        self.session(channel=LOSSLESS)
        service = self.start_service()
        for requests in 3000, 4000:
            service.serve(requests)
            time.sleep(0.3)
            self.lttng("rotate")
        service.serve(5000)
        service.finish()
        self.lttng("destroy")
        chunks = sorted((self.dir / "s" / "archives").iterdir(), key=lambda chunk: chunk.name[-1])
        reports = [self.report(chunk) for chunk in chunks]
        self.assertEqual([arcs_of(report)["handle>parse"] for report in reports],
                         [3000, 4000, 5000])
        self.assertTrue(all(report["complete"] for report in reports))
        self.assertEqual(calls_of(self.report("s")), served(12000, whole=True))
        self.assertLess(self.event_names("s")["function_entry"], 24100)
        self.assertRegex(self.execute("babeltrace2", "s").stdout,
                         r'ctrace:count: .* calls = \d+, function = "parse", file = "\S*main.c".*'
                         r'caller_function = "handle"')

    def test_a_snapshots_counts_begin_and_end_with_its_events(self):
        self.session(create=["--snapshot"], channel=["--subbuf-size=1M", "--buffers-pid"])
        service = self.start_service("taskset", "-c", "0")
        service.serve(100000)
        report = self.settled(lambda: max((self.dir / "s").iterdir(), key=lambda p: p.name[-1]),
                              lambda: self.lttng("snapshot", "record"))
        calls = calls_of(report)
        self.assertTrue(2000 < calls["handle"] < 100000, calls)
        self.assertAlmostEqual(calls["parse"], calls["handle"], delta=1)
        self.assertTrue(report["complete"], report.get("warnings"))
        self.assertNotIn("Filtered", self.ctrace("report", "s").stdout)

    def test_a_late_session_has_its_own_counts_and_a_choosy_one_every_call(self):
        self.session("first", channel=LOSSLESS)
        service = self.start_service()
        sessions = {"late": {}, "filtered": {"rule": ["--filter", 'function == "parse"']},
                    "two": {"events": "ctrace:function_entry,ctrace:function_exit"}}
        for name, options in sessions.items():
            service.serve(1000)
            time.sleep(0.3)
            self.session(name, channel=LOSSLESS, **options)
            service.serve(700)
            time.sleep(0.3)
            self.lttng("destroy", name)
            self.assertEqual(calls_of(self.report(name))["parse"], 700, name)
            self.assertEqual("count" in self.event_names(name), name == "late")
        service.finish()
        self.lttng("destroy", "first")
        self.assertEqual(calls_of(self.report("first")), served(5100, whole=True))

    def test_counts_do_not_outlive_their_session(self):
        self.compile("""
            #include <unistd.h>
            __attribute__((noipa)) void step(void) {}
            __attribute__((noipa)) void later(void) {}
            int main(void)
            {
                while (access("rest", F_OK))
                    for (int i = 0; i < 1000; i++)
                        step();
                while (access("go on", F_OK))
                    usleep(10000);
                later();
            }
        """, "-O2", NO_LIBRARY_CALLS)
        self.session("first")
        program = self.start("./prog")
        time.sleep(0.3)
        self.lttng("destroy", "first")
        self.write("rest", "")
        self.session("second")
        self.write("go on", "")
        self.assertEqual(program.wait(20), 0)
        self.lttng("destroy", "second")
        self.assertEqual(calls_of(self.report("second")), {"later": 1})

    def test_samples_find_where_the_time_goes_in_a_forked_child_too(self):
        self.compile("""
            #include <stdlib.h>
            #include <sys/wait.h>
            #include <unistd.h>
            #define TRACED __attribute__((noipa))
            static volatile int sum;
            TRACED static void heavy(void) { for (int i = 0; i < 3000; i++) sum++; }
            TRACED static void light(void) { sum++; }
            TRACED static void nap(int us) { if (us) usleep(us); sum++; }
            int main(void)
            {
                if (fork())
                    return wait(NULL) < 0;
                for (int i = 0; i < 100000; i++)
                    heavy(), light(), nap(i == 50000 ? 300000 : 0);
                exit(0);
            }
        """, "-O2", NO_LIBRARY_CALLS)
        self.session(channel=LOSSLESS)
        self.execute("./prog")
        self.lttng("destroy")
        report = self.report("s")
        rows = {row["name"]: row for row in report["functions"]}
        self.assertEqual(calls_of(report),
                         {"main": 1, **dict.fromkeys(["heavy", "light", "nap"], 100000)})
        self.assertLess(self.event_names("s")["function_entry"], 100)
        self.assertGreater(rows["heavy"]["self_ns"], 3 * rows["light"]["self_ns"])
        self.assertGreater(rows["nap"]["self_ns"], 280e6)

    def test_counts_that_die_with_their_process_are_missed_by_record_and_report(self):
        self.compile("""
            #include <stdlib.h>
            #include <unistd.h>
            __attribute__((noipa)) void step(void) {}
            int main(void)
            {
                for (int i = 0; i < 1000; i++) {
                    step();
                    if (i == 500)
                        usleep(50000);
                }
                abort();
            }
        """, "-O2", NO_LIBRARY_CALLS)
        line = self.record("--lttng=events", "./prog", status=128 + signal.SIGABRT).stderr
        report = json.loads(self.ctrace("report", "--format=json").stdout)
        is_whole = calls_of(report).get("step") == 1000
        self.assertEqual("INCOMPLETE" not in line, report["complete"])
        self.assertTrue(is_whole or not report["complete"])

    def test_counts_are_sent_before_a_timed_call_of_exec_or_kill(self):
        self.compile("""
            #include <signal.h>
            #include <unistd.h>
            __attribute__((noipa)) void step(void) {}
            int main(int argc, char **argv)
            {
                for (int i = 0; i < 1000; i++)
                    step();
                if (argc == 1)
                    execl(argv[0], argv[0], "again", NULL);
                return kill(getpid(), SIGKILL) + 1;
            }
        """, "-O2")
        self.record("--lttng=events", "--time=execl,kill", "./prog", status=128 + signal.SIGKILL)
        report = self.report()
        self.assertEqual((calls_of(report)["step"], report["complete"]), (2000, True))

    def test_a_quiet_service_that_is_killed_has_sent_all_its_counts(self):
        service = self.start_service(CTRACE, "record", "--lttng=events")
        service.serve(1000)
        time.sleep(0.5)
        os.killpg(service.process.pid, signal.SIGINT)
        service.finish()
        report = self.report()
        self.assertEqual((calls_of(report), report["complete"]), (served(1000, whole=True), True))
