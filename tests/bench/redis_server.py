"""Redis under pipelined load, and what ctrace reports of its slow commands."""
import contextlib
import json
import os
import random
import re
import resource
import shlex
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Iterable, Iterator, Union

from common import TRIES, WORK, Command, Row, keep_current, read_json, record, remove, run
from debian_source import debian_source
from programs import FLAGS, PLAIN, PROBED, Cost, Program, adopting_helpers

HOST = "127.0.0.1"
TOOLS = ["redis-cli", "redis-benchmark"]
PATIENCE_SECONDS = 60
SLOW_COMMANDS = {"sortCommand": ["SORT", "numbers"], "keysCommand": ["KEYS", "*"]}
SLOW_REPEATS = 5
# Probed builds in which an annotation file gives `call` a caption.
CAPTIONED, KEYED = "-captioned", "-keyed"
CAPTIONS = {CAPTIONED: "#c->cmd->fullname",
            KEYED: "#c->cmd->fullname #{c->argv[1 of c->argc]->ptr:text}"}


def make_redis(ending: str) -> None:
    """The plain build also gives the clients."""
    tree = debian_source("redis")
    options = ["MALLOC=libc", "USE_SYSTEMD=no", "DEBUG="]
    tools = TOOLS if ending == PLAIN else []
    flags = FLAGS.get(ending, FLAGS[PROBED])
    if ending in CAPTIONS:
        annotations = WORK / f"redis{ending}.annotations"
        annotations.write_text(f'call: @ProfileCaption("{CAPTIONS[ending]}")\n')
        flags = [*flags, f"-fplugin-arg-ctrace-annotations={annotations}"]

    def make() -> None:
        with tempfile.TemporaryDirectory(dir=WORK) as folder:
            shutil.copytree(tree, folder, dirs_exist_ok=True)
            made = Path(folder, "src")
            run(["make", "-C", made, f"-j{len(os.sched_getaffinity(0))}", *options,
                 f"CC={shlex.join(['gcc', *flags])}", "redis-server", *tools])
            for tool in tools:
                (made / tool).rename(WORK / tool)
            (made / "redis-server").rename(WORK / f"redis{ending}")

    keep_current(f"redis{ending}", [tree / "debian" / "changelog", *options, *flags,
                                    CAPTIONS.get(ending, "")], make)


