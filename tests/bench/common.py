"""Builds the workloads and times commands, for every benchmark."""
import hashlib
import json
import os
import platform
import re
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Optional, Sequence, Union

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CTRACE_BUILD", ROOT / "build")).resolve()
WORK = Path(os.environ.get("BENCH_WORK", BUILD / "bench")).resolve()
CTRACE = str(BUILD / "ctrace")
PLUGIN = f"-fplugin={BUILD}/ctrace.so"
WORKLOADS = ROOT / "tests" / "workloads"
DUKTAPE = ["-I/usr/share/duktape", str(WORKLOADS / "js.c"), "/usr/share/duktape/duktape.c", "-lm"]
ROUTES = [str(WORKLOADS / "routes.cc"), "-lstdc++"]
ORDERS = str(WORKLOADS / "orders.js")
TRIES = int(os.environ.get("BENCH_TRIES", "5"))
COMMAND_SECONDS = 1800

Command = Sequence[Union[str, int, Path]]


@dataclass
class Row:
    measure: str
    measured: str
    target: str
    holds: Optional[bool]
    detail: str = ""
    aim: str = ""


def run(command: Command, capture: bool = False, stdin: str = "") -> str:
    done = subprocess.run([str(word) for word in command], cwd=WORK, text=True, errors="replace",
                          input=stdin, stdout=subprocess.PIPE if capture else subprocess.DEVNULL,
                          stderr=subprocess.PIPE, timeout=COMMAND_SECONDS, check=False)
    if done.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return done.stdout


def remove(prefix: str) -> None:
    for path in WORK.glob(f"{prefix}*"):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()


def best_seconds(commands: dict[str, Command], tries: int = TRIES) -> dict[str, float]:
    """Takes the commands in turn. What they write under the name `scratch` is removed."""
    best = dict.fromkeys(commands, float("inf"))
    for _ in range(tries):
        for name, command in commands.items():
            start = time.perf_counter()
            run(command)
            best[name] = min(best[name], time.perf_counter() - start)
            remove("scratch")
    return best


def peak_bytes(command: Command) -> int:
    run(["/usr/bin/time", "-o", "peak", "-f", "%M", *command])
    return int((WORK / "peak").read_text()) * 1024


def size_of(name: str) -> int:
    return sum(path.stat().st_size for path in (WORK / name).rglob("*") if path.is_file())


def ask_gcc(option: str) -> str:
    return run(["gcc", option], capture=True).strip()


def fingerprint(word: Union[str, int, Path]) -> str:
    """A word of a recipe. A file stands for its contents, wherever it lies."""
    if word == PLUGIN:
        # ctrace.so only loads the passes.
        passes = f"ctrace-gcc-{ask_gcc('-dumpfullversion')}-{ask_gcc('-dumpmachine')}.so"
        return fingerprint(BUILD / "ctrace.so") + fingerprint(BUILD / passes)
    path = Path(str(word))
    if path.is_absolute() and path.is_file():
        return hashlib.sha256(path.read_bytes()).hexdigest()
    return str(word)


def keep_current(name: str, recipe: Command, make: Callable[[], object]) -> None:
    """Makes a file of the work folder, unless the same recipe and compiler have made it."""
    stamp = WORK / f"{name}.recipe"
    wanted = "\n".join([ask_gcc("--version"), *map(fingerprint, recipe)])
    if not ((WORK / name).exists() and stamp.exists() and stamp.read_text() == wanted):
        stamp.unlink(missing_ok=True)
        make()
        stamp.write_text(wanted)


def build(programs: dict[str, Command]) -> None:
    """Compiles those that are out of date, two at a time."""
    def build_one(name: str) -> None:
        command = ["gcc", "-O2", *programs[name], "-o", name, "-pthread"]
        keep_current(name, command, lambda: run(command))

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(build_one, programs))


def record(*words: Union[str, int], output: str = "scratch") -> Command:
    return [CTRACE, "record", "-o", output, *words]


def record_every_call(*words: Union[str, int], output: str = "scratch") -> Command:
    return record("--every-call", *words, output=output)


def read_json(*words: str) -> dict:
    """What a reading command says of the trace `scratch`."""
    return json.loads(run([CTRACE, *words, "--format=json", "scratch"], capture=True))


def calls_in(report: dict) -> int:
    return sum(function["calls"] for function in report["functions"])


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, "
            f"Linux {platform.release().split('-')[0]}, "
            f"GCC {ask_gcc('-dumpfullversion')}")
