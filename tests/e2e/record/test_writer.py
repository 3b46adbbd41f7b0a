"""The writer, and what a program does when the writer cannot go on."""
import mmap
import os
import signal
from pathlib import Path

from harness import CTRACE, calls_of
from service_harness import SERVICE, ServiceCase, descendants, served, wait_until
from surroundings import after_mounting, without_system_call

WORKERS = """
    #define _GNU_SOURCE
    #include <sched.h>
    #include <stdlib.h>
    #include <sys/wait.h>
    #include <unistd.h>
    __attribute__((noipa)) void step(void) {}
    __attribute__((noipa)) void newest(void) {}
    int main(int argc, char **argv)
    {
        for (int left = atoi(argv[1]); left--; wait(NULL)) {
            if (fork())
                continue;
            if (argc > 2 && (unshare(CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWIPC) || fork()))
                _exit(wait(NULL) < 0);
            for (int i = 0; i < 100; i++)
                step();
            if (!left)
                newest();
            _exit(0);
        }
    }
"""
THREADS = """
    #include <pthread.h>
    static pthread_barrier_t all;
    __attribute__((noipa)) void step(void) {}
    void *run(void *unused) { step(); pthread_barrier_wait(&all); return unused; }
    int main(void)
    {
        pthread_t threads[200];
        pthread_attr_t small;

        pthread_attr_init(&small), pthread_attr_setstacksize(&small, 1 << 16);
        pthread_barrier_init(&all, NULL, 200);
        for (int i = 0; i < 200; i++)
            if (pthread_create(&threads[i], &small, run, NULL))
                return 1;
        for (int i = 0; i < 200; i++)
            pthread_join(threads[i], NULL);
    }
"""


