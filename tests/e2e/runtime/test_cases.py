"""Runs the programs in tests/cases, which tests/cases/README.md describes."""
import collections
import concurrent.futures
import json
import os
import re
import shlex
import shutil
import unittest

from calls_seen import bare, marks_of, stacks_of
from emulation import emulator_for, processor_of
from harness import CTRACE, PLUGIN, ROOT, Case, arcs_of, calls_of
from surroundings import WITHOUT_RSEQ, without_cycle_counter

CASES = {path.parent.name: path.parent for path in sorted(ROOT.glob("tests/cases/*/*/case.json"))}
BUILDS = {"O0": "-O0", "O2": "-O2", "before-inlining": "-O2 -fplugin-arg-ctrace-before-inlining"}
RECORD_OPTIONS = shlex.split(os.environ.get("CTRACE_TEST_RECORD", ""))
EXTRA_FLAGS = os.environ.get("CTRACE_TEST_FLAGS", "")
CHOSEN = os.environ.get("CTRACE_TEST_CASES", "").split()
AT_ONCE = 2
# These lean hardest on the way in which a probe commits its work.
INTERRUPTED = ["clone_vm", "fibers", "fork_without_handlers", "siglongjmp_timeout", "signal_timer",
               "stack_overflow", "tail_calls", "thread_cancel_async", "thread_small_stack"]


class OneBuild(Case):
    """One case, compiled in one way."""

    def check(self, name, build, prefix, gcc):
        case = json.loads((CASES[name] / "case.json").read_text())
        case.update(case.get(build, {}))
        if case.get("processor", processor_of(gcc)) != processor_of(gcc):
            self.skipTest(f"it is written for {case['processor']}")
        shutil.copytree(CASES[name], self.dir, dirs_exist_ok=True)
        emulator = emulator_for(gcc)
        program, status = emulator + case["run"].split(), case["exit"]
        if emulator and "beyond_emulator" in case:
            self.skip_if_plain_build_fails(case, gcc, program)
        self.build(case, gcc, f"{PLUGIN} {BUILDS[build]} {EXTRA_FLAGS}")

        alone = self.execute(*program, status=status, timeout=60)
        recorded = self.execute(*prefix, CTRACE, "record", *RECORD_OPTIONS, "--", *program,
                                timeout=60, status=128 - status if status < 0 else status)
        for run in alone, recorded:
            self.assertEqual(run.stdout, case.get("stdout", run.stdout))
        self.check_counts(case, recorded.stdout)
        if "stacks" in case:
            self.assertEqual(stacks_of(self), case["stacks"])
        # Other ways of recording keep no single calls, or not all of them.
        if not RECORD_OPTIONS:
            self.check_marks(case.get("marks", {}))

    def build(self, case, gcc, flags):
        tools = {"CC": gcc, "CXX": gcc.replace("gcc", "g++"), "CFLAGS": flags}
        for command in case["build"]:
            self.execute("sh", "-c", command, env=tools)

    def skip_if_plain_build_fails(self, case, gcc, program):
        self.build(case, gcc, "-O2")
        plain = self.execute(*program, status=None, timeout=60)
        if (plain.returncode, plain.stdout) != (case["exit"], case.get("stdout", plain.stdout)):
            self.skipTest(f"the plain build fails too: {case['beyond_emulator']}")

    def check_counts(self, case, stdout):
        report = self.report()
        self.assertTrue(report["complete"])
        for function in report["functions"]:
            function["name"] = bare(function["name"])
        expected = {**case.get("calls", {}), **case.get("arcs", {})}
        if case.get("calls_from_stdout"):
            printed = re.findall(r"^calls (\S+) (\d+)$", stdout, re.M)
            self.assertTrue(printed)
            expected.update((name, int(count)) for name, count in printed)
        seen = collections.Counter({**calls_of(report), **arcs_of(report)})
        self.assertEqual({key: seen[key] for key in expected}, expected)

    def check_marks(self, expected):
        def counted(marks):
            return {mark: n for mark, n in marks.items() if expected.get(mark) != "any"}

        self.assertEqual(counted(marks_of(self)), counted(expected))


def run_build(name, build, prefix=(), gcc="gcc"):
    one = OneBuild()
    one.setUp()
    try:
        one.check(name, build, prefix, gcc)
    finally:
        one.doCleanups()


class Cases(unittest.TestCase):
    def run_all(self, names, builds, prefix=()):
        with concurrent.futures.ThreadPoolExecutor(AT_ONCE) as pool:
            runs = {(name, build): pool.submit(run_build, name, build, prefix)
                    for name in names if name in (CHOSEN or names) for build in builds}
            for (name, build), run in runs.items():
                with self.subTest(case=name, build=build):
                    run.result()

    def test_every_case_in_every_build(self):
        self.run_all(CHOSEN or CASES, BUILDS)

    def test_without_restartable_sequences(self):
        self.run_all(INTERRUPTED, ["O2"], WITHOUT_RSEQ)

    def test_with_the_monotonic_clock(self):
        self.run_all(INTERRUPTED, ["O2"], without_cycle_counter(self))
