"""nginx, whose workers are forked and drop their privileges, against its own access log."""
import http.client
import os
import shlex
import shutil
import signal
import socket
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Iterator

from common import PLUGIN, WORK, Row, keep_current, read_json, record, remove, run
from debian_source import debian_source
from redis_server import HOST, PATIENCE_SECONDS, started

CLIENTS, CONNECTIONS, REQUESTS = 4, 250, 50
CONFIGURATION = """
    daemon off;
    user nobody nogroup;
    worker_processes 2;
    pid nginx.pid;
    events {{}}
    http {{ access_log access.log; server {{ listen {host}:{port} reuseport; root .; }} }}
"""


def make_nginx() -> None:
    tree = debian_source("nginx")
    options = [f"--with-cc-opt={shlex.join(['-O2', PLUGIN])}", "--without-http_rewrite_module",
               "--without-http_gzip_module", "--without-pcre"]

    def make() -> None:
        with tempfile.TemporaryDirectory(dir=WORK) as folder:
            shutil.copytree(tree, folder, dirs_exist_ok=True)
            run(["env", "-C", folder, "./configure", *options])
            run(["make", "-C", folder, f"-j{len(os.sched_getaffinity(0))}"])
            Path(folder, "objs", "nginx").rename(WORK / "nginx")

    keep_current("nginx", [tree / "debian" / "changelog", PLUGIN, *options], make)


def ask(port: int) -> None:
    for _ in range(CONNECTIONS):
        connection = http.client.HTTPConnection(HOST, port, timeout=PATIENCE_SECONDS)
        for _ in range(REQUESTS):
            connection.request("GET", "/page")
            if connection.getresponse().read() != b"hello":
                raise SystemExit("nginx gave a wrong answer")
        connection.close()


def await_workers(log: Path, count: int) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while log.read_text().count("start worker process ") < count:
        if time.monotonic() > deadline:
            raise SystemExit(f"nginx did not start its workers:\n{log.read_text()}")
        time.sleep(0.01)


def serve(folder: Path) -> None:
    """Two rounds of load, with a reload between them that replaces the workers."""
    with socket.create_server((HOST, 0)) as unused:
        port = unused.getsockname()[1]
    folder.chmod(0o755)
    (folder / "page").write_text("hello")
    (folder / "nginx.conf").write_text(CONFIGURATION.format(host=HOST, port=port))
    log = WORK / "nginx.log"
    command = record("./nginx", "-p", str(folder), "-c", "nginx.conf", "-e", "stderr",
                     "-g", "error_log stderr notice;")
    with started(command, log) as process, ThreadPoolExecutor(CLIENTS) as pool:
        for workers, order in (2, signal.SIGHUP), (4, signal.SIGQUIT):
            await_workers(log, workers)
            time.sleep(0.5)  # the old workers stop listening after the new ones have started
            list(pool.map(ask, [port] * CLIENTS))
            os.kill(int((folder / "nginx.pid").read_text()), order)
        if process.wait(PATIENCE_SECONDS):
            raise SystemExit(f"nginx failed:\n{log.read_text()}")


def requests() -> Iterator[Row]:
    make_nginx()
    with tempfile.TemporaryDirectory() as name:
        serve(Path(name))
        logged = Path(name, "access.log").read_text().count("\n")
    report = read_json("report")
    remove("scratch")
    calls = sum(row["calls"] for row in report["functions"]
                if row["name"] == "ngx_http_create_request")
    yield Row("nginx's requests in the trace, against its access log", f"{calls:,} of {logged:,}",
              "all", calls == logged > 0 and report["complete"],
              "the workers ran as `nobody`" if os.geteuid() == 0
              else "without root, the workers had no privileges to drop")