class Writer(ServiceCase):
    def setUp(self):
        super().setUp()
        self.compile(SERVICE)

    def test_processes_share_one_that_ends_after_the_last(self):
        first, second = (self.start_service(env={"CTRACE_OUTPUT": "ctrace.data"}) for _ in "12")
        writer = self.helper("write")
        first.serve(3)
        first.finish()
        second.serve(4)
        self.assertEqual(calls_of(self.report())["handle"], 7)
        self.assertEqual(self.helper("write"), writer)
        second.process.kill()
        wait_until(lambda: not self.helper("write"), "the writer to end")
        self.assertTrue(self.report()["complete"])

    def test_small_buffers_lose_nothing(self):
        service = self.start_service(CTRACE, "record", "--every-call", "--buffer-size=1M")
        service.serve(300000)
        service.finish()
        report = self.report()
        self.assertEqual((calls_of(report), report["complete"]), (served(300000, True), True))

    def test_one_that_stands_still_leaves_a_gap_and_does_not_block_the_program(self):
        service = self.start_service(CTRACE, "record", "--every-call", "--buffer-size=1M")
        writer = self.stop_helper("write")
        service.serve(300000)
        os.kill(writer, signal.SIGCONT)
        before = calls_of(self.report())["handle"]
        self.assertLess(before, 300000)
        service.serve(5)
        self.assertRegex(service.finish()[1], "INCOMPLETE: .*buffers were full")
        self.assertEqual(calls_of(self.report())["handle"], before + 5)

    def test_one_that_is_killed_leaves_what_it_has_written(self):
        service = self.start_service(env={"CTRACE_OUTPUT": "ctrace.data"})
        service.serve(5)
        self.ctrace("info")
        os.kill(self.helper("write"), signal.SIGKILL)
        service.serve(1000000)
        self.assertEqual(service.finish(), (0, ""))
        report = self.report()
        self.assertEqual((calls_of(report), report["complete"]), (served(5, True), False))

    def test_a_signal_to_all_of_a_services_processes_loses_nothing(self):
        service = self.start_service(env={"CTRACE_OUTPUT": "ctrace.data"})
        os.kill(self.helper("write"), signal.SIGTERM)
        service.serve(5)
        service.process.terminate()
        service.process.wait()
        report = self.report()
        self.assertEqual((calls_of(report), report["complete"]), (served(5, True), True))

    def test_buffers_that_are_emptied_under_a_busy_program(self):
        service = self.start_service(env={"CTRACE_OUTPUT": "ctrace.data",
                                          "GLIBC_TUNABLES": "glibc.pthread.rseq=0"})
        self.needs_root()
        mapping = max(Path(f"/proc/{service.process.pid}/map_files").iterdir(),
                      key=lambda path: "SYSV" in os.readlink(path) and path.stat().st_size)
        print(100000, file=service.process.stdin, flush=True)
        with mapping.open("r+b") as file, mmap.mmap(file.fileno(), 0) as buffers:
            for _ in range(3000):
                buffers.madvise(mmap.MADV_REMOVE, 1 << 20, 4 << 20)
        service.expect_ready()
        self.assertEqual(service.finish(), (0, ""))

    def test_a_filter_that_the_helpers_inherit(self):
        for name in "perf_event_open", "sched_setattr":
            service = self.start_service(*without_system_call(self, name, None), CTRACE, "record",
                                         env={"CTRACE_COUNTING": "all"})
            service.serve(3000000)
            self.assertEqual(service.finish()[0], 0)
            report = self.report()
            self.assertEqual((calls_of(report), report["complete"]), (served(3000000, True), True))

    def test_record_as_a_containers_first_process(self):
        after_mounting(self, "true")
        service = self.start_service("unshare", "--map-root-user", "--pid", "--ipc", "--fork",
                                     "--mount-proc", CTRACE, "record", "--last=8M")
        service.serve(5)
        os.kill(next(iter(descendants(service.process.pid))), signal.SIGTERM)
        self.assertEqual(service.process.wait(60), 128 + signal.SIGTERM)
        report = self.report()
        self.assertEqual((calls_of(report), report["complete"]), (served(5, True), True))

    def test_recording_goes_on_once_the_disk_has_room_again(self):
        (self.dir / "disk").mkdir()
        prefix = after_mounting(self, f"mount -t tmpfs -o size=4m none {self.dir}/disk")
        service = self.start_service(*prefix, CTRACE, "record", "--every-call", "-o", "disk/t")
        disk = f"/proc/{service.process.pid}/root{self.dir}/disk"
        self.execute("sh", "-c", f"cat /dev/zero >{disk}/filler", status=1)
        service.serve(50000)
        wait_until(lambda: "disk was full" in self.ctrace("info", f"{disk}/t").stdout, "the loss")
        os.unlink(f"{disk}/filler")
        before = calls_of(self.report(f"{disk}/t")).get("handle", 0)

        def has_more():
            service.serve(1)
            return calls_of(self.report(f"{disk}/t")).get("handle", 0) > before

        wait_until(has_more, "the recording to go on")
        self.assertRegex(service.finish()[1], "INCOMPLETE: .*disk was full")

    def test_thousands_of_workers(self):
        self.compile(WORKERS)
        self.record("--buffer-size=4M", "./prog", 2000)
        report = self.report()
        self.assertEqual((calls_of(report)["step"], report["complete"]), (200000, True))
        self.record("--last=64K", "--max-size=2M", "./prog", 2000)
        self.assertEqual(calls_of(self.report())["newest"], 1)
        streams = self.dir.glob("ctrace.data/*/stream-*")
        self.assertLessEqual(sum(stream.stat().st_size for stream in streams), 2 << 20)

    def test_workers_in_namespaces_of_their_own(self):
        after_mounting(self, "true")
        self.compile(WORKERS)
        self.record("./prog", 20, "apart")
        report = self.report()
        self.assertEqual((calls_of(report)["step"], report["complete"]), (2000, True))

    def test_threads_under_a_limit_on_addresses(self):
        self.compile(THREADS)
        for mode in [], ["--summary"]:
            self.record(*mode, "prlimit", "--as=100000000", "./prog",
                        env={"CTRACE_COUNTING": "all", "MALLOC_ARENA_MAX": "1"})
            report = self.report()
            self.assertEqual((calls_of(report)["step"], report["complete"]), (200, True))
