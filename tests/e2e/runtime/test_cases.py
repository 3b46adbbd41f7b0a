"""Runs the programs in tests/cases, which tests/cases/README.md describes."""
import collections
import concurrent.futures
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import unittest
from pathlib import Path

from calls_seen import bare, marks_of, stacks_of
from emulation import emulator_for, processor_of
from harness import CTRACE, PLUGIN, ROOT, Case, arcs_of, calls_of
from runtime.case_modes import MODES, exemptions_of

CASES = {path.parent.name: path.parent for path in sorted(ROOT.glob("tests/cases/*/*/case.json"))}
BUILDS = {"O0": "-O0", "O2": "-O2", "before-inlining": "-O2 -fplugin-arg-ctrace-before-inlining"}
EXTRA_FLAGS = os.environ.get("CTRACE_TEST_FLAGS", "")
CHOSEN_CASES = os.environ.get("CTRACE_TEST_CASES", "").split() or list(CASES)
CHOSEN_MODES = os.environ.get("CTRACE_TEST_MODES", "").split()
OTHER_MODES = [mode for mode in MODES if not mode.startswith("default")]
AT_ONCE = 2
# These depend most on how a probe commits a transaction that a signal or a thread interrupts.
INTERRUPTED = ["clone_vm", "fibers", "fork_without_handlers", "siglongjmp_timeout", "signal_timer",
               "stack_overflow", "tail_calls", "thread_cancel_async", "thread_small_stack"]
BUILT = tempfile.TemporaryDirectory(prefix="ctrace-built-")
BUILD_LOCKS = collections.defaultdict(threading.Lock)
PRINTED_COUNT = re.compile(r"^calls (\S+) ([1-9]\d*)$", re.M)


def counts_in_profiles(paths):
    """Calls by "function" and by "caller>callee", summed over the C API's dumps."""
    counts = collections.Counter()
    for path in paths:
        stack = json.loads(path.read_text())["stack"]
        names = [f"{call['class']}::{call['function']}" if "class" in call
                 else bare(call["function"]) for call in stack]
        for call, name in zip(stack[1:], names[1:]):
            if not call.get("resumed"):
                counts.update([name, f"{names[call['parent']]}>{name}"])
    return counts


def counts_in_stacks(stacks):
    counts = collections.Counter()
    for path, count in stacks.items():
        names = path.split(";")
        counts.update(dict.fromkeys([names[-1], ">".join(names[-2:])], count))
    return counts


