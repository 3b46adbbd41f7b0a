"""A service to trace, and the processes around it."""
import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path

from harness import Case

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


class ServiceCase(Case):
    env = {}

    def setUp(self):
        super().setUp()
        self.addCleanup(self.let_writer_finish)

    def let_writer_finish(self):
        """It outlives a killed program, and would write into a folder that is being removed."""
        with contextlib.suppress(AssertionError):
            wait_until(lambda: not self.helper("write"), "the writer's end", seconds=2)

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

    def helper(self, role):
        """The pid of the ctrace-observer that has this role in a recording of this test's."""
        for path in Path("/proc").glob("[0-9]*/cmdline"):
            with contextlib.suppress(OSError):
                words = os.fsdecode(path.read_bytes()).split("\0")
                if words[1:2] == [role] and words[2].startswith(f"{self.dir}/"):
                    return int(path.parent.name)
        return None

    def stop_helper(self, role):
        pid = self.helper(role)
        os.kill(pid, signal.SIGSTOP)
        self.addCleanup(lambda: self.helper(role) == pid and os.kill(pid, signal.SIGCONT))
        return pid

    def needs_root(self):
        if os.geteuid():
            self.skipTest("needs root")
