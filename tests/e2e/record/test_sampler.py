"""The sampler alone, on counter files that the test writes and spoils."""
import fcntl
import mmap
import os
import struct
import subprocess
import time

from harness import BUILD, Case

MAX_COUNTERS = 1 << 16
COUNTER_FILES_CLAIMED = 88  # its offset in struct trace_status


class CounterFile:
    def __init__(self, folder, number):
        self.path = folder / f".counters-{number}"
        with open(self.path, "w+b") as file:
            fcntl.flock(file, fcntl.LOCK_SH)
            file.truncate(mmap.PAGESIZE)
            self.map = mmap.mmap(file.fileno(), 0)
        struct.pack_into("Q8s", self.map, 0, MAX_COUNTERS, b"counters")
        with open(folder / ".status", "r+b") as status:
            os.pwrite(status.fileno(), struct.pack("I", number + 1), COUNTER_FILES_CLAIMED)

    def answer(self):
        with open(self.path, "r+b") as file:
            os.pwrite(file.fileno(), struct.pack("Q8sQ", MAX_COUNTERS, b"counters", 0), 0)

    def request(self):
        """When the sampler asked, or 0."""
        limit, _, ticks = struct.unpack_from("Q8sQ", self.path.read_bytes())
        return 0 if limit else ticks


class SamplerTest(Case):
    def setUp(self):
        super().setUp()
        self.record("true")
        self.folder, = (self.dir / "ctrace.data").iterdir()
        self.hold = open(self.folder / ".observer", "w+b")
        self.addCleanup(self.hold.close)
        fcntl.lockf(self.hold, fcntl.LOCK_SH, 1)
        self.sampler = self.start_sampler()

    def start_sampler(self):
        sampler = subprocess.Popen(
            ["sh", "-c", 'ulimit -n 16; exec "$0" sample "$1" 3>&1', BUILD / "ctrace-observer",
             self.folder], stdout=subprocess.PIPE)
        self.addCleanup(sampler.wait)
        self.addCleanup(sampler.kill)
        with sampler.stdout:
            self.assertEqual(sampler.stdout.read(), b"\0")
        return sampler

    def await_request(self, counters):
        counters.answer()
        deadline = time.monotonic() + 20
        while not counters.request():
            self.assertLess(time.monotonic(), deadline, "no request came")
            time.sleep(0.001)
        return counters.request()

    def test_a_request_keeps_its_time_until_it_is_answered(self):
        waiting, busy = CounterFile(self.folder, 0), CounterFile(self.folder, 1)
        first = self.await_request(waiting)
        for _ in range(5):
            later = self.await_request(busy)
        self.assertGreater(later, first)
        self.assertEqual(waiting.request(), first)

    def test_an_unlocked_file_is_let_go(self):
        ended, living = CounterFile(self.folder, 0), CounterFile(self.folder, 1)
        self.await_request(ended)
        ended.map.close()
        for _ in range(100):
            self.await_request(living)
        ended.answer()
        for _ in range(5):
            self.await_request(living)
        self.assertEqual(ended.request(), 0)

    def test_spoiled_files_do_not_stop_it(self):
        files = [CounterFile(self.folder, number) for number in range(3)]
        for counters in files:
            self.await_request(counters)
        os.truncate(files[0].path, 0)
        files[1].path.unlink()
        for _ in range(10):
            self.await_request(files[2])

    def test_more_files_than_descriptors(self):
        for counters in [CounterFile(self.folder, number) for number in range(100)]:
            self.await_request(counters)

    def test_it_is_alone_and_ends_when_nobody_is_left(self):
        self.assertEqual(self.start_sampler().wait(20), 0)
        counters = CounterFile(self.folder, 0)
        self.await_request(counters)
        self.hold.close()
        self.assertEqual(self.sampler.wait(20), 0)
