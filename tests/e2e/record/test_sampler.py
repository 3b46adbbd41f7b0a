"""The sampler alone, on summary files that the test writes and spoils."""
import fcntl
import mmap
import os
import struct
import subprocess
import time

from harness import BUILD, Case

PATH_BYTES = 64
RUNNING_PATH, SAMPLED_NS, STREAMS_CLAIMED = 12, 24, 40


class Summary:
    def __init__(self, folder, number, paths=8):
        self.path = folder / f".summary-{number}"
        with open(self.path, "w+b") as file:
            fcntl.flock(file, fcntl.LOCK_SH)
            file.truncate(paths * PATH_BYTES)
            self.map = mmap.mmap(file.fileno(), 0)
        struct.pack_into("8sI", self.map, 0, b"csummary", paths)
        with open(folder / ".status", "r+b") as status:
            os.pwrite(status.fileno(), struct.pack("I", number + 1), STREAMS_CLAIMED)

    def run_on(self, path):
        struct.pack_into("I", self.map, RUNNING_PATH, path)

    def sampled_ns(self, path):
        return struct.unpack_from("Q", self.path.read_bytes(), path * PATH_BYTES + SAMPLED_NS)[0]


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

    def await_sample(self, summary, path):
        summary.run_on(path)
        before = summary.sampled_ns(path)
        deadline = time.monotonic() + 20
        while summary.sampled_ns(path) == before:
            self.assertLess(time.monotonic(), deadline, "no sample came")
            time.sleep(0.001)

    def test_time_goes_to_the_running_path(self):
        summary = Summary(self.folder, 0, paths=5000)
        self.await_sample(summary, 1)
        for path in 2, 4999:
            summary.run_on(path)
            begin = time.monotonic_ns()
            time.sleep(0.3)
            self.await_sample(summary, 1)
            self.assertAlmostEqual(summary.sampled_ns(path) / (time.monotonic_ns() - begin), 1,
                                   delta=0.25)
        self.assertEqual(summary.sampled_ns(3), 0)

    def test_an_unlocked_file_is_left_alone(self):
        ended, living = Summary(self.folder, 0), Summary(self.folder, 1)
        self.await_sample(ended, 1)
        ended.map.close()
        for _ in range(5):
            self.await_sample(living, 1)
        final = ended.sampled_ns(1)
        for _ in range(5):
            self.await_sample(living, 1)
        self.assertEqual(ended.sampled_ns(1), final)

    def test_spoiled_files_do_not_stop_it(self):
        summaries = [Summary(self.folder, number) for number in range(5)]
        for summary in summaries:
            self.await_sample(summary, 1)
        os.truncate(summaries[0].path, 0)
        summaries[1].path.unlink()
        summaries[2].run_on(100_000)
        summaries[3].run_on(2**32 - 1)
        for _ in range(10):
            self.await_sample(summaries[4], 2)

    def test_more_files_than_descriptors(self):
        for summary in [Summary(self.folder, number) for number in range(100)]:
            self.await_sample(summary, 1)

    def test_it_is_alone_and_ends_when_nobody_is_left(self):
        self.assertEqual(self.start_sampler().wait(20), 0)
        summary = Summary(self.folder, 0)
        self.await_sample(summary, 1)
        summary.map.close()
        self.hold.close()
        self.assertEqual(self.sampler.wait(20), 0)
