"""Instruction counts by function, from Callgrind and from ctrace, under names that agree."""
import collections
import re
import subprocess
import tempfile
from pathlib import Path


def instructions_of(report):
    """From `report --format=json`."""
    counts = collections.Counter()
    for function in report["functions"]:
        counts[function["name"]] += function["instructions"]
    return +counts


def source_name(symbol):
    """Clones and split parts count as their function."""
    return re.sub(r"( \[clone [^]]*\]|\.(part|isra|constprop|cold)(\.\d+)?)+$", "", symbol)


def callgrind(argv, folder, modules):
    """Runs a command, and counts what it executes in the files named `modules`."""
    with tempfile.NamedTemporaryFile("r") as profile:
        subprocess.run(["valgrind", "--quiet", "--tool=callgrind", "--separate-recs=1",
                        "--compress-strings=no", f"--callgrind-out-file={profile.name}", *argv],
                       cwd=folder, check=True, stdout=subprocess.DEVNULL)
        lines = iter(profile.read().splitlines())
    counts = collections.Counter()
    module = function = None
    for line in lines:
        if line.startswith("ob="):
            module = Path(line[3:]).name
        elif line.startswith("fn="):
            function = source_name(line[3:])
        elif line.startswith("calls="):
            next(lines)  # what the callee executed
        elif module in modules and (cost := re.fullmatch(r"[-+*\d]+ (\d+)", line)):
            counts[function] += int(cost[1])
    return counts
