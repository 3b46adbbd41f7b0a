"""Csmith's random programs print the same checksum plain, probed and recorded.

Their calls and arcs are the same whether they are timed or counted.

scripts/csmith runs as many as you ask for.
"""
import os
import sys

from calls_seen import marks_of
from harness import Case, arcs_of, calls_of

BUILDS = ["-O0", "-O2", "-O3", "-Os", "-O2 -flto"]
FIRST_SEED = int(os.environ.get("CTRACE_CSMITH_FIRST", 1))
PROGRAMS = int(os.environ.get("CTRACE_CSMITH_PROGRAMS", 2 * len(BUILDS)))
SMALL = ["--max-funcs", "8", "--max-block-depth", "3", "--max-block-size", "3",
         "--max-expr-complexity", "6", "--max-array-dim", "2"]


class Csmith(Case):
    def plain_checksum(self, flags):
        """Returns None for a program that does not end, as some of Csmith's do not."""
        self.compile(self.dir / "random.c", *flags, probes=False)
        run = self.execute("prlimit", "--cpu=1", "./prog", status=None)
        return None if run.returncode < 0 else run.stdout

    def check(self, checksum, flags):
        self.assertRegex(checksum, r"^checksum = [0-9A-F]+$")
        self.compile(self.dir / "random.c", "-fchecking", *flags)
        self.assertEqual(self.execute("./prog").stdout, checksum)
        self.assertEqual(self.record("--every-call", "--max-size=256M", "./prog").stdout, checksum)
        self.assertEqual(marks_of(self), {})
        timed = self.report()
        for counting in ("all", "random") if timed["complete"] else ():
            run = self.record("./prog", env={"CTRACE_COUNTING": counting})
            self.assertEqual(run.stdout, checksum)
            counted = self.report()
            self.assertEqual(calls_of(counted), calls_of(timed))
            self.assertEqual(arcs_of(counted), arcs_of(timed))

    def test_checksums(self):
        seed, done = FIRST_SEED, 0
        while done < PROGRAMS:
            flags = [*BUILDS[done % len(BUILDS)].split(), "-w", "-I/usr/include/csmith"]
            # Every second round through BUILDS inserts the probes before inlining.
            early = ["-fplugin-arg-ctrace-before-inlining"] * (done // len(BUILDS) % 2)
            self.execute("csmith", "--seed", seed, *SMALL, "-o", "random.c")
            if checksum := self.plain_checksum(flags):
                done += 1
                with self.subTest(seed=seed, flags=flags + early):
                    self.check(checksum, flags + early)
            seed += 1
        print(f"{done} programs from seeds {FIRST_SEED} to {seed - 1}", file=sys.stderr)
