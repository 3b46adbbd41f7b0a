"""Builds the workloads and times commands, for every benchmark."""
import os
import platform
import re
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Optional, Sequence, Union

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CTRACE_BUILD", ROOT / "build")).resolve()
WORK = BUILD / "bench"
CTRACE = str(BUILD / "ctrace")
PLUGIN = f"-fplugin={BUILD}/ctrace.so"
WORKLOADS = ROOT / "tests" / "workloads"
DUKTAPE = ["-I/usr/share/duktape", str(WORKLOADS / "js.c"), "/usr/share/duktape/duktape.c", "-lm"]
ROUTES = [str(WORKLOADS / "routes.cc"), "-lstdc++"]
ORDERS = str(WORKLOADS / "orders.js")
TRIES = int(os.environ.get("BENCH_TRIES", "5"))

Command = Sequence[Union[str, int, Path]]


@dataclass
class Row:
    measure: str
    measured: str
    target: str
    holds: Optional[bool]
    detail: str = ""
    aim: str = ""


def run(command: Command, capture: bool = False) -> str:
    done = subprocess.run([str(word) for word in command], cwd=WORK, text=True, errors="replace",
                          stdout=subprocess.PIPE if capture else subprocess.DEVNULL,
                          stderr=subprocess.PIPE, check=False)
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


def build(programs: dict[str, Command]) -> None:
    """Compiles those that are missing or older than the plugin, two at a time."""
    WORK.mkdir(parents=True, exist_ok=True)
    plugin_time = (BUILD / "ctrace.so").stat().st_mtime

    def is_stale(name: str) -> bool:
        path = WORK / name
        return not path.exists() or (PLUGIN in programs[name]
                                     and path.stat().st_mtime < plugin_time)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda name: run(["gcc", "-O2", *programs[name], "-o", name, "-pthread"]),
                      filter(is_stale, programs)))


def record(*words: Union[str, int], output: str = "scratch") -> Command:
    return [CTRACE, "record", "-o", output, *words]


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, "
            f"Linux {platform.release().split('-')[0]}, "
            f"GCC {run(['gcc', '-dumpfullversion'], capture=True).strip()}")