@contextlib.contextmanager
def started(command: Command, log: Path) -> Iterator[subprocess.Popen]:
    """What still runs afterwards is killed, with its children."""
    with log.open("w") as output, subprocess.Popen(
            list(map(str, command)), cwd=WORK, stdin=subprocess.DEVNULL, stdout=output,
            stderr=output, start_new_session=True) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Server:
    """One run of Redis, on a free port."""

    def __init__(self) -> None:
        with socket.create_server((HOST, 0)) as unused:
            self.port = unused.getsockname()[1]
        self.cost = Cost()

    def ask(self, *words: Union[str, int], stdin: str = "") -> str:
        return run(["./redis-cli", "-e", "-h", HOST, "-p", self.port, *words], True, stdin)

    def figure(self, name: str) -> int:
        return int(re.findall(rf"(?m)^{name}:(\d+)", self.ask("INFO"))[0])

    def cpu_seconds(self) -> float:
        return sum(map(float, re.findall(r"used_cpu_(?:sys|user):(\S+)", self.ask("INFO", "cpu"))))

    def load(self, operations: int) -> Command:
        return ["./redis-benchmark", "-h", HOST, "-p", self.port, "-q", "-P", 16, "-c", 20,
                "-r", 100_000, "-t", "set,get", "-n", operations // 2]

    @contextlib.contextmanager
    def running(self, launcher: Command, ending: str) -> Iterator[None]:
        log = WORK / "redis.log"
        command = [*launcher, f"./redis{ending}", "--bind", HOST, "--port", self.port, "--save", ""]
        deadline = time.monotonic() + PATIENCE_SECONDS
        with adopting_helpers() as self.cost, started(command, log) as process:
            # The log proves that the port is this server's, as an answer would not.
            while "Ready to accept connections" not in log.read_text():
                if process.poll() is not None or time.monotonic() > deadline:
                    raise SystemExit(f"Redis did not start:\n{log.read_text()}")
                time.sleep(0.005)
            yield
            self.cost.seconds = self.cpu_seconds()
            self.ask("SHUTDOWN")
            before = children_seconds()
            if process.wait(PATIENCE_SECONDS):
                raise SystemExit(f"Redis failed:\n{log.read_text()}")
            self.cost.helper_seconds += children_seconds() - before - self.cost.seconds


class Redis(Program):
    """Its size is the number of operations."""
    unit = "s of CPU time"
    is_deterministic = False
    # The first three are the event loop, any of which may hold the call of epoll_wait.
    waiting = frozenset({"aeMain", "aeProcessEvents", "aeApiPoll", "bioProcessBackgroundJobs",
                         "epoll_wait", "pthread_cond_wait"})

    def build(self, builds: Iterable[str]) -> None:
        for ending in {PLAIN, *builds}:
            make_redis(ending)

    def run(self, launcher: Command, ending: str, size: int) -> Cost:
        """The cost is the server's CPU time, since the client may limit the throughput."""
        server = Server()
        with server.running(launcher, ending):
            run(server.load(size))
        return server.cost


REDIS = Redis("Redis", "redis", 1_500_000, 1_000_000)


def fill(server: Server) -> None:
    """Adds the data that makes the slow commands slow."""
    numbers = random.Random(1).sample(range(10_000_000), 100_000)
    # These keys include all that the load sets, so that their number stays the same.
    filling = [f"SET key:{key:012} xxx\n" for key in range(200_000)]
    filling += [f"RPUSH numbers {number}\n" for number in numbers]
    server.ask("--pipe", stdin="".join(filling))


def slowlog_ms(launcher: Command, ending: str) -> dict[str, float]:
    """Sends the slow commands under load. Returns the median duration of each, by its function."""
    server = Server()
    with server.running(launcher, ending):
        fill(server)
        server.ask("CONFIG", "SET", "slowlog-log-slower-than", 1000, "slowlog-max-len", 10_000)
        with started(server.load(10 * REDIS.size), WORK / "load.log") as load:
            for words in [*SLOW_COMMANDS.values()] * SLOW_REPEATS:
                server.ask(*words)
            if load.poll() is not None:
                raise SystemExit(f"the load ended early:\n{(WORK / 'load.log').read_text()}")
        entries = json.loads(server.ask("--json", "SLOWLOG", "GET", -1))
    return {function: median(us for _, _, us, logged, *_ in entries if logged == words) / 1e3
            for function, words in SLOW_COMMANDS.items()}


def reported_ms(function: str) -> float:
    return median(call["total_ns"] for call in read_json("slowest", function)["slowest"]) / 1e6


def slow_commands() -> Iterator[Row]:
    REDIS.build([PLAIN, PROBED])
    tries: dict[str, list[tuple[float, ...]]] = {function: [] for function in SLOW_COMMANDS}
    for _ in range(TRIES):
        plain, recorded = slowlog_ms([], PLAIN), slowlog_ms(record(), PROBED)
        for function, figures in tries.items():
            ours = reported_ms(function)
            figures.append((ours / plain[function], ours, plain[function], recorded[function]))
        remove("scratch")
    for function, figures in tries.items():
        ratio, ours, theirs, raw = map(median, zip(*figures))
        yield Row(f"Redis's `{SLOW_COMMANDS[function][0]}`, against the plain `SLOWLOG`",
                  f"{ratio:.2f}x", "within 25%", abs(ratio - 1) <= 0.25,
                  f"{ours:.1f} ms and {theirs:.1f} ms; the recorded run's own log has {raw:.1f} ms",
                  "within 10%")
