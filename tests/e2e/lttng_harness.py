"""Private LTTng daemons for tests, and a service to trace.

A session daemon that runs as root would record the whole machine. So under root every LTTng
command runs as a user id of its own, while the traced programs stay root's.
"""
import concurrent.futures
import contextlib
import itertools
import json
import os
import shutil
import signal
import socket
import subprocess
import time
import unittest
from pathlib import Path

from harness import BUILD, Case

IS_ROOT = os.getuid() == 0
BABELTRACE = ["babeltrace2", f"--plugin-path={BUILD}/babeltrace2"]
FILTER = ["--component=filter.ctrace.calls"]

# Each line of input is a number of requests to serve; it answers when they are done.
SERVICE = r"""
    #include <stdio.h>
    #include <stdlib.h>
    #define TRACED __attribute__((noipa))
    static volatile int sum;

    TRACED static void parse(int id) { sum += id; }

    /** @ProfileGroup("database", "io") @ProfileAlias("store") */
    TRACED static void store_row(int id) { sum += id; }

    /** @ProfileCaption("request #id") @ProfileHighlight */
    TRACED static void handle(int id)
    {
        parse(id);
        store_row(id);
    }

    TRACED static void serve(void)
    {
        char line[32];
        for (int id = 0; puts("ready") >= 0 && !fflush(stdout) && fgets(line, 32, stdin);)
            for (int left = atoi(line); left > 0; left--)
                handle(id++);
    }

    int main(void) { serve(); }
"""


def served(requests, whole=False):
    """The service's calls; `whole` if the trace saw it start."""
    return {**dict.fromkeys(["handle", "parse", "store"], requests),
            **dict.fromkeys(["main", "serve"] * whole, 1)}


class SideBySide(unittest.TestSuite):
    def run(self, result, debug=False):
        with concurrent.futures.ThreadPoolExecutor(5) as pool:
            list(pool.map(lambda test: test(result), self))
        return result


def side_by_side(loader, classes, pattern):
    """For a module's `load_tests`: these tests mostly wait for LTTng's timers."""
    return SideBySide(test for tests in classes for test in tests)


def wait_until(condition, what, seconds=20):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited in vain for {what}")
        time.sleep(0.01)
    return result


def descendants(pid):
    """Process names by pid."""
    found = {}
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        with contextlib.suppress(OSError):
            for child in map(int, listing.read_text().split()):
                found[child] = Path(f"/proc/{child}/comm").read_text().strip()
                found.update(descendants(child))
    return found


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def free_ports(count):
    with contextlib.ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
                for _ in range(count)]


def is_listening(port):
    return f"0100007F:{port:04X} 00000000:0000 0A" in Path("/proc/net/tcp").read_text()


class Service:
    def __init__(self, process):
        self.process = process
        self.expect_ready()

    def expect_ready(self):
        line = self.process.stdout.readline()
        assert line == "ready\n", f"the service said {line!r}: {self.process.stderr.read()}"

    def serve(self, requests):
        print(requests, file=self.process.stdin, flush=True)
        self.expect_ready()

    def finish(self):
        """Returns its exit status and standard error."""
        stderr = self.process.communicate(timeout=60)[1]
        return self.process.returncode, stderr


class LttngCase(Case):
    user_ids = itertools.count(200 * (os.getpid() % 25) + 55000)

    def setUp(self):
        super().setUp()
        self.dir.chmod(0o1777)
        self.as_user = []
        if IS_ROOT:
            user = next(self.user_ids)
            self.as_user = ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups"]
            self.addCleanup(Path(f"/dev/shm/lttng-ust-wait-8-{user}").unlink, missing_ok=True)
        self.env = {"LTTNG_HOME": str(self.dir), "HOME": str(self.dir)}

    def execute(self, *argv, env=None, **options):
        return super().execute(*argv, env={**self.env, **(env or {})}, **options)

    def start(self, *argv, env=None):
        """Starts a process, whose group ends with the test."""
        process = subprocess.Popen([str(argument) for argument in argv], cwd=self.dir, text=True,
                                   env={**os.environ, **self.env, **(env or {})},
                                   stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                   stderr=subprocess.PIPE, start_new_session=True)

        def end():
            with process:
                if process.returncode is None:
                    os.killpg(process.pid, signal.SIGKILL)

        self.addCleanup(end)
        return process

    def start_service(self, *launcher, env=None):
        return Service(self.start(*launcher, "./prog", env=env))

    def start_daemon(self):
        daemon = self.start(*self.as_user, "lttng-sessiond", "--no-kernel", "--quiet")
        wait_until(lambda: self.lttng("list", status=None).returncode == 0, "lttng-sessiond")
        return daemon

    def start_relay(self, output="relay"):
        """Returns the process, the URL to send to and the URL to watch."""
        ports = free_ports(3)
        options = [f"--{name}-port=tcp://127.0.0.1:{port}"
                   for name, port in zip(["control", "data", "live"], ports)]
        relay = self.start(*self.as_user, "lttng-relayd", *options, "-o", self.dir / output)
        wait_until(lambda: all(map(is_listening, ports)), "lttng-relayd")
        return relay, f"net://127.0.0.1:{ports[0]}:{ports[1]}", f"net://127.0.0.1:{ports[2]}"

    def lttng(self, *arguments, **options):
        return self.execute(*self.as_user, "lttng", "--no-sessiond", "--group=none", *arguments,
                            **options)

    def session(self, name="s", events="ctrace:*", create=(), channel=(), rule=(), start=True):
        """A session that writes to the folder `name`."""
        self.lttng("create", name, "--output", self.dir / name, *create)
        self.lttng("enable-channel", "--userspace", "--session", name, "calls", *channel)
        self.lttng("enable-event", "--userspace", "--session", name, "--channel=calls", events,
                   *rule)
        if start:
            self.lttng("start", name)

    def copy_of_ctrace(self):
        """Where a user other than root can run it, which the build folder need not be."""
        copy = self.dir / "installed"
        copy.mkdir()
        for path in [*BUILD.glob("ctrace*"), *BUILD.glob("libctrace*.so*")]:
            if path.is_file():
                shutil.copy(path, copy)
        return copy

    def timeline(self, *arguments):
        """Without the recorder's pauses, which differ from run to run."""
        events = json.loads(self.ctrace("export", *arguments).stdout)["traceEvents"]
        return [event for event in events if "paused_ns" not in event.get("args", {})]

    def namespace(self, *kinds):
        """The command that runs another as root in new namespaces; skips the test without one."""
        command = ["unshare", *["--map-root-user"] * (not IS_ROOT), *kinds]
        if self.execute(*command, "true", status=None).returncode:
            self.skipTest("namespaces are not allowed here")
        return command
