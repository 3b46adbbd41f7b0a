"""Random call trees, with jumps, signals and threads, come back from the recorder as they were.

CTRACE_TREE_SEEDS sets how many seeds each build gets.
"""
import collections
import os
import re

from emulation import emulator_for
from harness import CTRACE, ROOT, Case, arcs_of, calls_of
from surroundings import WITHOUT_RSEQ, without_cycle_counter

SEEDS = int(os.environ.get("CTRACE_TREE_SEEDS", 4))
PROGRAM = [*emulator_for("gcc"), "./prog"]
CALL = re.compile(r" *[\d.]+ \S+   (?:\+(\d+) )?( *)(\w+)")


class RandomTrees(Case):
    def recorded_trees(self):
        """Each thread's calls in the program's words, and the timer's calls apart."""
        trees, ticks = collections.defaultdict(list), 0
        for line in self.replay().splitlines():
            if heading := re.match(r"# prog, pid \d+, thread (\d+)", line):
                thread = heading[1]
            elif line:
                hidden_levels, indent, name = CALL.match(line).groups()
                depth = int(hidden_levels or 0) + len(indent) // 2
                mark = "".join(re.findall(r" \[.*\]", line)).replace("[inferred end]", "jumped")
                if name == "tick" and not mark:
                    ticks += 1
                else:
                    trees[thread].append(f"{depth} {name}{mark}")
        return trees, ticks

    def check(self, flags, prefix=()):
        self.compile(ROOT / "tests/programs/random_tree.c", *flags.split())
        for seed in range(SEEDS):
            run = self.execute(*prefix, CTRACE, "record", *PROGRAM, seed)
            *lines, ticks = run.stdout.splitlines()
            walked = collections.defaultdict(list)
            for thread, call in (line.split(" ", 1) for line in lines):
                walked[thread].append(call)
            trees, recorded_ticks = self.recorded_trees()
            self.assertEqual(set(trees), set(walked))
            for thread, calls in walked.items():
                # Not assertEqual on the lists, whose comparison would take minutes to print.
                for at, (seen, made) in enumerate(zip(trees[thread], calls)):
                    if seen != made:
                        self.fail(f"seed {seed}, call {at}: {seen!r} for {made!r}, after "
                                  f"{calls[max(at - 12, 0):at]}")
                self.assertEqual(len(trees[thread]), len(calls))
            self.assertEqual(recorded_ticks, int(ticks))

    def test_unoptimised(self):
        self.check("-O0")

    def test_optimised(self):
        self.check("-O2")

    def test_before_inlining(self):
        self.check("-O2 -fplugin-arg-ctrace-before-inlining")

    def test_without_restartable_sequences(self):
        self.check("-O2", WITHOUT_RSEQ)

    def test_with_the_monotonic_clock(self):
        self.check("-O2", without_cycle_counter(self))

    def check_arcs(self, *options, counting="", prefix=()):
        for seed in range(SEEDS):
            *lines, ticks = self.execute(
                *prefix, CTRACE, "record", *options, *PROGRAM, seed,
                env={"CTRACE_COUNTING": counting and f"{counting}{seed}"}).stdout.splitlines()
            walked, callers = collections.Counter(), {}
            for thread, depth, name, *_ in map(str.split, lines):
                callers[thread, int(depth)] = name
                if int(depth):
                    walked[f"{callers[thread, int(depth) - 1]}>{name}"] += 1
            report = self.report()
            self.assertEqual({arc: calls for arc, calls in arcs_of(report).items()
                              if not arc.endswith(">tick")}, dict(walked))
            self.assertEqual(calls_of(report).get("tick", 0), int(ticks))
            self.assertEqual(report["times"] == "measured", not options and not counting)

    def test_summary_has_the_same_arcs(self):
        self.compile(ROOT / "tests/programs/random_tree.c", "-O2")
        self.check_arcs("--summary")

    def test_counted_calls_have_the_same_arcs(self):
        for flags in "-O0", "-O2", "-O2 -fplugin-arg-ctrace-before-inlining":
            self.compile(ROOT / "tests/programs/random_tree.c", *flags.split())
            for counting in "all", "random":
                with self.subTest(flags=flags, counting=counting):
                    self.check_arcs(counting=counting)

    def test_counted_calls_without_a_fast_path(self):
        self.compile(ROOT / "tests/programs/random_tree.c", "-O2")
        self.check_arcs(counting="random", prefix=WITHOUT_RSEQ)
        self.check_arcs(counting="random", prefix=without_cycle_counter(self))


class SharedStorage(Case):
    def test_a_child_of_clone_does_not_unprotect_its_parents_probe(self):
        self.compile(ROOT / "tests/programs/clone_and_signal.c", "-O2", "-D_GNU_SOURCE")
        for options in [], ["--summary"]:
            printed = [*map(int, self.record(*options, "./prog", timeout=60).stdout.split())]
            report = self.report()
            self.assertTrue(report["complete"], report.get("warnings"))
            self.assertEqual([calls_of(report).get(name, 0) for name in ("step", "note")], printed)