class OneRun(Case):
    """One case, compiled in one way and recorded in one mode."""

    def check(self, name, build, mode, gcc):
        case = json.loads((CASES[name] / "case.json").read_text())
        case.update(case.get(build, {}))
        exempt = exemptions_of(name, mode)
        if "run" in exempt:
            self.skipTest("the case is exempt from this mode")
        if case.get("processor", processor_of(gcc)) != processor_of(gcc):
            self.skipTest(f"it is written for {case['processor']}")
        emulator = emulator_for(gcc)
        program = emulator + case["run"].split()
        if emulator and MODES[mode].is_native:
            self.skipTest("the mode does not work under emulation")
        if emulator and "beyond_emulator" in case:
            self.build(name, case, gcc, "-O2")
            self.skip_if_it_fails(case, program)
        self.build(name, case, gcc, f"{PLUGIN} {BUILDS[build]} {EXTRA_FLAGS}")

        if mode == "default":
            self.run_program(case, program, case["exit"])
        expected = {**counts_in_stacks(case.get("stacks", {})), **case.get("calls", {}),
                    **case.get("arcs", {}), **self.record_program(case, program, MODES[mode])}
        self.assertTrue(expected, "the case expects no call")
        if "whole" in exempt and "INCOMPLETE" in self.stderr:
            self.assert_declared_incomplete()
        elif MODES[mode].has_trace:
            self.check_trace(case, expected, exempt)
        if mode.startswith("api") and "profile" not in exempt:
            self.assert_counts(counts_in_profiles(self.dir.glob("api-*.json")), expected)

    def build(self, name, case, gcc, flags):
        """Compiles once for all modes, and copies the result."""
        folder = Path(BUILT.name, str(hash((name, gcc, flags))))
        with BUILD_LOCKS[folder]:
            if not folder.exists():
                shutil.copytree(CASES[name], folder)
                tools = {"CC": gcc, "CXX": gcc.replace("gcc", "g++"), "CFLAGS": flags}
                for command in case["build"]:
                    self.execute("sh", "-c", command, env=tools, cwd=folder)
        # Another thread's fork would inherit a file that Python writes, and make it busy.
        self.execute("cp", "-RLp", f"{folder}/.", ".")

    def skip_if_it_fails(self, case, program):
        try:
            self.run_program(case, program, case["exit"])
        except AssertionError:
            self.skipTest(f"the plain build fails too: {case['beyond_emulator']}")

    def run_program(self, case, command, status):
        """Checks the status and the output. Returns the counts that the program printed."""
        done = self.execute(*command, status=status, timeout=120)
        stdout, self.stderr = done.stdout, done.stderr
        self.assertEqual(PRINTED_COUNT.sub(r"calls \1 N", stdout), case["stdout"])
        return {key: int(count) for key, count in PRINTED_COUNT.findall(stdout)}

    def record_program(self, case, program, mode):
        counting = ["env", f"CTRACE_COUNTING={mode.counting}"] * bool(mode.counting)
        record = [] if mode.options is None else [CTRACE, "record", *mode.options.split(), "--"]
        command = [*counting, *mode.before_record(self), *record, *mode.before_program(self),
                   *program]
        status = case["exit"]
        return self.run_program(case, command, 128 - status if record and status < 0 else status)

    def assert_counts(self, seen, expected):
        self.assertEqual({key: seen.get(key, 0) for key in expected}, expected)

    def assert_declared_incomplete(self):
        self.assertFalse(self.report()["complete"])

    def check_trace(self, case, expected, exempt):
        report = self.report()
        self.assertTrue(report["complete"], report.get("warnings"))
        self.check_library_calls(report)
        for function in report["functions"]:
            function["name"] = bare(function["name"])
        if "counts" in exempt:
            self.assert_no_more_calls(calls_of(report), expected)
            return
        self.assert_counts({**calls_of(report), **arcs_of(report)}, expected)
        if "stacks" in case and "stacks" not in exempt:
            self.assertEqual(stacks_of(self), case["stacks"])
        if "marks" not in exempt:
            self.check_marks(case.get("marks", {}))

    def assert_no_more_calls(self, seen, expected):
        self.assertEqual({name: count for name, count in seen.items()
                          if count > expected.get(name, count)}, {})

    def check_library_calls(self, without):
        """Their rows change no count of the program's own functions."""
        report = json.loads(self.execute(CTRACE, "report", "--format=json").stdout)
        own = [function for function in report["functions"] if not function.get("library")]
        self.assertEqual(calls_of({"functions": own}), calls_of(without))

    def check_marks(self, expected):
        def counted(marks):
            return {mark: n for mark, n in marks.items() if expected.get(mark) != "any"}

        self.assertEqual(counted(marks_of(self)), counted(expected))


def run_case(name, build, mode="default", gcc="gcc"):
    one = OneRun()
    one.setUp()
    try:
        one.check(name, build, mode, gcc)
    finally:
        one.doCleanups()


def rotation():
    """Decides which case gets which mode: $CTRACE_TEST_ROTATION, or the commit's hash."""
    if "CTRACE_TEST_ROTATION" in os.environ:
        return int(os.environ["CTRACE_TEST_ROTATION"])
    try:
        commit = subprocess.check_output(["git", "-C", ROOT, "rev-parse", "HEAD"],
                                         stderr=subprocess.DEVNULL)
    except (OSError, subprocess.CalledProcessError):
        return 0  # an unpacked archive
    return int(commit, 16) % len(OTHER_MODES)


class Cases(unittest.TestCase):
    def run_all(self, runs):
        """Takes (case, build, mode) triples."""
        with concurrent.futures.ThreadPoolExecutor(AT_ONCE) as pool:
            futures = {run: pool.submit(run_case, *run) for run in runs}
            for (name, build, mode), future in futures.items():
                with self.subTest(case=name, build=build, mode=mode):
                    future.result()

    def test_every_case_in_every_build(self):
        self.run_all((name, build, "default") for name in CHOSEN_CASES for build in BUILDS)

    def test_counting(self):
        self.run_all((name, build, mode) for name in CHOSEN_CASES for build, mode in [
            ("O2", "default+all"), ("O2", "default+random"), ("O0", "default+random"),
            ("before-inlining", "default+all")])

    def test_interrupted_probes(self):
        self.run_all((name, "O2", mode) for name in INTERRUPTED if name in CHOSEN_CASES
                     for mode in ["no-rseq", "monotonic"])

    def test_other_modes(self):
        # Each case in one mode, which rotates, or in all those of $CTRACE_TEST_MODES.
        if CHOSEN_MODES:
            modes = OTHER_MODES if CHOSEN_MODES == ["all"] else CHOSEN_MODES
            runs = [(name, "O2", mode) for name in CHOSEN_CASES for mode in modes]
        else:
            first = rotation()
            print(f"\nCTRACE_TEST_ROTATION={first} repeats this choice of modes", file=sys.stderr)
            runs = [(name, "O2", OTHER_MODES[position % len(OTHER_MODES)])
                    for position, name in enumerate(CASES, first) if name in CHOSEN_CASES]
        self.run_all(runs)
