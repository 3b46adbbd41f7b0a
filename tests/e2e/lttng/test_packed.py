"""The forwarder of packed events: its spool, its rest between sessions, and its clock."""
import json
import os
import re
import signal
import struct
import threading
import time
from pathlib import Path

from harness import CTRACE, ROOT, calls_of
from lttng_harness import BABELTRACE, FILTER, LttngCase, side_by_side
from other_events import (EVENTS_PER_BURST, INTO_RECORDS_SESSION, begin_session, compile_speaker,
                          placed_events)
from service_harness import SERVICE, Service, served, wait_until

load_tests = side_by_side

EVENTS = "ctrace_packed:*"
LOSSLESS = ["--subbuf-size=1M", "--num-subbuf=8", "--blocking-timeout=inf"]

# Runs a command in which shared mappings need offsets as on a machine with pages of 64 KiB.
LARGE_PAGES = """
    #include <errno.h>
    #include <linux/filter.h>
    #include <linux/seccomp.h>
    #include <stddef.h>
    #include <sys/mman.h>
    #include <sys/prctl.h>
    #include <sys/syscall.h>
    #include <unistd.h>
    #define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
    int main(int argc, char **argv)
    {
        struct sock_filter rules[] = {
            LOAD(nr), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mmap, 0, 5),
            LOAD(args[3]), BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, MAP_SHARED, 0, 3),
            LOAD(args[5]), BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, 0xffff, 0, 1),
            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EINVAL),
            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        };
        if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
            prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ 8, rules }))
            return 1;
        execv(argv[1], argv + 1);
        return 1;
    }
"""

# Two processes pass a byte to and fro, which makes many context switches and few calls.
PING_PONG = """
    #include <stdio.h>
    #include <stdlib.h>
    #include <unistd.h>
    int main(void)
    {
        int ping[2], pong[2];
        char line[32];
        if (pipe(ping) || pipe(pong))
            return 1;
        if (fork() == 0) {
            close(ping[1]);
            while (read(ping[0], line, 1) == 1 && write(pong[1], line, 1) == 1)
                continue;
            return 0;
        }
        while (puts("ready") >= 0 && !fflush(stdout) && fgets(line, 32, stdin))
            for (int left = atoi(line); left > 0; left--)
                if (write(ping[1], line, 1) != 1 || read(pong[0], line, 1) != 1)
                    return 1;
    }
"""


