"""Private LTTng daemons for tests.

A session daemon that runs as root would record the whole machine. So under root every LTTng
command runs as a user id of its own, while the traced programs stay root's.
"""
import concurrent.futures
import contextlib
import functools
import itertools
import json
import os
import re
import shutil
import socket
import subprocess
import unittest
from pathlib import Path

from harness import BUILD
from service_harness import ServiceCase, wait_until

IS_ROOT = os.getuid() == 0
BABELTRACE = ["babeltrace2", f"--plugin-path={BUILD}/babeltrace2"]
FILTER = ["--component=filter.ctrace.calls"]
# A root that is none cannot open the files that LTTng-UST has left there for the real one.
OWN_SHM = "mount -t tmpfs none /dev/shm"


class SideBySide(unittest.TestSuite):
    def run(self, result, debug=False):
        with concurrent.futures.ThreadPoolExecutor(5) as pool:
            list(pool.map(lambda test: test(result), self))
        return result


def side_by_side(loader, classes, pattern):
    """For a module's `load_tests`: these tests mostly wait for LTTng's timers."""
    return SideBySide(test for tests in classes for test in tests)


@functools.cache
def version_of(tool):
    """The major and minor number."""
    text = subprocess.check_output([tool, "--version"], text=True)
    return tuple(map(int, re.search(r"(\d+)\.(\d+)", text).groups()))


def free_ports(count):
    with contextlib.ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
                for _ in range(count)]


def is_listening(port):
    return f"0100007F:{port:04X} 00000000:0000 0A" in Path("/proc/net/tcp").read_text()


def remove_wait_files(user):
    for path in Path("/dev/shm").glob(f"lttng-ust-wait-*-{user}"):
        path.unlink(missing_ok=True)


class LttngCase(ServiceCase):
    user_ids = itertools.count(200 * (os.getpid() % 25) + 55000)

    def setUp(self):
        super().setUp()
        self.dir.chmod(0o1777)
        self.as_user = []
        if IS_ROOT:
            user = next(self.user_ids)
            self.as_user = ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups"]
            self.addCleanup(remove_wait_files, user)
        self.env = {"LTTNG_HOME": str(self.dir), "HOME": str(self.dir)}

    def execute(self, *argv, env=None, **options):
        return super().execute(*argv, env={**self.env, **(env or {})}, **options)

    def start_daemon(self, env=None, is_quiet=True):
        daemon = self.start(*self.as_user, "lttng-sessiond", "--no-kernel",
                            *["--quiet"] * is_quiet, env=env)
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
