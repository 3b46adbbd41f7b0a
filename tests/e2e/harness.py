"""Builds and runs programs against the ctrace in $CTRACE_BUILD, each test in its own folder."""
import atexit
import collections
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import textwrap
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CTRACE_BUILD", ROOT / "build")).resolve()
CTRACE = BUILD / "ctrace"
PLUGIN = f"-fplugin={BUILD}/ctrace.so"
WORKLOADS = ROOT / "tests" / "workloads"
READING_COMMANDS = ("report", "replay", "export", "flame", "html", "slowest", "diff", "stat")


def choose_compiler(gcc):
    """Makes the plain names gcc, g++, gfortran and gcov mean `gcc` and its companions."""
    path = Path(shutil.which(gcc) or sys.exit(f"CTRACE_TEST_GCC: there is no {gcc}")).absolute()
    folder = tempfile.mkdtemp(prefix="ctrace-gcc-")
    atexit.register(shutil.rmtree, folder)
    os.chmod(folder, 0o755)
    for tool in "gcc", "g++", "gfortran", "gcov":
        # Not links: GCC finds its parts from the path that it is called by.
        real = path.with_name(path.name.replace("gcc", tool))
        Path(folder, tool).write_text(f'#!/bin/sh\nexec {shlex.quote(str(real))} "$@"\n')
        Path(folder, tool).chmod(0o755)
    os.environ["PATH"] = f"{folder}:{os.environ['PATH']}"


if "CTRACE_TEST_GCC" in os.environ:
    choose_compiler(os.environ["CTRACE_TEST_GCC"])
GCC_MAJOR = int(subprocess.check_output(["gcc", "-dumpversion"], text=True).split(".")[0])


def plugin_args(*arguments):
    return [f"-fplugin-arg-ctrace-{argument}" for argument in arguments]


# For tests of a total number of calls, which library calls would make depend on GCC and libc.
NO_LIBRARY_CALLS = "-fplugin-arg-ctrace-no-library-calls"


def calls_of(report):
    """Calls by function name, from `report --format=json`."""
    counts = collections.Counter()
    for function in report["functions"]:
        counts[function["name"]] += function["calls"]
    return {name: count for name, count in counts.items() if count}


def arcs_of(report):
    """Calls by "caller>callee"."""
    names = [function["name"] for function in report["functions"]]
    counts = collections.Counter()
    for arc in report["arcs"]:
        counts[f"{names[arc['caller']]}>{names[arc['callee']]}"] += arc["calls"]
    return {name: count for name, count in counts.items() if count}


def without_pauses(tree):
    """A call tree without the recorder's pauses, which differ from run to run."""
    return re.sub(r".*-- recorder paused for .*\n", "", tree)


class Case(unittest.TestCase):
    maxDiff = None
    # Which library calls a program makes depends on GCC and libc, so most tests read without them.
    shows_library_calls = False

    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="ctrace-")
        self.addCleanup(scratch.cleanup)
        self.dir = Path(scratch.name)

    def write(self, name, text):
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
        return path

    def execute(self, *argv, status=0, env=None, timeout=300, **options):
        """Runs a command to its end. `status` is the expected one, or None for any."""
        argv = [str(argument) for argument in argv]
        options.setdefault("cwd", self.dir)
        options.setdefault("stdin", subprocess.DEVNULL)
        with subprocess.Popen(argv, env={**os.environ, **(env or {})}, stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE, encoding="utf-8", errors="surrogateescape",
                              start_new_session=True, **options) as child:
            try:
                stdout, stderr = child.communicate(timeout=timeout)
            except subprocess.TimeoutExpired:
                os.killpg(child.pid, signal.SIGKILL)
                raise
        if status is not None:
            self.assertEqual(child.returncode, status, f"{' '.join(argv)}\n{stderr[-3000:]}")
        return subprocess.CompletedProcess(argv, child.returncode, stdout, stderr)

    def compile(self, source, *flags, name="main.c", output="prog", probes=True, status=0):
        """Compiles source text, or the file at a Path."""
        path = source if isinstance(source, Path) else self.write(name, source).name
        compiler = "gcc" if str(path).endswith(".c") else "g++"
        return self.execute(compiler, *[PLUGIN] * probes, f"-I{ROOT}/runtime/include", path,
                            "-o", output, "-pthread", *flags, status=status)

    def ctrace(self, *arguments, **options):
        if arguments and arguments[0] in READING_COMMANDS and not self.shows_library_calls:
            arguments = (arguments[0], "--no-library-calls", *arguments[1:])
        return self.execute(CTRACE, *arguments, **options)

    def record(self, *command, **options):
        return self.ctrace("record", *(command or ["./prog"]), **options)

    def report(self, *arguments):
        return json.loads(self.ctrace("report", "--format=json", *arguments).stdout)

    def page_model(self, *arguments, narrowings=()):
        self.ctrace("html", "-o", "model.html", *arguments)
        return self.model_of("model.html", narrowings)

    def model_of(self, page, narrowings=()):
        """What a page's scripts make of its data: see tests/browser/page_model.js."""
        return json.loads(self.execute("node", ROOT / "tests/browser/page_model.js", page,
                                       *map(json.dumps, narrowings)).stdout)

    def replay(self, *arguments):
        return without_pauses(self.ctrace("replay", *arguments).stdout)

    def stacks(self, *arguments):
        """Self time in nanoseconds by call path, as "main;parse"."""
        lines = self.ctrace("export", "--format=folded", "--raw", *arguments).stdout.splitlines()
        return {path: int(weight) for path, weight in (line.rsplit(" ", 1) for line in lines)}