def spoil_rate(spool):
    """Makes a recording's measured rate wrong by a thousandth, for the programs that join it."""
    with next(spool.glob("*/.status")).open("r+b") as status:
        rate, epoch_ns = struct.unpack_from("<Qq", status.read(), 16)
        ticks = (time.time_ns() - epoch_ns) * rate // 10**9
        rate += rate // 1000
        status.seek(16)
        status.write(struct.pack("<Qq", rate, time.time_ns() - ticks * 10**9 // rate))


def read_if_there(path):
    try:
        return os.fsdecode(path.read_bytes())
    except OSError:
        return ""


def warnings_of(report):
    return " ".join(report.get("warnings", []))


class OwnSession(LttngCase):
    def setUp(self):
        super().setUp()
        self.compile(SERVICE)
        self.start_daemon()
        (self.dir / "tmp").mkdir()

    def begin(self, name="s", **options):
        self.session(name, events=EVENTS, channel=LOSSLESS, **options)

    def service(self, *launcher, options=""):
        return self.start_service(*launcher, env={
            "CTRACE_LTTNG": "packed", "CTRACE_OPTIONS": options, "TMPDIR": str(self.dir / "tmp")})

    def finish(self, service):
        self.assertEqual(service.finish(), (0, ""))
        self.lttng("destroy", "--all")


class Spool(OwnSession):
    def on_ramfs(self, options):
        """Returns a service whose spool cannot have holes, and how to list that spool."""
        mount = 'mount -t ramfs none "$TMPDIR" && exec "$@"'
        service = self.service(*self.namespace("--mount"), "sh", "-c", mount, "sh", options=options)
        spool = f"/proc/{service.process.pid}/root{self.dir}/tmp"

        def spooled_bytes():
            output = self.execute("du", "--bytes", "--summarize", f"{spool}/", status=None).stdout
            return int(output.split()[0])

        return service, spooled_bytes

    def test_a_service_sends_more_than_max_size_from_ramfs(self):
        self.begin()
        service, spooled_bytes = self.on_ramfs("--every-call --max-size=4M")
        for _ in range(8):
            service.serve(40000)
            wait_until(lambda: spooled_bytes() < 1 << 20, "the spool to be emptied")
        self.finish(service)
        report = self.report("s")
        self.assertEqual((calls_of(report), warnings_of(report)), (served(320000, whole=True), ""))
        self.assertGreater(sum(path.stat().st_size for path in self.dir.glob("s/**/calls_*")),
                           6 << 20)

    def test_context_switches_are_freed_on_ramfs(self):
        self.compile(PING_PONG, "-fplugin-arg-ctrace-no-library-calls")
        self.begin()
        service, spooled_bytes = self.on_ramfs("--cpu")
        for _ in range(20):
            service.serve(1000)
            wait_until(lambda: spooled_bytes() < 300 << 10, "the spool to be emptied")
        self.finish(service)
        report = self.report("s")
        self.assertNotRegex(warnings_of(report), "damaged|lost")
        self.assertGreater(report["functions"][0]["blocked_ns"], 0)
        self.assertGreater(sum(path.stat().st_size for path in self.dir.glob("s/**/calls_*")),
                           300 << 10)


class Listening(OwnSession):
    def spooled_streams(self):
        """How many the writer has ever begun for calls: `streams_created`, less the list's."""
        status, = self.dir.glob("tmp/*/spool/*/.status")
        return int.from_bytes(status.read_bytes()[44:48], "little") - 1

    def await_rest(self, service):
        """Returns once calls make no more streams."""
        def is_off():
            before = self.spooled_streams(), list(self.dir.glob("tmp/*/spool/*/stream-*"))
            service.serve(1)
            time.sleep(0.05)
            return before == (self.spooled_streams(), [])
        wait_until(is_off, "the recording to pause")

    def test_nothing_is_recorded_before_a_session_or_after_it(self):
        service = self.service()
        service.serve(100000)
        self.begin(start=False)
        service.serve(100000)
        time.sleep(0.1)
        self.assertLessEqual(self.spooled_streams(), 0)
        self.lttng("start")
        service.serve(5)
        wait_until(lambda: self.spooled_streams() == 1, "a stream")
        self.lttng("destroy")
        self.await_rest(service)
        self.assertEqual(service.finish(), (0, ""))

    def test_start_waits_for_a_writer_that_is_slow(self):
        service = self.service()
        service.serve(3)
        self.begin(start=False)
        writer = self.stop_helper("write")
        timer = threading.Timer(0.3, os.kill, [writer, signal.SIGCONT])
        timer.start()
        self.lttng("start")
        service.serve(7)
        timer.join()
        self.finish(service)
        report = self.report("s")
        self.assertEqual((calls_of(report), report["complete"]), (served(7), True))
        self.assertIn("main;serve;handle;parse", self.stacks("s"))
        self.assertIsNone(report.get("utime_ns"))

    def test_events_that_are_enabled_after_the_start(self):
        service = self.service()
        self.session(events="other:*", channel=LOSSLESS)
        self.lttng("enable-event", "--userspace", "--channel=calls", EVENTS)
        wait_until(lambda: service.serve(1) or self.spooled_streams() == 1, "a stream")
        self.finish(service)
        self.assertGreater(calls_of(self.report("s"))["handle"], 0)

    def test_a_stop_is_a_gap_and_no_time_counts_twice(self):
        self.begin()
        service = self.service()
        service.serve(2)
        wait_until(lambda: self.lttng("rotate") and "handle" in self.ctrace(
            "report", "s/archives", status=None).stdout, "the first calls")
        self.lttng("stop")
        self.await_rest(service)
        self.lttng("start")
        service.serve(4)
        time.sleep(0.4)
        self.finish(service)
        sink = [*BABELTRACE, "s", "--component=sink.ctrace.report", "--params=format=json"]
        for report in self.report("s"), json.loads(self.execute(*sink).stdout):
            self.assertLessEqual(served(6, whole=True).items(), calls_of(report).items())
            self.assertIn("while the session was stopped", warnings_of(report))
            self.assertFalse(report["complete"])
        first, second = sorted((event["ts"], event["ts"] + event["dur"])
                               for event in self.timeline("s") if event["name"] == "main")
        self.assertLess(first[1], second[0])
        self.assertNotIn("too late", self.execute(*BABELTRACE, "s", *FILTER).stdout)

    def test_a_session_does_not_end_a_pause_nor_a_resume_the_rest(self):
        self.compile(SERVICE.replace("<stdio.h>", "<stdio.h>\n#include <ctrace.h>").replace(
            "handle(id++);", """if (left == 1000) { CTRACE_RESUME(); break; }
                                else if (left == 2000) { CTRACE_PAUSE(); break; }
                                else handle(id++);"""))
        resume, pause = 1000, 2000
        services = [self.service(options=option) for option in ("--paused", "--delay=1000s")]
        early = self.service(options="--paused")
        for requests in resume, 50:
            early.serve(requests)
        self.begin()
        for service in services:
            for requests in 100, resume, 3, pause, 200:
                service.serve(requests)
            self.assertEqual(service.finish(), (0, ""))
        early.serve(10)
        self.finish(early)
        self.assertEqual(calls_of(self.report("s")), served(3 + 3 + 10))

    def test_the_helpers_wake_rarely(self):
        service = self.service()
        service.serve(1)
        forwarder, = [path.parent for path in Path("/proc").glob("[0-9]*/cmdline")
                      if f"ctrace-forwarder\0{self.dir}/" in read_if_there(path)]

        def wakeups():
            return sum(int(line.split()[1])
                       for process in (forwarder, Path(f"/proc/{self.helper('write')}"))
                       for status in process.glob("task/*/status")
                       for line in status.read_text().splitlines() if line.startswith("voluntary"))

        begin, before = time.monotonic(), wakeups()
        time.sleep(1)
        self.assertLess(wakeups() - before, 5 + 10 * (time.monotonic() - begin))


class Clock(OwnSession):
    bursts = 300

    def setUp(self):
        super().setUp()
        compile_speaker(self)

    def assert_placed(self, trace, numbers=range(bursts * EVENTS_PER_BURST)):
        for reader, placed in placed_events(self, trace).items():
            self.assertEqual(sorted(set(numbers) - placed), [], reader)

    def start_speaker(self, options=""):
        """It records beside a service, into that one's spool, whose rate is wrong by then."""
        self.addCleanup(self.service(options=options).finish)
        spool, = self.dir.glob("tmp/*/spool")
        spoil_rate(spool)
        return self.start("./speaker", self.bursts, 3000, env={
            "CTRACE_OUTPUT": str(spool), "CTRACE_OPTIONS": options, "CTRACE_LTTNG": "0"})

    def await_last_call(self, speaker):
        self.assertEqual(speaker.wait(timeout=60), 0)
        self.compile(ROOT / "tests/programs/await_forwarder.c", "-D_GNU_SOURCE", f"-I{ROOT}",
                     output="await_forwarder", probes=False)
        self.execute("./await_forwarder", *self.dir.glob("tmp/*"), timeout=60)

    def test_a_wrong_rate_in_a_session_its_chunks_and_a_snapshot(self):
        begin_session(self, "flight", EVENTS, create=["--snapshot"])
        begin_session(self, "s", EVENTS)
        speaker = self.start_speaker()
        time.sleep(0.3)
        self.lttng("rotate", "s")
        self.await_last_call(speaker)
        self.lttng("snapshot", "record", "--session=flight")
        self.lttng("destroy", "--all")
        self.assert_placed("flight")
        self.assert_placed("s")
        last = max((self.dir / "s/archives").iterdir(), key=lambda chunk: chunk.name[-1])
        first_event = re.search(r'"event (\d+)"', self.execute("babeltrace2", last).stdout)
        self.assert_placed(last, range(int(first_event[1]), self.bursts * EVENTS_PER_BURST))

    def test_a_wrong_rate_under_record(self):
        record = self.start(CTRACE, "record", "--lttng", "--cpu", "sh", "-c", f"""
            echo "$CTRACE_OUTPUT" && read go && {INTO_RECORDS_SESSION} &&
            exec ./speaker {self.bursts} 3000""")
        spoil_rate(Path(record.stdout.readline().strip()))
        record.communicate("\n", timeout=60)
        self.assertEqual(record.returncode, 0)
        self.assert_placed("ctrace.data")
        self.assert_never_blocked("ctrace.data")

    def assert_never_blocked(self, trace):
        """If context switches kept another time than calls, main's sleep would fall into them."""
        speak, = [row for row in self.report(trace)["functions"] if row["name"] == "speak"]
        self.assertGreater(speak["running_ns"], 10 * speak["blocked_ns"])


class SteppedClock(LttngCase):
    def test_lttng_has_measured_another_unix_time(self):
        self.compile("""
            #include <sys/syscall.h>
            #include <time.h>
            #include <unistd.h>
            int clock_gettime(clockid_t which, struct timespec *now)
            {
                int result = syscall(SYS_clock_gettime, which, now);
                now->tv_sec += which == CLOCK_REALTIME ? 7 : 0;
                return result;
            }
        """, "-shared", "-fPIC", output="ahead.so", probes=False)
        compile_speaker(self)
        self.env["LD_PRELOAD"] = str(self.dir / "ahead.so")
        self.start_daemon()
        del self.env["LD_PRELOAD"]
        begin_session(self, "s", EVENTS)
        self.execute("./speaker", 50, 3000,
                     env={"CTRACE_LTTNG": "packed", "CTRACE_OPTIONS": "--cpu"})
        self.lttng("destroy")
        for reader, placed in placed_events(self, "s").items():
            self.assertEqual(placed, set(range(50 * EVENTS_PER_BURST)), reader)
        report = self.report("s")
        self.assertEqual(warnings_of(report), "")
        main, = [row for row in report["functions"] if row["name"] == "main"]
        self.assertGreater(main["blocked_ns"], 50 * 3e6 / 2)


class Record(LttngCase):
    def setUp(self):
        super().setUp()
        self.compile(SERVICE)

    def test_pages_of_64k(self):
        self.compile(LARGE_PAGES, name="pages.c", output="large_pages", probes=False)
        for options in [], ["--lttng"]:
            service = Service(self.start("./large_pages", CTRACE, "record", *options, "./prog"))
            service.serve(100000)
            self.assertRegex(service.finish()[1], r"^ctrace: [\d,]+ calls")
            report = self.report()
            self.assertEqual((calls_of(report), report["complete"]),
                             (served(100000, whole=True), True))

    def test_a_stream_that_cannot_be_read_is_a_loss(self):
        self.record("-o", "files", "./prog")
        for stream in self.dir.glob("files/*/stream-*"):
            stream.unlink()
            stream.mkdir()
        spool = 'cp -r files/* "$CTRACE_OUTPUT/.new" && cd "$CTRACE_OUTPUT" && mv .new old'
        run = self.record("--lttng", "sh", "-c", f"./prog && {spool}")
        report = self.report()
        self.assertFalse(report["complete"])
        for said in run.stderr, warnings_of(report):
            self.assertIn("ctrace-forwarder could not read some calls", said)


del OwnSession
