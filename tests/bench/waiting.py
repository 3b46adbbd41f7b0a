"""What library calls, locks and captions tell of programs whose source is left as it is."""
import collections
import os
import re
import shlex
import tempfile
from pathlib import Path
from typing import Iterator

from common import (PLUGIN, ROOT, WORK, Command, Row, best_seconds, build, keep_current,
                    read_json, record, remove, run)
from debian_source import debian_source
from programs import PLAIN, PROBED, SQLITE
from redis_server import KEYED, REDIS, Server, fill

STALL = "leveldb::DBImpl::background_work_finished_signal_"
LOCKED_CALLS = 50_000_000
SYSTEM_CALLS = {"fdatasync", "fsync", "pread64", "pwrite64", "read", "write", "ftruncate", "fcntl",
                "unlink", "getpid"}


def make_leveldb() -> None:
    tree = debian_source("leveldb")

    def make() -> None:
        with tempfile.TemporaryDirectory(dir=WORK) as folder:
            run(["cmake", "-S", tree, "-B", folder, "-DCMAKE_BUILD_TYPE=Release",
                 "-DLEVELDB_BUILD_TESTS=OFF", "-DLEVELDB_BUILD_BENCHMARKS=OFF",
                 f"-DCMAKE_CXX_FLAGS={shlex.quote(PLUGIN)}"])
            run(["make", "-C", folder, f"-j{len(os.sched_getaffinity(0))}", "leveldb"])
            flags = Path(folder, "CMakeFiles/leveldb.dir/flags.make").read_text()
            found = re.findall(r"#define HAVE_(CRC32C|SNAPPY) 1",
                               Path(folder, "include/port/port_config.h").read_text())
            run(["g++", "-O2", PLUGIN, *re.findall(r"-[DI]\S+", flags), "-o", "db_bench",
                 tree / "benchmarks/db_bench.cc", tree / "util/histogram.cc",
                 tree / "util/testutil.cc", f"{folder}/libleveldb.a", "-lgmock", "-lgtest",
                 *(f"-l{name.lower()}" for name in found), "-pthread"])

    keep_current("db_bench", [tree / "debian" / "changelog", PLUGIN], make)


def leveldb() -> Iterator[Row]:
    make_leveldb()
    run([*record(), "./db_bench", "--benchmarks=fillrandom", "--num=300000", "--value_size=1000",
         "--threads=2", "--db=scratch-db"])
    stall = next(lock for lock in read_json("locks")["locks"] if lock["name"] == STALL)
    slowest = read_json("slowest", "leveldb::DBImpl::Write")["slowest"]
    remove("scratch")
    wakers: collections.Counter = collections.Counter()
    for call in slowest:
        wait = call["locks"][0] if call["locks"] else {"name": ""}
        while wait["name"] != STALL and "cause" in wait:
            wait = wait["cause"]
        if wait["name"] == STALL:
            wakers[wait.get("holder", {}).get("function", "nobody")] += 1
    yield Row("LevelDB, slowest writes that `slowest` traces to the compaction's signal",
              f"{wakers.total()} of {len(slowest)}", "most", wakers.total() > len(slowest) / 2,
              f"woken in {', '.join(f'`{name}`' for name in wakers)}; `locks` gives it "
              f"{stall['wait_ns'] / 1e9:.1f} s in {stall['waits']} waits")


def redis_keys() -> Iterator[Row]:
    REDIS.build([KEYED])
    server = Server()
    with server.running(record(), KEYED):
        fill(server)
        server.ask("SORT", "numbers")
    caption = read_json("slowest", "call")["slowest"][0]["caption"]
    remove("scratch")
    yield Row("Redis with an annotation file, the slowest `call`", f"`{caption}`", "`sort numbers`",
              caption == "sort numbers")


def sqlite_system_calls() -> Iterator[Row]:
    SQLITE.build([PLAIN, PROBED])
    arguments: Command = ["--size", 5, "scratch.db"]
    run(["strace", "-y", "-o", "scratch.txt", f"./{SQLITE.name}{PLAIN}", *arguments])
    # The loader reads libraries, and stdio writes to standard output.
    theirs = collections.Counter(re.findall(r"(?m)^(\w+)\((?!1<|\d+<[^>]*\.so[.>])",
                                            (WORK / "scratch.txt").read_text()))
    remove("scratch")
    run([*record(), f"./{SQLITE.name}", *arguments])
    ours = {row["name"]: row["calls"] for row in read_json("report")["functions"]
            if row.get("library")}
    remove("scratch")
    for name in sorted(SYSTEM_CALLS & set(theirs)):
        yield Row(f"SQLite, calls of `{name}`", f"{ours.get(name, 0):,}", f"{theirs[name]:,}",
                  ours.get(name) == theirs[name], "against strace, for the plain build")


def uncontended_lock() -> Iterator[Row]:
    source = ROOT / "tests" / "bench" / "sources" / "locking.c"
    build({"locking": [PLUGIN, source], "locking-plain": [source]})
    seconds = best_seconds({f"{kind}{ending}": [*launcher, f"./locking{ending}", kind, LOCKED_CALLS]
                            for kind in ("lock", "other")
                            for ending, launcher in ((PLAIN, []), (PROBED, record()))})
    lock, other = ((seconds[kind] - seconds[kind + PLAIN]) / LOCKED_CALLS * 1e9
                   for kind in ("lock", "other"))
    yield Row("A call of an uncontended lock, against another counted library call",
              f"{lock / other:.2f}x", "1.1x", lock <= 1.1 * other,
              f"{lock:.1f} ns and {other:.1f} ns")
